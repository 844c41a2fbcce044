"""The mechanic "gems"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import FLOOR, Scene


class Gems(Mechanic, frozen=True):
    """Once every gem has been picked up, the gates are gone."""

    gem: str
    gate: str

    def kit(self) -> Kit:
        return Kit(self.gem + self.gate, (self.gem,), most=6, barriers=self.gate)

    def solid(self) -> str:
        return self.gate

    def enter(self, scene: Scene) -> None:
        scene.put(scene.player, FLOOR)
        if self.gem not in scene.ground:
            scene.change(self.gate, FLOOR)
