"""The mechanic "twin"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import FLOOR, Scene


class Twin(Mechanic, frozen=True):
    """The twin mirrors every step that the player tries. Once it is home, it and the gates are gone."""

    twin: str
    home: str
    gate: str

    def kit(self) -> Kit:
        return Kit(self.twin + self.home + self.gate, barriers=self.gate)

    def solid(self) -> str:
        return self.gate

    def pieces(self) -> str:
        return self.twin

    def tick(self, scene: Scene, step: int) -> None:
        cell = scene.top.find(self.twin)
        if cell < 0 or not step:
            return
        is_mirrored = (abs(step) == 1) == (self.variant % 2 == 0)
        cell = scene.move_piece(cell, -step if is_mirrored else step)
        if scene.ground[cell] == self.home:
            scene.change(self.things(), FLOOR * 3)
