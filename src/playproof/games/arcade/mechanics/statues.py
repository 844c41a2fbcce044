"""The mechanic "statues"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import WALL, Scene


class Statues(Mechanic, frozen=True):
    """`use` swaps the player with the nearest statue in a straight line, across anything but a wall."""

    statue: str
    chasm: str

    def kit(self) -> Kit:
        pair = self.chasm + self.statue
        return Kit(pair, (pair, self.chasm), most=6, barriers=self.chasm, in_line=self.statue)

    def solid(self) -> str:
        return self.chasm

    def pieces(self) -> str:
        return self.statue

    def use(self, scene: Scene) -> None:
        in_sight = []
        for order, step in enumerate(scene.steps):
            cell = scene.player + step
            while scene.top[cell] != WALL and scene.top[cell] != self.statue:
                cell += step
            if scene.top[cell] == self.statue:
                in_sight.append(((cell - scene.player) // step, order, cell))
        if in_sight:
            _, _, cell = min(in_sight)
            scene.put_piece(scene.player, scene.lift_piece(cell))
            scene.player = cell
