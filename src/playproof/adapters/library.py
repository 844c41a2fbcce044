"""What the games of OpenSpiel and TextArena share: their settings, their seats and how they are found."""

from collections.abc import Callable
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from typing import Annotated, Any

from msgspec import Meta, Struct

from playproof.adapters.requests import ROLE
from playproof.adapters.seating import OPENING, Opening, Seating, alone, from_each_seat, opponent_role
from playproof.core.errors import BadInput, needs_extra
from playproof.core.game import Conditions, Episode, Game, Origin, Role, Setup

LIBRARIES = {"openspiel": "open_spiel", "textarena": "textarena"}  # each prefix and extra, with its package


class LibrarySettings(Struct, frozen=True):
    worst: Annotated[float | None, Meta(description="The lowest score, in place of the library's")] = None
    best: Annotated[float | None, Meta(description="The highest score, in place of the library's")] = None
    random_opening: Opening = 0


def is_library_game(address: str) -> bool:
    return address.startswith(tuple(f"{prefix}:" for prefix in LIBRARIES))


def origin_of(address: str) -> Origin:
    """The origin of the game at `address`. It holds the library's version, so that two never mix."""
    extra = address.partition(":")[0]
    try:
        return Origin(address, f"{LIBRARIES[extra]} {version(LIBRARIES[extra])}")
    except PackageNotFoundError:
        raise BadInput(needs_extra(extra, LIBRARIES[extra], address)) from None


def load(address: str) -> Game[Any]:
    """The game at `address`, such as "openspiel:kuhn_poker"."""
    extra, _, name = address.partition(":")
    game: Game[Any] = getattr(import_module(f"playproof.adapters.{extra}.game"), f"{extra}_game")(name)
    return game


def library_game(
    players: int,
    scores: tuple[float, float] | None,
    has_luck: bool,
    one_game: Callable[[Seating], Episode],
    opponent: str = "random",
    where: str = "",
    **parts: Any,
) -> Game[LibrarySettings]:
    """A library's game as one of ours.

    Args:
        players: Its number of seats.
        scores: The worst and the best score, if they are known.
        has_luck: Whether it draws anything from the seed.
        one_game: The harness of one game.
        opponent: Who takes the other seats until a run names someone.
        where: A limit on what a verdict speaks of, in words that end a sentence.
        **parts: More fields of the `Game`.
    """
    seats = tuple(map(str, range(players))) if players > 1 else ()

    def conditions(settings: LibrarySettings) -> Conditions:
        stated = scores
        if settings.worst is not None or settings.best is not None:
            if settings.worst is None or settings.best is None or not settings.worst < settings.best:
                raise BadInput("set worst and best together, with worst below best")
            stated = (settings.worst, settings.best)
        return Conditions(
            ("default",),
            scores=stated,
            unseeded=not (has_luck or seats),
            unused=frozenset(() if seats else [OPENING]),
            where=where,
        )

    def play(setup: Setup[LibrarySettings]) -> Episode:
        return from_each_seat(setup, seats, one_game) if seats else one_game(alone(setup))

    return Game(
        version=1,
        settings=LibrarySettings,
        conditions=conditions,
        roles={ROLE: Role("every move")} | (opponent_role(opponent) if seats else {}),
        groups={},
        play=play,
        rules={},
        baselines=(),
        open_roles=True,
        seats=seats,
        pictures_per_second=5,
        **parts,
    )
