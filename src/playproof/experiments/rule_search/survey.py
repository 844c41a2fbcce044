"""Watching play: the questions that a rule meets, and what random play shows of a game."""

import sys
from collections import Counter
from contextlib import suppress
from random import Random
from statistics import fmean
from time import process_time
from types import FrameType
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from playproof.core import watchdog
from playproof.core.game import Turn
from playproof.core.question import Question
from playproof.execution.roles import StopEpisode
from playproof.experiments.rule_search import hindsight
from playproof.experiments.rule_search.shapes import Shapes
from playproof.experiments.rule_search.simulator import (
    FAILED,
    Example,
    GameProfile,
    Hook,
    OutOfTime,
    Simulator,
)
from playproof.players.found.expressions import FACTS, Expr, make, parts
from playproof.players.found.rules import Rule

_LINE_WORK, _BYTE_WORK = 0.011, 0.001  # of a line of Python, and of a byte of a question
_MOST_LINES = 150_000  # that are counted in one episode
_FIRST = Rule(dice=False)
_MOST_BYTES = 6e6  # of the questions that are kept before their usual size is known

_WORK_A_SECOND, _REQUEST_WORK = 70_000, 40  # in a program
_MOST_LABELLED = 20_000


class Recorder:
    """A player's memory through one episode, with which each decision is made an example."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._memory: dict[str, tuple[str | None, int, dict[str, Any] | None]] = {}

    def example(self, question: Question, turn: Turn, played: str) -> Example:
        if turn.forget:
            self._memory.clear()
        last, count, before = self._memory.get(question.role, (None, 0, None))
        now = Example(question, last, count, before, self._rng.random())
        self._memory[question.role] = (played, count + 1, question.facts)
        return now


class Reservoir:
    """An even sample of all the examples that it is offered."""

    def __init__(self, most: int, rng: Random) -> None:
        self.most, self.offered, self._rng = most, 0, rng
        self.examples: list[Example] = []

    def offer(self, example: Example) -> None:
        self.offered += 1
        if len(self.examples) < self.most:
            self.examples.append(example)
        elif (at := self._rng.randrange(self.offered)) < self.most:
            self.examples[at] = example


def met_by(sim: Simulator, rule: Rule, most: int, until: float, rng: Random) -> list[Example]:
    """Up to `most` of the rule's decisions, from play until that share of the allowance is used."""
    kept = Reservoir(min(most, sim.profile.most_examples // 2), rng)

    def hook(step: int, question: Question, turn: Turn, choice: str) -> str:
        kept.offer(recorder.example(question, turn, choice))
        return choice

    for count in range(most):
        if count and not (sim.before(until) and (kept.offered < kept.most or count < 8)):
            break
        recorder = Recorder(rng)
        sim.play(rule, sim.fresh()[0], hook)
    return kept.examples


def random_choices(seed: int) -> Hook:
    """A hook that plays at random."""
    rng = Random(f"choices/{seed}")
    return lambda step, question, turn, choice: rng.choice(question.actions)


def survey(sim: Simulator) -> tuple[GameProfile, list[Example], float]:
    """What random play shows of the game, a sample of its decisions, and the seconds for a unit of work."""
    rng, began = Random(0), process_time()
    kept, sizes, roles, options = Reservoir(1500, rng), list[int](), Counter[str](), 0
    ends: list[tuple[Example, float, int]] = []  # each episode's last decision, score and length
    paces: list[float] = []
    played: list[hindsight.Played] = []  # of a program
    rewards, latest = False, None
    if program := sim.configured.game.program:
        sim.profile = replace(
            sim.profile, start_work=program.seconds * _WORK_A_SECOND, step_work=_REQUEST_WORK
        )

    def hook(step: int, question: Question, turn: Turn, choice: str) -> str:
        nonlocal rewards, latest, options
        if step & (step - 1) == 0:
            sizes.append(len(msgspec.json.encode([question.facts, question.options])))
            kept.most = max(8, min(kept.most, int(_MOST_BYTES / 2 / sizes[-1])))
            del kept.examples[kept.most :]
        rewards |= turn.reward is not None
        roles[question.role] += 1
        options += len(question.options)
        choice = rng.choice(question.actions)
        kept.offer(latest := recorder.example(question, turn, choice))
        if program and kept.offered < _MOST_LABELLED:
            made.append((latest, choice))
        return choice

    with suppress(OutOfTime):
        for count in range(400):
            if count > 2 and not (sim.before() and (kept.offered < 3000 or count < 20)):
                break
            recorder, latest, number = Recorder(rng), None, sim.fresh()[0]
            spent, seconds, made = sim.spent, sim.seconds, list[tuple[Example, str]]()
            score = sim.play(_FIRST, number, hook)
            paces.append((sim.seconds - seconds) / (sim.spent - spent))
            if latest and score != FAILED and len(ends) < kept.most:
                ends.append((latest, score, sim.steps))
            if made and score != FAILED and kept.offered < _MOST_LABELLED:
                played.append((made, score))
            # The episode is played again, so that what it loads or compiles is not counted.
            if count == 0 and not program:
                start, step = _lines_run(sim, number)
                step_work = step * _LINE_WORK + fmean(sizes or [0]) * _BYTE_WORK
                sim.profile = replace(sim.profile, start_work=2 + start * _LINE_WORK, step_work=step_work)
    scores, lengths = [end[1] for end in ends], [end[2] for end in ends]
    running_score = None if rewards else _running_score([end[0] for end in ends], scores)
    longest, independent = max(lengths, default=0), False
    sim.profile = replace(sim.profile, most_steps=max(12_000, 2 * longest))
    with suppress(OutOfTime):
        if (
            ends and not program and _may_not_end(sim)
        ):  # then many rules will not, and each must be given up sooner
            usual = 2 * fmean(lengths) if _correlation(lengths, scores) < -0.15 else 20 * longest
            sim.profile = replace(sim.profile, most_steps=min(sim.profile.most_steps, max(200, int(usual))))
        independent = not program and all(
            _asks_the_same(sim, number, running_score) for number in sim.fresh(3)
        )
    present = {example.question.role for example in kept.examples}
    profile = replace(
        sim.profile,
        roles=tuple(role for role, _ in roles.most_common() if role in present),
        question_bytes=fmean(sizes or [0]),
        options=options / max(1, roles.total()),
        steps=fmean(lengths or [kept.offered]),
        length_costs=not ends or _correlation(lengths, scores) < -0.5,
        waits=sim.seconds > 2 * (process_time() - began) + 0.1,
        independent=independent,
        rewards=rewards,
        running_score=running_score,
    )
    if played:
        hindsight.label(played, rng)
    return profile, kept.examples, float(np.median(paces[1:] or paces or [1])) + 1e-9


def _may_not_end(sim: Simulator) -> bool:
    """Whether an episode goes on without end under the first options, or under the last."""

    def endless(end: int) -> bool:
        sim.play(_FIRST, sim.fresh()[0], lambda step, question, turn, choice: question.actions[end])
        return sim.steps >= sim.profile.most_steps

    return endless(0) or endless(-1)


def _asks_the_same(sim: Simulator, number: int, running_score: Expr | None) -> bool:
    """Whether an episode's first questions are the same under the first options as under the last."""
    ignored = {part.args[1] for part in parts(running_score) if part.args[:1] == (FACTS,)}

    def asked(end: int) -> list[Question]:
        questions: list[Question] = []

        def hook(step: int, question: Question, turn: Turn, choice: str) -> str:
            if step == 12:
                raise StopEpisode
            questions.append(
                replace(question, facts={k: v for k, v in question.facts.items() if k not in ignored})
            )
            return question.actions[end]

        sim.play(_FIRST, number, hook)
        return questions

    return asked(0) == asked(-1)


def _lines_run(sim: Simulator, number: int) -> tuple[float, float]:
    """The lines of Python that the game runs before its first decision, and for each decision.

    Unlike a time, this measure of its cost is the same whenever it is taken.
    """
    if watchdog.has_stuck_call():  # its pending exception makes Python 3.11 spin under a tracer
        return 0, 0
    lines, at_start, choose = 0, 0, random_choices(number)

    def count(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += 1
        return count if lines < 4 * _MOST_LINES else None

    def hook(step: int, question: Question, turn: Turn, choice: str) -> str:
        nonlocal at_start
        at_start = at_start or lines
        if step >= 200 or (step > 1 and lines > _MOST_LINES):
            raise StopEpisode
        return choose(step, question, turn, choice)

    sim.play(_FIRST, number, hook)
    lines, at_start, choose, tracer = 0, 0, random_choices(number), sys.gettrace()
    sys.settrace(count)
    try:
        sim.play(_FIRST, number, hook)
    finally:
        sys.settrace(tracer)
    return at_start, (lines - at_start) / max(1, sim.steps)


def _running_score(lasts: list[Example], scores: list[float]) -> Expr | None:
    """A fact, or minus a fact, that at each episode's last decision is about the score plus a constant."""
    if len(lasts) < 10 or np.std(scores) == 0:
        return None
    found, least = None, 0.5 * float(np.std(scores))
    for fact in Shapes([(FACTS, [example.question.facts for example in lasts])]).plain_numbers:
        for term in (fact, make("neg", fact)):
            values = [example.value(term) for example in lasts]
            if all(isinstance(value, int | float) for value in values):
                error = float(np.std(np.array(values, dtype=float) - scores))
                if error < least:
                    offset = float(np.mean(np.array(scores) - values))
                    found, least = make("add", term, offset), error
    return found


def _correlation(a: list[int], b: list[float]) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if np.std(a) > 0 and np.std(b) > 0 else 0
