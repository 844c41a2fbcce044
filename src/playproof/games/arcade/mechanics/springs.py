"""The mechanic "springs"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import Ride, Scene


class Springs(Mechanic, frozen=True):
    """A spring throws whatever steps on it two cells further, over anything, if there is room to land."""

    spring: str

    def kit(self) -> Kit:
        return Kit(self.spring, (self.spring,), most=6)

    def carry(self, scene: Scene, cell: int, step: int) -> Ride:
        return cell + 2 * step, step
