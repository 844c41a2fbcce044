"""The mechanic "bombs"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import FLOOR, Scene


class Bombs(Mechanic, frozen=True):
    """`use` lights the bombs beside the player. A move later, each blasts along its row and its column.

    A blast kills. It ends at the first solid thing, and breaks it if it is rock or lights it if it is a bomb.
    """

    bomb: str
    lit: str
    blast: str  # seen for one move, and harmless by then
    rock: str

    def kit(self) -> Kit:
        pair = self.rock + self.bomb
        return Kit(pair, (pair, self.rock), most=6, barriers=self.rock, in_line=self.bomb)

    def solid(self) -> str:
        return self.rock

    def pieces(self) -> str:
        return self.bomb + self.lit

    def bump(self, scene: Scene, cell: int, step: int) -> None:
        if scene.top[cell] == self.bomb:
            scene.move_piece(cell, step)

    def use(self, scene: Scene) -> None:
        self._burn(scene)  # before the lighting, so that a new fuse lasts a move
        for step in scene.steps:
            if scene.top[scene.player + step] == self.bomb:
                scene.put_piece(scene.player + step, self.lit)

    def tick(self, scene: Scene, step: int) -> None:
        if step:
            self._burn(scene)

    def _burn(self, scene: Scene) -> None:
        if self.blast in scene.ground:
            scene.change(self.blast, FLOOR)
        for bomb in scene.cells_of(self.lit):
            scene.lift_piece(bomb)
            for step in scene.steps:
                self._blast(scene, bomb, step)

    def _blast(self, scene: Scene, cell: int, step: int) -> None:
        while scene.is_walkable(cell):
            if scene.top[cell] == FLOOR:
                scene.put(cell, self.blast)
            cell += step
            scene.dead |= cell == scene.player
        if scene.top[cell] == self.rock:
            scene.put(cell, self.blast)
        elif scene.top[cell] == self.bomb:
            scene.put_piece(cell, self.lit)
