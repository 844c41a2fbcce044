"""The mechanic "ice"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import Ride, Scene


class Ice(Mechanic, frozen=True):
    """Whatever steps on ice slides on, until it is off the ice or something stops it."""

    ice: str

    def kit(self) -> Kit:
        return Kit(self.ice * 2, (self.ice * 3, self.ice), most=36, patches=self.ice)

    def carry(self, scene: Scene, cell: int, step: int) -> Ride:
        return cell + step, step
