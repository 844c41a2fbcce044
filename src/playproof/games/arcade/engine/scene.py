"""A level in the middle of a move: what mechanics read and change."""

from collections.abc import Callable, Mapping

from msgspec import Struct

FLOOR, WALL, PLAYER, EXIT = ".#@>"

# A cell is row * width + column, and a step is the difference between two neighbouring cells.
Ride = tuple[int, int]  # the cell to go on to, and the step with which to arrive (0 to stop there)

_LONGEST_RIDE = 24  # carriers can form a ring


class Scene(Struct):
    """The board as strings with one symbol for each cell. The player is in neither of them."""

    player: int
    ground: str
    top: str  # what is seen: the ground, with the pieces on it
    bag: str  # what the player carries
    width: int
    solid: str
    carriers: Mapping[str, Callable[["Scene", int, int], Ride | None]]
    dead: bool = False

    @property
    def steps(self) -> tuple[int, int, int, int]:
        """The change in a cell's number for up, right, down and left."""
        return -self.width, 1, self.width, -1

    def cells_of(self, symbol: str) -> list[int]:
        """Where the symbol is seen, in reading order."""
        cells, cell = [], self.top.find(symbol)
        while cell >= 0:
            cells.append(cell)
            cell = self.top.find(symbol, cell + 1)
        return cells

    def put(self, cell: int, symbol: str) -> None:
        """Change the ground of a cell that has no piece on it."""
        self.ground = self.ground[:cell] + symbol + self.ground[cell + 1 :]
        self.put_piece(cell, symbol)

    def put_piece(self, cell: int, symbol: str) -> None:
        self.top = self.top[:cell] + symbol + self.top[cell + 1 :]

    def lift_piece(self, cell: int) -> str:
        piece = self.top[cell]
        self.put_piece(cell, self.ground[cell])
        return piece

    def change(self, old: str, new: str) -> None:
        """Everywhere and at once, each symbol of `old` becomes the one at its place in `new`."""
        table = bytes.maketrans(old.encode(), new.encode())
        self.ground = self.ground.encode().translate(table).decode()
        self.top = self.top.encode().translate(table).decode()

    def has_room(self, cell: int) -> bool:
        """Whether a piece may go there. None ever hides the exit."""
        return self.top[cell] not in self.solid and self.top[cell] != EXIT and cell != self.player

    def move_piece(self, cell: int, step: int) -> int:
        """Move a piece by one step and as far as the ground then carries it, and say where it is."""
        if not self.has_room(cell + step):
            return cell
        piece = self.lift_piece(cell)
        cell += step
        if self.ground[cell] in self.carriers:
            cell = self.carried(cell, step, self.has_room)
        self.put_piece(cell, piece)
        return cell

    def carried(self, cell: int, step: int, may_enter: Callable[[int], bool]) -> int:
        """Where something comes to rest that has just arrived in this cell."""
        for _ in range(_LONGEST_RIDE):
            carry = self.carriers.get(self.ground[cell])
            ride = carry(self, cell, step) if carry and step else None
            if ride is None or not 0 <= ride[0] < len(self.top) or not may_enter(ride[0]):
                break
            cell, step = ride
        return cell

    def is_walkable(self, cell: int) -> bool:
        return self.top[cell] not in self.solid
