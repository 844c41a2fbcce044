"""The mechanic "guards"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import Scene


class Guards(Mechanic, frozen=True):
    """A guard paces to and fro, and changes colour when it turns. It kills whoever is in its way."""

    going: str
    returning: str

    def kit(self) -> Kit:
        return Kit(self.going, (self.going, self.returning), most=3)

    def pieces(self) -> str:
        return self.going + self.returning

    def tick(self, scene: Scene, step: int) -> None:
        forward = scene.steps[self.variant]
        for cell in scene.cells_of(self.going) + scene.cells_of(self.returning):
            pace, turned = (
                (forward, self.returning) if scene.top[cell] == self.going else (-forward, self.going)
            )
            if cell + pace == scene.player:
                scene.dead = True
            elif scene.move_piece(cell, pace) == cell:
                scene.put_piece(cell, turned)
