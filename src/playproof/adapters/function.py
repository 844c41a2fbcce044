"""`playproof.game`, which makes a whole game from one function."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_type_hints, overload

import msgspec
from msgspec import Struct

from playproof.adapters.asking import CHOOSING, episode
from playproof.adapters.blocking import BlockingLoop
from playproof.adapters.drawing import pictures
from playproof.adapters.own_players import as_rule, best_option, right_options
from playproof.adapters.requests import ROLE
from playproof.adapters.seating import OPENING, Opening, Seating, from_each_seat, opponent_role
from playproof.core.errors import BadInput, require_known
from playproof.core.game import Conditions, Episode, Game, Group, Help, PlayLimits, Role, Setup
from playproof.core.option_names import name_of
from playproof.core.user_files import declare_data, digest

Play = Callable[..., Any]

_SUPPLIED: dict[str, Callable[[Setup[Any]], Any]] = {
    "rng": Setup.rng,
    "seed": lambda setup: setup.seed,
    "level": lambda setup: setup.level,
    "dropped": lambda setup: setup.dropped,
}
_PLAIN = (bool, int, float, str)


@overload
def game(play: Play, /, **parts: Any) -> Game[Any]: ...
@overload
def game(**parts: Any) -> Callable[[Play], Game[Any]]: ...
def game(play: Play | None = None, /, **parts: Any) -> Any:
    """Make a game of a function that asks for choices and returns a score. It is a decorator too.

    Args:
        play: It takes `choose` and calls `choose(facts, options)`, or it yields `facts, options`. It gets
            `rng`, `seed`, `level` and `dropped` if it names them. Its other parameters are settings. One that
            takes `choose` may be async.
        instructions: What the player is told. The default is the function's docstring.
        scores: The worst and the best score.
        levels: Names or numbers.
        seats: For two or more players: their number, or their names. The function then asks with
            `choose(facts, options, seat=...)`, and returns a score for each seat.
        rule: A baseline, from a question to an option. It gets `rng` if it names that.
        solver: Gives the best option for the true state, or a list of all that are right.
        groups: The facts that can be dropped, each with what it gives away.
        draw: Gives a text, a Pillow image or an array of pixels for a state.
        files: The data files that the game reads, relative to its own.
        unseeded: Whether every seed is meant to give the same game.
        one_at_a_time: Whether episodes share global state.
        name: The game's name. The default is the function's.
    """
    require_known("part of a game", parts, list(inspect.signature(_make_game).parameters)[1:])
    return partial(_make_game, **parts) if play is None else _make_game(play, **parts)


def _make_game(
    play: Play,
    instructions: str | None = None,
    scores: tuple[float, float] | None = None,
    levels: Iterable[Any] = ("default",),
    rule: Callable[..., Any] | None = None,
    solver: Callable[[Any], Any] | None = None,
    groups: Mapping[str, Help | Group] | None = None,
    draw: Callable[[Any], Any] | None = None,
    files: Sequence[str | Path] = (),
    unseeded: bool = False,
    one_at_a_time: bool = False,
    name: str | None = None,
    seats: int | Iterable[Any] = 1,
) -> Game[Any]:
    if not (inspect.isfunction(play) or inspect.ismethod(play)):
        raise BadInput(f"a game is made of a function or a method, and not of {play!r:.60}")
    takes = inspect.signature(play).parameters
    if ("choose" in takes) == inspect.isgeneratorfunction(play) or inspect.isasyncgenfunction(play):
        raise BadInput("a game's function either takes `choose`, or yields `facts, options` and is not async")
    if scores is not None and not (len(scores) == 2 and -1e300 < scores[0] < scores[1] < 1e300):
        raise BadInput(f"scores are the worst and then the best, and higher is better: not {scores!r}")
    by_name = {name_of(level): level for level in ([levels] if isinstance(levels, str) else levels)}
    if not by_name or any("," in level for level in by_name):
        raise BadInput("a game needs a level, and no level's name may hold a comma")
    seat_names = _seat_names(seats)
    if seat_names and "dropped" in takes:
        raise BadInput("a game with seats cannot take `dropped`, since that would change its opponent too")
    loop = BlockingLoop(play) if "choose" in takes else None
    marked = {key: _group(key, group) for key, group in (groups or {}).items()}
    folder = Path(inspect.unwrap(play).__code__.co_filename).parent
    paths = [folder / file for file in ([files] if isinstance(files, str | Path) else files)]
    declare_data(paths)

    def arguments(setup: Setup[Any]) -> dict[str, Any]:
        given = {key: supply(setup) for key, supply in _SUPPLIED.items() if key in takes}
        if "level" in given:
            given["level"] = by_name.get(setup.level)
        values = msgspec.structs.asdict(setup.settings)
        if seat_names:
            del values[OPENING]
        return given | values

    def one_game(setup: Setup[Any], seating: Seating | None = None) -> Episode:
        asking = loop.start(partial(arguments, setup)) if loop else play(**arguments(setup))
        return episode(setup, asking, scores, seating)

    def harness(setup: Setup[Any]) -> Episode:
        return from_each_seat(setup, seat_names, partial(one_game, setup)) if seat_names else one_game(setup)

    def conditions(settings: Struct) -> Conditions:
        shares_state = one_at_a_time or (loop and loop.threads.shared)
        return Conditions(
            tuple(by_name),
            inputs=digest(paths) if paths else "",
            unseeded=unseeded,
            limits=PlayLimits(most_open=1) if shares_state else PlayLimits(),
            scores=scores and (float(scores[0]), float(scores[1])),
        )

    about = inspect.getdoc(sys.modules[play.__module__]) if play.__module__ in sys.modules else None
    return Game(
        name=name or play.__name__,
        about=(about or "A game of your own.").splitlines()[0],
        version=1,
        settings=_settings(play, bool(seat_names)),
        conditions=conditions,
        roles={ROLE: Role("every choice")}
        | (opponent_role("rule" if rule else "random") if seat_names else {}),
        groups=marked,
        prompt=inspect.cleandoc(instructions or play.__doc__ or CHOOSING) + "\n",
        play=harness,
        rules={"rule": as_rule(rule)} if rule else {},
        baselines=("rule",) if rule else (),
        open_roles=True,
        seats=seat_names,
        solver=(lambda: partial(best_option, solver)) if solver else None,
        right=lambda state, question: right_options(solver, state, question) if solver else (),
        draw=partial(pictures, draw) if draw else None,
        pictures_per_second=5,
    )


def _seat_names(seats: Any) -> tuple[str, ...]:
    """The names of a game's `seats`, or none if it has only one."""
    listed = range(seats) if type(seats) is int else seats
    names = tuple(map(name_of, listed)) if isinstance(listed, Iterable) else ()
    if not names or len(set(names)) < len(names) or isinstance(seats, Set):
        raise BadInput(f"seats are a number from 1 up, or a list of different names: not {seats!r:.60}")
    return names if len(names) > 1 else ()


def _settings(play: Play, has_seats: bool) -> type[Struct]:
    fields: list[tuple[str, Any, Any]] = []
    for name, parameter in inspect.signature(play).parameters.items():
        if name in _SUPPLIED or name == "choose":
            continue
        if parameter.default is parameter.empty:
            raise BadInput(
                f"{play.__name__} takes {name}: give it a default to make it a setting, "
                f"or use one of choose, {', '.join(_SUPPLIED)}"
            )
        if name in play.__annotations__ and isinstance(parameter.default, (*_PLAIN, type(None))):
            fields.append((name, get_type_hints(play, include_extras=True)[name], parameter.default))
        elif type(parameter.default) in _PLAIN:
            fields.append((name, type(parameter.default), parameter.default))
    if has_seats:
        if OPENING in inspect.signature(play).parameters:
            raise BadInput(f"every game with seats has the setting {OPENING}: call yours something else")
        fields.append((OPENING, Opening, 0))
    return msgspec.defstruct("Settings", fields, frozen=True)


def _group(name: str, group: Help | Group) -> Group:
    made = group if isinstance(group, Group) else Group(group, f"the fact {name}", (name,))
    require_known("kind of help", [made.gives], get_args(Help))
    return made
