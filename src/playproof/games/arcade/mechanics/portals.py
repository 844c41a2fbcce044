"""The mechanic "portals"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import Ride, Scene


class Portals(Mechanic, frozen=True):
    """Whatever steps on a portal comes out on the other one of its colour."""

    portal: str
    second_portal: str

    def kit(self) -> Kit:
        return Kit(self.portal * 2, (self.second_portal * 2,), most=5)

    def carry(self, scene: Scene, cell: int, step: int) -> Ride:
        colour = scene.ground[cell]
        first = scene.ground.find(colour)
        return scene.ground.rfind(colour) if first == cell else first, 0
