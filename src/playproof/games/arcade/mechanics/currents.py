"""The mechanic "currents"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import Ride, Scene


class Currents(Mechanic, frozen=True):
    """A current sweeps whatever enters it in one direction. The two colours flow at right angles."""

    current: str
    cross_current: str

    def kit(self) -> Kit:
        return Kit(self.current, (self.current, self.cross_current), most=14, patches=self.things())

    def carry(self, scene: Scene, cell: int, step: int) -> Ride:
        flow = scene.steps[(self.variant + (scene.ground[cell] == self.cross_current)) % 4]
        return cell + flow, flow
