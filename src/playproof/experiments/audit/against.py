"""Planning an audit whose baseline is a stored run, of this game or of an earlier version of it."""

import logging

from msgspec.structs import replace

from playproof.analysis.scores import stored_scores
from playproof.core.errors import BadInput, require_known
from playproof.execution.game_copies import as_it_was_played
from playproof.experiments.audit.record import Audit, audit_of
from playproof.spec.player import HUMAN
from playproof.spec.run import RunSpec
from playproof.spec.versions import are_versions_of_one_game, described, how_the_game_differs
from playproof.storage.records import Run
from playproof.storage.store import Store

log = logging.getLogger(__name__)

_NO_COPY = "its game has changed, and no copy plays as it did (open data files by Path(__file__).parent)"
_AFRESH = "The stored episodes were not used: the old game was played afresh, by the player as it is today."


def on_the_same_episodes(spec: RunSpec, earlier: Run, levels_given: bool) -> RunSpec:
    """`spec` on the levels and seeds of the `earlier` run. Levels that the user gave must be among them."""
    then, name = earlier.spec, earlier.called
    if not are_versions_of_one_game(spec, then):
        raise BadInput(f"{name} cannot be compared with this: it played {described(then)}")
    if spec.opponent and then.opponent and spec.opponent.name != then.opponent.name:
        raise BadInput(f"{name} had another opponent: add --opponent {then.opponent.name}")
    if then.simple is not None:  # a new search might find another
        spec = replace(spec, simple=then.simple, simple_slips=then.simple_slips)
    levels = spec.levels if levels_given else [level for level in spec.levels if level in then.levels]
    require_known(f"level of {name}", levels or spec.levels, then.levels)
    return replace(spec, levels=levels, seed=max(spec.seed, then.seed))


def plan_baseline(store: Store, audit: Audit, spec: RunSpec, earlier: Run, asked: int | None) -> RunSpec:
    """Make the `earlier` run the baseline of `audit`, and set how far the audit may go.

    Args:
        store: Where the earlier run is.
        audit: The record to fill in. Its `most_rounds` holds the usual number.
        spec: What the audited player plays.
        earlier: The stored run.
        asked: The rounds that the user asked for, if any.

    Returns:
        What the baseline's rung plays.
    """
    playable = as_it_was_played(store, earlier)
    if earlier.spec.program and _command_of(earlier.spec) != _command_of(spec):
        playable = None  # only the command that the user has just typed is started
    baseline = replace(playable or earlier.spec, levels=spec.levels, seed=spec.seed)
    stored, wanted = max(0, stored_scores(store, earlier).seeds.stop - spec.seed), asked or audit.most_rounds
    audit.against, audit.baseline_versions = earlier.ref, dict(earlier.progress.versions)
    audit.baseline_plays_on = bool(playable) and earlier.spec.repeatable
    if audit.baseline_plays_on:
        # An audit that stopped early may hold too few episodes. A model's run was as long as the user chose.
        if baseline.models() and not asked:
            audit.most_rounds = (
                audit_of(earlier).most_rounds if earlier.audit else stored or earlier.progress.rounds
            )
        return baseline
    today = {player.name for player in spec.players()}
    only_the_game = how_the_game_differs(spec, baseline) and today >= {p.name for p in baseline.models()}
    audit.baseline_can_restart = bool(playable and only_the_game) and baseline.player != HUMAN
    if audit.baseline_can_restart and stored < (asked or 1):
        audit.baseline_afresh = True
        log.warning(_AFRESH)
        return replace(baseline, remarks=[*baseline.remarks, _AFRESH])
    name = earlier.called
    why = "its player may have changed" if playable else _NO_COPY
    if not stored:
        raise BadInput(
            f"{name} has no finished round from seed {spec.seed} on, and cannot play more, since {why}: "
            f"use --seed {earlier.spec.seed}, or store the baseline again on these seeds"
        )
    if wanted > stored:
        log.warning("The audit ends at the %d episodes a level that %s holds, since %s.", stored, name, why)
    audit.most_rounds = min(wanted, stored)
    return baseline


def _command_of(spec: RunSpec) -> object:
    return spec.game, spec.settings.get("env"), spec.program and (spec.program.folder, spec.program.rule)


def can_play_on(store: Store, run: Run) -> bool:
    """Whether more episodes of a stored `run` would be of the same game, by the same players."""
    return run.spec.repeatable and as_it_was_played(store, run) == run.spec
