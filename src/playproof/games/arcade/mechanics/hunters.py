"""The mechanic "hunters"."""

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.scene import Scene


class Hunters(Mechanic, frozen=True):
    """After every move a hunter takes one step towards the player, and never goes round. It kills."""

    hunter: str

    def kit(self) -> Kit:
        return Kit(self.hunter, (self.hunter,), most=2)

    def pieces(self) -> str:
        return self.hunter

    def tick(self, scene: Scene, step: int) -> None:
        row, column = divmod(scene.player, scene.width)
        for cell in scene.cells_of(self.hunter):
            own_row, own_column = divmod(cell, scene.width)
            across = (column > own_column) - (column < own_column)
            down = ((row > own_row) - (row < own_row)) * scene.width
            for nearer in (across, down) if self.variant % 2 else (down, across):
                scene.dead |= cell + nearer == scene.player
                if nearer and scene.move_piece(cell, nearer) != cell:
                    break
