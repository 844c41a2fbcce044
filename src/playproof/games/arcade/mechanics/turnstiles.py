"""The mechanic "turnstiles"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import Scene


class Turnstiles(Mechanic, frozen=True):
    """Pushing an arm from the side swings all the arms of its hub a quarter turn, if they have room."""

    hub: str
    arm: str

    def kit(self) -> Kit:
        pair = self.arm + self.hub
        return Kit(pair, (pair, self.arm), most=8, barriers=self.arm, in_line=self.hub, patches=self.arm)

    def solid(self) -> str:
        return self.hub

    def pieces(self) -> str:
        return self.arm

    def bump(self, scene: Scene, cell: int, step: int) -> None:
        if scene.top[cell] != self.arm:
            return
        for side in scene.steps:
            if abs(side) != abs(step) and scene.top[cell - side] == self.hub:
                hub = cell - side
                self._swing(scene, [hub + side, hub + step, hub - side, hub - step], step)
                return

    def _swing(self, scene: Scene, ring: list[int], step: int) -> None:
        """The ring is the cells around the hub in the order of the turn, from the arm that is pushed."""
        arms = [cell for cell in ring if scene.top[cell] == self.arm]
        swung = [ring[(ring.index(cell) + 1) % 4] for cell in arms]
        if not all(cell in arms or scene.has_room(cell) for cell in swung):
            return
        is_swept = ring[0] in swung  # an arm that follows sweeps the player through
        if is_swept and not scene.is_walkable(ring[0] + step):
            return
        for cell in arms:
            scene.lift_piece(cell)
        for cell in swung:
            scene.put_piece(cell, self.arm)
        if is_swept:
            scene.player = scene.carried(ring[0] + step, step, scene.is_walkable)
