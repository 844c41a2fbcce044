"""The mechanic "tiles"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import FLOOR, WALL, Scene


class Tiles(Mechanic, frozen=True):
    """A tile turns to wall behind the player. Once all have been walked, the gates are gone."""

    tile: str
    gate: str

    def kit(self) -> Kit:
        return Kit(self.tile * 2 + self.gate, (self.tile,), most=11, barriers=self.gate, patches=self.tile)

    def solid(self) -> str:
        return self.gate

    def enter(self, scene: Scene) -> None:
        scene.put(scene.player, WALL)  # the player hides it until the next step
        if self.tile not in scene.ground:
            scene.change(self.gate, FLOOR)
