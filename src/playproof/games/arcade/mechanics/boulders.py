"""The mechanic "boulders"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import FLOOR, Scene


class Boulders(Mechanic, frozen=True):
    """A boulder falls until something holds it up, and can be rolled sideways. Walking digs earth away."""

    boulder: str
    earth: str

    def kit(self) -> Kit:
        pair = self.boulder + self.earth
        return Kit(pair, (pair, self.boulder, self.earth), most=7, barriers=self.boulder, in_line=self.earth)

    def pieces(self) -> str:
        return self.boulder

    def bump(self, scene: Scene, cell: int, step: int) -> None:
        if abs(step) == 1:
            self._roll(scene, cell, step)

    def enter(self, scene: Scene) -> None:
        scene.put(scene.player, FLOOR)

    def tick(self, scene: Scene, step: int) -> None:
        for cell in reversed(scene.cells_of(self.boulder)):  # lowest first, so that a stack falls together
            self._roll(scene, cell, scene.width)

    def _roll(self, scene: Scene, cell: int, step: int) -> None:
        if scene.top[cell + step] != self.earth:
            scene.move_piece(cell, step)
