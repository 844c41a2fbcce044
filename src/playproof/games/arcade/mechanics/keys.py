"""The mechanic "keys"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import FLOOR, Scene


class Keys(Mechanic, frozen=True):
    """A key is picked up by walking onto it, and spent on the first door that the player walks into."""

    key: str
    door: str

    def kit(self) -> Kit:
        pair = self.key + self.door
        return Kit(pair, (pair, self.door), most=7, barriers=self.door)

    def solid(self) -> str:
        return self.door

    def enter(self, scene: Scene) -> None:
        scene.put(scene.player, FLOOR)
        scene.bag = "".join(sorted(scene.bag + self.key))

    def bump(self, scene: Scene, cell: int, step: int) -> None:
        if self.key in scene.bag:
            scene.bag = scene.bag.replace(self.key, "", 1)
            scene.put(cell, FLOOR)
