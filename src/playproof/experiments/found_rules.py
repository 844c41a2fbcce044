"""Giving a run `rule:auto` and `rule:fitted`: when a search is needed, where it runs, and how it is kept."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TypeVar

from msgspec.structs import replace

from playproof import games
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput
from playproof.core.game_reads import Reads
from playproof.core.seats import OPPONENT, SIMPLE
from playproof.execution.programs import side_by_side
from playproof.execution.roles import play_by_code
from playproof.execution.runner import Runner
from playproof.execution.workers.batches import job_for, playable
from playproof.players.found import AUTO, FITTED
from playproof.players.found.result import Progress, ScoredRule, SearchResult
from playproof.players.found.rules import Rule
from playproof.spec.options import Options, parse_options
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")
_SLIPS, _SEEDS = 0.1, 8
_EFFORT_VARIABLE = "PLAYPROOF_SEARCH_EFFORT"


def needs_search(spec: RunSpec) -> bool:
    """Whether a player of `spec` is found by search. In a game with no rule, `rule:auto` stands in for it."""
    if spec.search or spec.found_rule is not None:
        return False
    names = {player.name for player in spec.players()}
    uses_rule = "rule" in names or spec.on_invalid == "rule"
    return not names.isdisjoint([AUTO, FITTED]) or (uses_rule and "rule" not in spec.load_game().game.rules)


def without_searching(spec: RunSpec) -> RunSpec:
    """`spec` for an estimate, with random play standing in for the found players."""
    chance = ScoredRule(Rule(), None)
    return replace(
        spec, search=SearchResult(chance, chance, None, 0, None, 0, "effort", False, True, 0, 0, 0)
    )


def with_simple_player(runner: Runner | None, spec: RunSpec, effort: float | None = None) -> RunSpec:
    """`spec` with the player `simple`, if it names that. With no `runner`, random play stands in for it.

    It is found with all the facts, against the game's rule or else random play. So it is the same whoever it
    meets, and whatever they are told. In a game with no luck it makes some moves at random, or else a player
    that never varies would meet the same games on every seed.
    """
    if spec.simple is not None or PlayerSpec(SIMPLE) not in spec.players():
        return spec
    if runner is None:
        return replace(spec, simple=Rule())
    usual = PlayerSpec(spec.load_game().game.roles[OPPONENT].default or "random")
    plain = replace(spec, player=usual, fallback=None, drop=[], search=None).against(usual)
    found = with_found_rules(runner, plain, effort).search
    assert found
    spec = replace(spec, simple=(found.fitted or found.auto).rule)
    return replace(spec, simple_slips=0.0 if _varies(spec) else _SLIPS)


def _varies(spec: RunSpec) -> bool:
    """Whether `simple` against itself plays different games on different seeds."""
    configured, against = replace(spec, drop=[]).load_game(), {OPPONENT: PlayerSpec(SIMPLE)}
    played = (
        play_by_code(configured, SIMPLE, spec.levels[0], seed, others=against) for seed in range(_SEEDS)
    )
    return len({each.fingerprint for each in played}) > 1


def with_found_rules(runner: Runner, spec: RunSpec, effort: float | None = None) -> RunSpec:
    """`spec` with the players that a search finds. A stored search of at least this `effort` is not repeated.

    The `runner` supplies the stored searches, the workers and the display of progress.
    """
    if effort is None:
        effort = parse_options(
            Options, {"search_effort": os.environ.get(_EFFORT_VARIABLE) or 1}
        ).search_effort
    assert effort
    defaults = {name: role.default for name, role in spec.load_game().game.roles.items()}
    # A model is never asked, so its role goes to the default, or else to chance.
    others = {
        role: defaults[role] or "random" if player.config else player.name
        for role, player in spec.others.items()
        if player.name not in (AUTO, FITTED)
    }
    simple = (spec.simple, spec.simple_slips) if SIMPLE in others.values() else None
    what = ("rule search", spec.levels, spec.drop, others, simple)
    found = runner.game_cache.recall(spec, what, SearchResult)
    if not found or found.effort < effort:
        found = runner.game_cache.remember(spec, what, _search(runner, spec, others, effort))
    if not found.fitted and FITTED in (player.name for player in spec.players()):
        raise BadInput(f"the search found no table or linear score that beats {AUTO}: play that instead")
    return replace(spec, search=found)


def _search(runner: Runner, spec: RunSpec, others: dict[str, str], effort: float) -> SearchResult:
    from playproof.experiments.rule_search.rounds import search  # late, since most commands need none

    stored = "" if spec.program else "The result is stored, and "
    log.info("Searching for a rule, with no model. %s--search-effort sets its time.", stored)

    def report(progress: Progress) -> None:
        if runner.progress and progress.share:
            runner.progress(
                "the rule search", progress.episodes, round(progress.episodes / progress.share), 0
            )

    def on_workers(function: Callable[[T], R], jobs: Sequence[T]) -> list[R]:
        done = runner.workers.map(spec, partial(_with_reads, function, job), jobs)
        games.reads_of(spec.origin).update(*(reads for _, reads in done))
        return [result for result, _ in done]

    if spec.program:  # its episodes are processes already, so threads will do
        on_threads = partial(side_by_side, spec.program, runner.models.limits.workers)
        return search(spec.load_game(), spec.levels, others, effort, report, on_threads)
    in_this_process_alone = spec.origin and not spec.origin.address
    if in_this_process_alone:
        return search(spec.load_game(), spec.levels, others, effort, report)
    job = job_for(spec)
    try:
        return search(partial(_game, job), spec.levels, others, effort, report, on_workers)
    finally:
        _loaded.cache_clear()  # the game may be edited before this process searches again


@lru_cache(maxsize=1)
def _loaded(job: bytes) -> ConfiguredGame:
    return playable(job).load_game()


def _game(job: bytes) -> ConfiguredGame:
    """The game of a packed `job`, in whichever process this is called."""
    return _loaded(job)


def _with_reads(function: Callable[[T], R], job: bytes, argument: T) -> tuple[R, Reads]:
    return function(argument), games.reads_of(_game(job).game.origin)
