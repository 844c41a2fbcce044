"""The mechanic "pads"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import FLOOR, Scene


class Pads(Mechanic, frozen=True):
    """A block can be pushed. Once there is one on every pad, the gates are gone."""

    block: str
    pad: str
    gate: str

    def kit(self) -> Kit:
        pair = self.pad + self.block
        return Kit(self.gate + pair, (pair,), most=5, barriers=self.gate, in_line=self.block)

    def solid(self) -> str:
        return self.gate

    def pieces(self) -> str:
        return self.block

    def bump(self, scene: Scene, cell: int, step: int) -> None:
        if scene.top[cell] == self.block and scene.ground[scene.move_piece(cell, step)] == self.pad:
            covered = sum(scene.ground[block] == self.pad for block in scene.cells_of(self.block))
            if covered == scene.ground.count(self.pad):
                scene.change(self.gate, FLOOR)
