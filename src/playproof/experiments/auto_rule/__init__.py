"""`rule:auto`: the dumb algorithm, found with no model, by imitation and by trials."""

import logging
from math import ceil

from msgspec.structs import replace

from playproof.execution.game_cache import GameCache
from playproof.experiments.auto_rule.imitation import Examples
from playproof.experiments.auto_rule.samples import of_rule
from playproof.experiments.auto_rule.trials import Rule, Trials
from playproof.players.decision_list import AUTO, Line
from playproof.spec.run import RunSpec

log = logging.getLogger(__name__)

MOST_LINES = 5
_PATIENCE = 6  # races in a row that change nothing
_RIVALS = {True: 8, False: 40}  # in one race, with and without a solver to rank them


def with_found_rule(
    spec: RunSpec,
    wants_rule: bool = False,
    deep: bool = False,
    search: bool = True,
    game_cache: GameCache | None = None,
) -> RunSpec:
    """The plan with `rule:auto` filled in, if it is needed. Without `search`, that plays at random."""
    named = {player.name for player in (spec.player, spec.fallback, *spec.others.values()) if player}
    needs_rule = wants_rule or "rule" in named or spec.on_invalid == "rule"
    if not (deep or AUTO in named or (needs_rule and "rule" not in spec.load_game().game.rules)):
        return spec
    if not search:
        return replace(spec, found_rule=[])
    what = ("rule search", spec.levels, spec.drop, spec.others)
    found = game_cache.recall(spec, what, list[Line]) if game_cache else None
    if found is None:
        log.info("Searching for %s, with no model.", AUTO)
        found = list(find_rule(spec))
    if game_cache:
        game_cache.remember(spec, what, found)
    return replace(spec, found_rule=found)


def find_rule(spec: RunSpec) -> Rule:
    trials = Trials(spec)
    first_met = trials.sample()
    examples = Examples(first_met, bool(spec.load_game().game.solver))
    sampled: Rule = ()
    drafts: list[Rule] = [()]
    while len(drafts[-1]) < MOST_LINES and (better := examples.improvements(drafts[-1], 1, gain_only=True)):
        drafts.append(examples.trimmed(better[0]))
    surest = examples.by_precision(MOST_LINES - 1)
    drafts = list(dict.fromkeys([*drafts, *(surest[:length] for length in range(len(surest) + 1))]))
    best = trials.race((), drafts[1:])
    tried, fruitless = set(drafts), 0
    while trials.can_improve(best) and fruitless < _PATIENCE:
        if not examples.taught and best != sampled:
            examples, sampled = Examples([*first_met, *of_rule(spec, best)], False), best
        shorter = [best[:at] + best[at + 1 :] for at in range(len(best))]
        stems = [best] if len(best) < MOST_LINES else shorter  # a full rule can still trade a line
        each = ceil(_RIVALS[examples.taught] / len(stems))
        longer = [rival for stem in stems for rival in examples.improvements(stem, each, without=tried)]
        rivals = [rival for rival in dict.fromkeys([*shorter, *longer]) if rival not in tried]
        tried.update(rivals)
        winner = trials.race(best, rivals)
        best, fruitless = winner, fruitless + 1 if winner == best else 0
    return best
