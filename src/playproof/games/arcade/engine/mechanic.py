"""What a mechanic is: a few kinds of thing, and hooks that say what they do."""

from msgspec import Struct

from playproof.games.arcade.engine.scene import Ride, Scene

VARIANTS = 4


class Kit(Struct, frozen=True):
    """What the generator may put into a level, as strings of symbols."""

    basics: str  # in every level
    extras: tuple[str, ...] = ()  # groups that are added and taken away whole
    most: int = 0  # things in a level
    barriers: str = ""  # these belong across the way to the exit
    in_line: str = ""  # these begin in a straight line with the thing before them
    patches: str = ""  # these lie side by side with their own kind

    @property
    def things(self) -> str:
        return self.basics + "".join(self.extras)


class Mechanic(Struct, frozen=True, kw_only=True):
    """A subclass has one field for each kind of thing. A set fills it with the symbol of a colour."""

    variant: int = 0  # below VARIANTS, drawn for each set: a direction, say

    @classmethod
    def kinds(cls) -> tuple[str, ...]:
        return tuple(name for name in cls.__struct_fields__ if name != "variant")

    @classmethod
    def has(cls, hook: str) -> bool:
        return getattr(cls, hook) is not getattr(Mechanic, hook)

    def things(self) -> str:
        return "".join(getattr(self, kind) for kind in self.kinds())

    def kit(self) -> Kit:
        raise NotImplementedError

    def solid(self) -> str:
        """The ground that nothing can enter."""
        return ""

    def pieces(self) -> str:
        """The things that stand on the ground and can move. They are solid too."""
        return ""

    def bump(self, scene: Scene, cell: int, step: int) -> None:
        """The player walks into one of the solid things, and goes on if this clears the way."""

    def carry(self, scene: Scene, cell: int, step: int) -> Ride | None:
        """Where one of the things sends the player or piece that arrives on it. This changes nothing."""
        return None

    def enter(self, scene: Scene) -> None:
        """The player has come to rest on one of the things."""

    def use(self, scene: Scene) -> None:
        """The player presses `use`, anywhere."""

    def tick(self, scene: Scene, step: int) -> None:
        """Every move ends with this. `step` is the one that the player tried, or 0 after `use`."""
