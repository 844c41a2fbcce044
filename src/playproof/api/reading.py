"""The functions that read the store."""

from typing import overload

from msgspec import Struct

from playproof.analysis.compare import critical_z
from playproof.analysis.run_result import run_result
from playproof.api.naming import RunLike, StoredResult, ref_of
from playproof.execution import fresh_replay
from playproof.execution import replay as replays
from playproof.execution.programs import plays_the_same
from playproof.execution.spot_checks import sample
from playproof.execution.turn_details import DecisionDetails, turn_details
from playproof.experiments.audit.result import audit_result
from playproof.experiments.improve.record import improvement_of
from playproof.experiments.improve.result import improve_result
from playproof.experiments.leaderboard.result import leaderboard_result
from playproof.experiments.study.analysis import study_result
from playproof.storage.store import Store

_AFRESH, _LEAST_AFRESH, _SECONDS_AFRESH = 200, 8, 3.0  # episodes of each run, and the time for the rest


class Replayed(Struct, frozen=True):
    """How many episodes were played again, and which no longer play as they did."""

    episodes: int
    verified: int
    mismatches: list[str]  # each as RUN/EPISODE


@overload
def show(run: RunLike) -> StoredResult: ...
@overload
def show(run: RunLike, episode: int) -> list[replays.DecisionRecord]: ...
@overload
def show(run: RunLike, episode: int = 0, *, turn: int) -> list[DecisionDetails]: ...
def show(run: RunLike, episode: int | None = None, turn: int | None = None) -> object:
    """Read a stored result, the decisions of one of its episodes, or one turn in full.

    Args:
        run: A result, its id, its name or "last". A study's arm is STUDY/ARM.
        episode: The episode whose decisions to give, counted from 0. For an audit it is the audited player's.
        turn: Only this turn, with the model's raw `reply` and the `rule_choice` added to each decision.

    Example:
        for decision in playproof.show("last", episode=0, turn=3):
            print(decision.options, decision.reply, decision.rule_choice)
    """
    if episode is None and turn is None:
        return _result(ref_of(run))
    with Store() as store:
        found = store.find(ref_of(run))
        found.spec.require_sound()
        if turn is None:
            return list(replays.decisions(store, found, episode))
        return turn_details(store, found, episode or 0, turn)


def _result(run: str) -> StoredResult:
    with Store() as store:
        if whole := store.study(run):
            for arm in store.arms(whole):
                arm.spec.require_sound()
            return study_result(store, whole)
        found = store.find(run)
        found.spec.require_sound()
        if "/" not in run and (record := improvement_of(found)):
            return improve_result(store, found, record)
        if found.audit and "/" not in run:
            return (leaderboard_result if found.is_leaderboard else audit_result)(store, found)
        return run_result(store, found, critical_z(store, found, found.progress.rounds))


def first_writings(run: str) -> list[replays.DecisionRecord]:
    """The decisions of the first episode in which something was written, such as rules or a quest."""
    with Store() as store:
        found = store.find(run)
        for row in store.episodes(found, decisions=False) if found.spec.writing_roles else ():
            if any(role in found.spec.writing_roles for role, _, _ in row.tally.decided):
                return list(replays.decisions(store, found, row.number))
    return []


def replay(run: RunLike, episode: int | None = None) -> Replayed:
    """Play stored answers again, with no model, and check that each episode asks and ends as it did.

    Args:
        run: A result, its id, its name or "last".
        episode: Only this episode, counted from 0.

    Example:
        assert not playproof.replay("last").mismatches
    """
    run = ref_of(run)
    episodes, mismatches = 0, []
    with Store() as store:
        if episode is None and (whole := store.study(run)):
            runs = store.arms(whole)
        else:
            found = store.find(run)
            runs = [found, *store.rungs(found)] if episode is None else [found]
        for each in runs:
            configured = each.spec.load_game()
            for row in replays.chosen_episodes(store, each, episode):
                episodes += 1
                if not (
                    plays_the_same(each.spec, row)
                    if each.spec.program
                    else replays.rebuild(configured, each, row)
                ):
                    mismatches.append(f"{each.ref}/{row.number}")
        # In their own order, episodes leave each other the same state as they did the first time.
        cases = sample(store, runs, _AFRESH, episode)
    if cases:
        refs = {id(each.spec): each.ref for each in runs}
        differing = fresh_replay.differing(cases, _LEAST_AFRESH * len(runs), _SECONDS_AFRESH)
        named = (f"{refs[id(case.spec)]}/{case.row.number}" for case in differing if id(case.spec) in refs)
        mismatches = list(dict.fromkeys([*mismatches, *named]))
    return Replayed(episodes, episodes - len(mismatches), mismatches)
