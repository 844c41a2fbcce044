"""Rebuilding episodes from their stored answers, with no model."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from playproof.adapters.program.transcript import recorded
from playproof.core.episode import ConfiguredGame, Playthrough, Unusable, Watcher, at_once
from playproof.core.errors import BadInput
from playproof.core.game import Outcome, Snapshots, Turn
from playproof.core.program import UNSCORED_ENDS
from playproof.core.question import Answer, Question
from playproof.core.seats import asked_role
from playproof.execution.snapshots import StoredSnapshots, folder_of
from playproof.execution.stepping import OpenEpisode
from playproof.spec.run import RunSpec
from playproof.storage.calls import stored_questions
from playproof.storage.records import UNUSABLE, EpisodeRow, Run
from playproof.storage.store import Store

_HELD_BYTES = 4 << 20  # of an episode's questions, in a user's game
_Asked = dict[tuple[int, str], tuple[Question, list[str] | None]]  # by turn and role, with the right options


@dataclass(slots=True, kw_only=True)
class DecisionRecord:
    """One stored decision, with its question. It is a dataclass so that pandas finds its fields."""

    run: str
    episode: int
    level: str
    seed: int
    turn: int
    role: str
    choice: str
    decided_by: str
    overruled: str | None  # the player's own choice, where a fallback decided
    confidence: float | None
    probabilities: dict[str, float] | None
    cached: bool
    latency_ms: float | None
    model: str | None
    right: list[str] | None  # the best options, where the game knows them
    note: str | None  # from the harness, such as what called the planner
    score: float | None  # of the episode
    end: str
    instructions: str | None
    facts: dict[str, Any] | None
    options: dict[str, Any] | None
    arm: str | None = None  # the run's name in a study, or on an audit's ladder


class _Recorded:
    """A player that gives the answers of a stored episode."""

    def __init__(self, row: EpisodeRow) -> None:
        self._answers = {(decision.turn, decision.role): decision.answer for decision in row.decisions()}

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        answer = self._answers.get((number, question.role))
        if answer is None or not question.allows(answer.choice):
            raise Unusable("the record ends here")
        return answer


def chosen_episodes(
    store: Store, run: Run, number: int | None, decisions: bool = True
) -> Iterable[EpisodeRow]:
    """A run's stored episodes, or the one that the user named. Without `decisions` they load faster."""
    if number is None:
        return store.episodes(run, decisions=decisions)
    if not isinstance(number, int) or not 0 <= number < run.episodes:
        raise BadInput(f"there is no episode {number!r}: they are numbered 0 to {run.episodes - 1}")
    if rows := list(store.episodes(run, number)):
        return rows
    advice = f"{run.called} is still running" if store.is_running(run) else f"resume {run.called} first"
    raise BadInput(f"episode {number} has not been played to its end: {advice}")


def played_again(
    configured: ConfiguredGame,
    spec: RunSpec,
    row: EpisodeRow,
    watch: Watcher | None = None,
    snapshots: Snapshots | None = None,
) -> Playthrough:
    """A stored episode played with its recorded answers, as far as they go."""
    configured, players = _to_replay(configured, row), dict.fromkeys(configured.game.roles, _Recorded(row))
    return at_once(configured.play(configured.setup(*spec.place(row.number), snapshots), players, watch))


def _to_replay(configured: ConfiguredGame, row: EpisodeRow) -> ConfiguredGame:
    """The game that replays `row`. A program is not started: its stored questions take its place."""
    if not configured.game.program:
        return configured
    outcome = None if row.score is None or row.end == UNUSABLE else Outcome(row.score, row.won, row.end)
    stand_in = copy(configured)
    stand_in.game = replace(configured.game, play=lambda setup: recorded(row.decisions(), outcome))
    return stand_in


def rebuild(
    configured: ConfiguredGame, run: Run, row: EpisodeRow, watch: Watcher | None = None, quickly: bool = False
) -> Playthrough | None:
    """The episode played again, or None if it no longer asks, or ends, as it did.

    With `quickly`, a slow game takes its snapshots on trust, which is no way to verify an episode.
    """
    snapshots = StoredSnapshots(folder_of(run), row.number) if quickly else None
    played = played_again(configured, run.spec, row, watch, snapshots)
    if played.outcome is None:
        same_end = row.end in (UNUSABLE, *UNSCORED_ENDS)
    else:
        # Not the win: earlier versions took one in Gymnasium from its reward_threshold.
        same_end = (played.outcome.score, played.outcome.end) == (row.score, row.end)
    return played if same_end and played.fingerprint == row.fingerprint else None


def decisions(
    store: Store, run: Run, episode: int | None = None, arm: str | None = None
) -> Iterator[DecisionRecord]:
    """A run's decisions. If the game can no longer rebuild their questions, only a model's are known."""
    try:
        configured = run.spec.load_game()
    except BadInput:
        configured = None
    for row in chosen_episodes(store, run, episode):
        level, seed = run.spec.place(row.number)
        rebuilt, notes = _questions(configured, run, row) if configured else (iter(()), {})
        turn: _Asked = {}
        for decision in row.decisions():
            answer, place = decision.answer, (decision.turn, decision.role)
            turn = turn if place in turn else next(rebuilt, {})
            question, right = turn.get(place, (None, None))
            if question is None and answer.request:
                role = asked_role(decision.role) if answer.by == "opponent" else decision.role
                question = next(q for q in stored_questions(store, answer.request) if q.role == role)
            player = run.spec.player_of(decision.role)
            yield DecisionRecord(
                run=run.ref,
                episode=row.number,
                level=level,
                seed=seed,
                turn=decision.turn,
                role=decision.role,
                choice=answer.choice,
                decided_by=answer.by,
                overruled=answer.overruled,
                confidence=answer.confidence,
                probabilities=answer.probabilities,
                cached=answer.cached,
                latency_ms=round(1000 * answer.latency, 3) if answer.latency and not answer.cached else None,
                model=run.progress.versions.get(player.name) if answer.request else None,
                right=right,
                note=notes.get(decision.turn),
                score=row.score,
                end=row.end,
                instructions=question.instructions if question else None,
                facts=question.facts if question else None,
                options=question.options if question else None,
                arm=arm,
            )


def _questions(
    configured: ConfiguredGame, run: Run, row: EpisodeRow
) -> tuple[Iterator[_Asked], dict[int, str]]:
    """An episode's questions, some turns at a time, and the harness's notes by turn."""
    found: _Asked = {}
    held = 0

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        nonlocal held
        if held <= _HELD_BYTES:
            found.update(_asked(configured, number, turn, answers))
            held += len(msgspec.json.encode(turn.questions)) if run.spec.origin else 0

    if not (played := rebuild(configured, run, row, watch, quickly=True)):
        return iter(()), {}
    turns = iter([found]) if held <= _HELD_BYTES else _turn_by_turn(configured, run, row)
    return turns, played.outcome.notes if played.outcome else {}


def _turn_by_turn(configured: ConfiguredGame, run: Run, row: EpisodeRow) -> Iterator[_Asked]:
    """The questions of an episode that is too large to hold in memory."""
    configured, answers, turns = _to_replay(configured, row), _Recorded(row), list[_Asked]()
    setup = configured.setup(*run.spec.place(row.number))
    with closing(
        OpenEpisode(configured, setup, lambda *turn: turns.append(_asked(configured, *turn)))
    ) as episode:
        while turns or episode.asking:
            if turns:
                yield from filter(None, [turns.pop(0)])
            elif asking := episode.asking:
                try:
                    episode.answer(at_once(answers.decide(asking.question, asking.turn, asking.number)))
                except Unusable as end:
                    episode.give_up(end)


def _asked(configured: ConfiguredGame, number: int, turn: Turn, answers: Mapping[str, Answer]) -> _Asked:
    return {
        (number, q.role): (q, configured.right(turn, q) or None) for q in turn.questions if q.role in answers
    }
