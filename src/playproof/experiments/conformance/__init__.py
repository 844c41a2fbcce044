"""What every game must hold to, or its results would be false. Each finding says how to fix it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from time import monotonic

import msgspec
from msgspec.structs import replace

from playproof import games
from playproof.adapters.asking import MOST_DECISIONS
from playproof.adapters.library import is_library_game
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import ChecksFailed, GameFault, Stalled
from playproof.core.game import Origin, Turn
from playproof.core.question import Answer
from playproof.core.user_code import located
from playproof.execution import fresh_replay
from playproof.execution.game_cache import GameCache
from playproof.execution.roles import StopEpisode, play_by_code
from playproof.experiments.conformance import repeating
from playproof.experiments.conformance.direction import require_solver_beats_chance
from playproof.experiments.conformance.elsewhere import same_elsewhere
from playproof.experiments.conformance.probe import STUBBORN, Finding, trace
from playproof.spec.options import Options
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec, make_spec

_TURNS_DRAWN = 3
_LONG, _OPENING = 2000, 60  # where an episode has more turns, only the opening of the others is played
_QUICK_TURNS = 150
_GOOD_EPISODES, _GOOD_SECONDS = 40, 1.0  # for each rule and the solver, in looking for state that they set
_SAME_ON_EVERY_SEED = (
    "The game was the same on every seed that was tried, so this result speaks of that one game: "
    "its episodes differ only as the players' choices do."
)


def checked(spec: RunSpec, game_cache: GameCache | None = None) -> RunSpec:
    """Run the quick checks, which a user's game passes before anything is played or paid for.

    Returns `spec` with any remark that they give. A pass is kept in `game_cache`, and not repeated.
    """
    if not spec.origin or spec.program:  # a program had its checks when it was surveyed
        return spec
    chance = replace(spec, player=PlayerSpec("random"))
    try:
        if spoiled := fresh_replay.note_how_it_plays(chance):
            raise Finding(spoiled.fault)
        what = ("ignores its seed", spec.levels[0])
        unseeded = game_cache.recall(spec, what, bool) if game_cache else None
        if unseeded is None:
            values = msgspec.json.encode(spec.settings)
            unseeded = _quick_checks(spec.game, spec.origin, spec.inputs, values, spec.levels[0])
        if game_cache:
            game_cache.remember(spec, what, unseeded)
    except Finding as finding:
        fresh_replay.changed_here(spec.origin)  # the state stays, and a second try would not see it being set
        raise ChecksFailed(f"{spec.game} would give false results: {finding}") from None
    return replace(spec, remarks=[*spec.remarks, _SAME_ON_EVERY_SEED]) if unseeded else spec


@cache
def _quick_checks(name: str, origin: Origin, inputs: str, values: bytes, level: str) -> bool:
    """Raise the first Finding. Otherwise return whether the game ignores its seed."""
    game = games.find_again(name, origin)
    configured = ConfiguredGame(game, settings.parse(game.settings, msgspec.json.decode(values), "setting"))
    with same_elsewhere(configured, level, _QUICK_TURNS):
        for player in dict.fromkeys(["random", *game.baselines]):
            repeating.require_repeatable(configured, player, level, _QUICK_TURNS)
        trace(configured, "random", level, 0, MOST_DECISIONS + 1)
        repeating.require_apart(configured, level, _QUICK_TURNS)
        return not game.seats and repeating.ignores_seed(configured, _QUICK_TURNS)


def findings(configured: ConfiguredGame) -> list[str]:
    """Run every check on the `configured` game, and return each fault with how to fix it."""
    found: list[str] = []
    try:
        _find(configured, found)
    except Stalled as stalled:  # each further check would wait as long
        found.append(str(stalled))
    return list(dict.fromkeys(found))


def _find(configured: ConfiguredGame, found: list[str]) -> None:
    game = configured.game
    first, *other_levels = configured.conditions.levels
    shown: set[str] = set()
    turns = MOST_DECISIONS + 1

    def passes(check: Callable[[], object], context: str = "") -> bool:
        try:
            check()
        except Stalled:
            raise
        except Exception as error:
            found.append(
                context
                + (str(error) if isinstance(error, Finding | GameFault | ChecksFailed) else located(error))
            )
            return False
        return True

    def repeats(configured: ConfiguredGame, player: str, level: str) -> None:
        shown.update(*(each.keys for each in repeating.require_repeatable(configured, player, level, turns)))

    def ends() -> None:
        nonlocal turns
        turns = _OPENING if trace(configured, "random", first, 0, turns).turns > _LONG else turns

    if game.origin and not passes(partial(_require_unspoiled, configured)):
        return
    if not (passes(ends) and passes(partial(repeats, configured, "random", first))):
        return  # all else would only fail in the same way
    passes(partial(_require_same_elsewhere, configured))  # before good play can set any state
    for player in dict.fromkeys([*game.baselines, *game.rules, game.best_player]):
        passes(partial(repeats, configured, player, first))
    for level in other_levels:
        passes(partial(repeats, configured, "random", level))
    if game.origin:  # a model may well go round in circles
        passes(
            partial(trace, configured, STUBBORN, first, 0, MOST_DECISIONS + 1),
            "with the first option every time, ",
        )
    if game.origin:
        fresh_replay.changed_here(game.origin)
    if game.origin and not found:
        passes(partial(_require_same_afresh, configured))
    if game.origin and not found:
        passes(partial(require_solver_beats_chance, configured))
    sound = not found
    for group in game.groups if sound else ():
        without = ConfiguredGame(game, configured.settings, [group])
        for player in game.rules or ["random"]:
            passes(partial(repeats, without, player, first), f"without {group}, ")
    if sound and passes(partial(repeating.require_apart, configured, first, min(turns, _QUICK_TURNS))):
        passes(partial(_require_seeded, configured, min(turns, _QUICK_TURNS)))
    found += _idle_groups(configured, shown) if sound and game.origin else ()
    passes(partial(_require_drawn, configured))


def _spec_for(configured: ConfiguredGame, player: str) -> RunSpec:
    return make_spec(
        configured.game, PlayerSpec(player), Options(set=msgspec.to_builtins(configured.settings))
    )


def _require_unspoiled(configured: ConfiguredGame) -> None:
    if spoiled := fresh_replay.note_how_it_plays(_spec_for(configured, "random")):
        raise Finding(spoiled.fault)


def _require_same_afresh(configured: ConfiguredGame) -> None:
    """Good play may set state that random play never does."""
    game, played = configured.game, list[list[fresh_replay.Case]]()
    for player in dict.fromkeys([*game.rules, game.best_player, "random"]):
        deadline = monotonic() + _GOOD_SECONDS
        played.append([])
        for case in fresh_replay.sampled(_spec_for(configured, player), configured, _GOOD_EPISODES):
            played[-1].insert(0, case)  # the latest had the most to inherit
            if monotonic() > deadline:
                break
    if found := fresh_replay.differing(fresh_replay.by_turns(played), 2 * len(played), _GOOD_SECONDS):
        raise Finding(found[0].fault)


def _require_seeded(configured: ConfiguredGame, turns: int) -> None:
    game = configured.game
    # Many games with seats have no luck but the players' own. A library may declare luck that never comes.
    if (game.seats or is_library_game(game.name)) and not configured.conditions.unseeded:
        return
    if repeating.ignores_seed(configured, turns) and not configured.conditions.unseeded:
        raise Finding(repeating.IGNORED_SEED)


def _require_same_elsewhere(configured: ConfiguredGame) -> None:
    level = configured.conditions.levels[0]
    with same_elsewhere(configured, level, _QUICK_TURNS), same_elsewhere(configured, level, _QUICK_TURNS):
        pass  # two, since a small set often has the same order in one


def _idle_groups(configured: ConfiguredGame, shown: set[str]) -> Iterator[str]:
    for name, group in configured.game.groups.items():
        if group.keys and shown.isdisjoint(group.keys) and name not in configured.conditions.absent:
            yield (
                f"without {name}, all the facts still show, since none is called {' or '.join(group.keys)}: "
                "name a key at the top of the facts, or of an option's"
            )


def _require_drawn(configured: ConfiguredGame) -> None:
    draw = configured.game.draw

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        if number >= _TURNS_DRAWN or not draw:
            raise StopEpisode
        drawn = [] if turn.state is None else [(p.shape[2:], p.dtype.name) for p in draw(turn.state)]
        if turn.state is not None and set(drawn) != {((3,), "uint8")}:
            raise Finding("draw must give at least one picture, each an RGB array of uint8")

    with suppress(StopEpisode):
        play_by_code(configured, "random", configured.conditions.levels[0], 0, watch)
