"""What every game must hold to, or its results would be false. Each finding says how to fix it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from time import monotonic

import msgspec
from msgspec.structs import replace

from playproof import games
from playproof.adapters.asking import MOST_DECISIONS
from playproof.core import settings
from playproof.core.episode import Match
from playproof.core.errors import ChecksFailed, GameFault, Stalled
from playproof.core.game import Origin, Turn
from playproof.core.question import Answer
from playproof.core.user_code import located
from playproof.experiments.conformance import repeating
from playproof.experiments.conformance.direction import require_solver_beats_chance
from playproof.experiments.conformance.elsewhere import same_elsewhere
from playproof.experiments.conformance.probe import STUBBORN, Finding, trace
from playproof.players.names import Who
from playproof.runs import afresh
from playproof.runs.cast import Enough, rehearse
from playproof.runs.options import Options
from playproof.runs.plan import Plan, make_plan

_TURNS_DRAWN = 3
_LONG, _OPENING = 2000, 60  # where an episode has more turns, only the opening of the others is played
_QUICK_TURNS = 150
_GOOD_EPISODES, _GOOD_SECONDS = 40, 1.0  # for each rule and the solver, in looking for state that they set
_SAME_ON_EVERY_SEED = (
    "The game was the same on every seed that was tried, so this result speaks of that one game: "
    "its episodes differ only as the players' choices do."
)


def checked(plan: Plan) -> Plan:
    """The quick checks, which a user's game passes before anything is played or paid for."""
    if not plan.origin:
        return plan
    chance = replace(plan, player=Who("random"))
    try:
        if spoiled := afresh.note_how_it_plays(chance):
            raise Finding(spoiled.fault)
        unseeded = _quick_checks(
            plan.game, plan.origin, plan.inputs, msgspec.json.encode(plan.settings), plan.levels[0]
        )
    except Finding as finding:
        afresh.changed_here(plan.origin)  # the state stays, and a second try would not see it being set
        raise ChecksFailed(f"{plan.game} would give false results: {finding}") from None
    return replace(plan, remarks=[*plan.remarks, _SAME_ON_EVERY_SEED]) if unseeded else plan


@cache
def _quick_checks(name: str, origin: Origin, inputs: str, values: bytes, level: str) -> bool:
    """Returns whether the seed is ignored."""
    game = games.find_again(name, origin)
    match = Match(game, settings.parse(game.settings, msgspec.json.decode(values), "setting"))
    with same_elsewhere(match, level, _QUICK_TURNS):
        for player in dict.fromkeys(["random", *game.baselines]):
            repeating.require_repeatable(match, player, level, _QUICK_TURNS)
        trace(match, "random", level, 0, MOST_DECISIONS + 1)
        repeating.require_apart(match, level, _QUICK_TURNS)
        return repeating.ignores_seed(match, _QUICK_TURNS)


def findings(match: Match) -> list[str]:
    found: list[str] = []
    try:
        _find(match, found)
    except Stalled as stalled:  # each further check would wait as long
        found.append(str(stalled))
    return list(dict.fromkeys(found))


def _find(match: Match, found: list[str]) -> None:
    game = match.game
    first, *other_levels = match.conditions.levels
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

    def repeats(match: Match, player: str, level: str) -> None:
        shown.update(*(each.keys for each in repeating.require_repeatable(match, player, level, turns)))

    def ends() -> None:
        nonlocal turns
        turns = _OPENING if trace(match, "random", first, 0, turns).turns > _LONG else turns

    if game.origin and not passes(partial(_require_unspoiled, match)):
        return
    if not (passes(ends) and passes(partial(repeats, match, "random", first))):
        return  # all else would only fail in the same way
    for player in dict.fromkeys([*game.baselines, *game.rules, game.best_player]):
        passes(partial(repeats, match, player, first))
    for level in other_levels:
        passes(partial(repeats, match, "random", level))
    if game.origin:  # a model may well go round in circles
        passes(
            partial(trace, match, STUBBORN, first, 0, MOST_DECISIONS + 1),
            "with the first option every time, ",
        )
    if game.origin:
        afresh.changed_here(game.origin)
    if game.origin and not found:
        passes(partial(_require_same_afresh, match))
    if game.origin and not found:
        passes(partial(require_solver_beats_chance, match))
    sound = not found
    for group in game.groups if sound else ():
        without = Match(game, match.settings, [group])
        for player in game.rules or ["random"]:
            passes(partial(repeats, without, player, first), f"without {group}, ")
    if sound and passes(partial(repeating.require_apart, match, first, min(turns, _QUICK_TURNS))):
        passes(partial(_require_seeded, match, min(turns, _QUICK_TURNS)))
        passes(partial(_require_same_elsewhere, match))
    found += _idle_groups(match, shown) if sound and game.origin else ()
    passes(partial(_require_drawn, match))


def _plan_for(match: Match, player: str) -> Plan:
    return make_plan(match.game, Who(player), Options(set=msgspec.to_builtins(match.settings)))


def _require_unspoiled(match: Match) -> None:
    if spoiled := afresh.note_how_it_plays(_plan_for(match, "random")):
        raise Finding(spoiled.fault)


def _require_same_afresh(match: Match) -> None:
    """Good play may set state that random play never does."""
    game, played = match.game, list[list[afresh.Case]]()
    for player in dict.fromkeys([*game.rules, game.best_player, "random"]):
        deadline = monotonic() + _GOOD_SECONDS
        played.append([])
        for case in afresh.sampled(_plan_for(match, player), match, _GOOD_EPISODES):
            played[-1].insert(0, case)  # the latest had the most to inherit
            if monotonic() > deadline:
                break
    if found := afresh.differing(afresh.by_turns(played), 2 * len(played), _GOOD_SECONDS):
        raise Finding(found[0].fault)


def _require_seeded(match: Match, turns: int) -> None:
    if repeating.ignores_seed(match, turns) and not match.conditions.unseeded:
        raise Finding(repeating.IGNORED_SEED)


def _require_same_elsewhere(match: Match) -> None:
    level = match.conditions.levels[0]
    with same_elsewhere(match, level, _QUICK_TURNS), same_elsewhere(match, level, _QUICK_TURNS):
        pass  # two, since a small set often has the same order in one


def _idle_groups(match: Match, shown: set[str]) -> Iterator[str]:
    for name, group in match.game.groups.items():
        if group.keys and shown.isdisjoint(group.keys) and name not in match.conditions.absent:
            yield (
                f"without {name}, all the facts still show, since none is called {' or '.join(group.keys)}: "
                "name a key at the top of the facts, or of an option's"
            )


def _require_drawn(match: Match) -> None:
    draw = match.game.draw

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        if number >= _TURNS_DRAWN or not draw:
            raise Enough
        drawn = [] if turn.state is None else [(p.shape[2:], p.dtype.name) for p in draw(turn.state)]
        if turn.state is not None and set(drawn) != {((3,), "uint8")}:
            raise Finding("draw must give at least one picture, each an RGB array of uint8")

    with suppress(Enough):
        rehearse(match, "random", match.conditions.levels[0], 0, watch)
