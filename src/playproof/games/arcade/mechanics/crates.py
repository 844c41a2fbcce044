"""The mechanic "crates"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import FLOOR, Scene


class Crates(Mechanic, frozen=True):
    """A crate can be pushed. Pushed into water, it fills it."""

    crate: str
    water: str

    def kit(self) -> Kit:
        pair = self.water + self.crate
        return Kit(pair, (pair, self.water), most=5, barriers=self.water, in_line=self.crate)

    def solid(self) -> str:
        return self.water

    def pieces(self) -> str:
        return self.crate

    def bump(self, scene: Scene, cell: int, step: int) -> None:
        if scene.top[cell] != self.crate:
            return
        if scene.top[cell + step] == self.water:
            scene.lift_piece(cell)
            scene.put(cell + step, FLOOR)
        else:
            scene.move_piece(cell, step)
