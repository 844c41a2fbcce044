"""The loop around a game's own harness: try, fail, plan, and try again."""

import dataclasses
from collections import Counter, deque
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from statistics import fmean
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from playproof.core.game import Episode, Game, Outcome, Setup, Turn
from playproof.core.question import ASKING, INSUFFICIENT, Answer, Question
from playproof.core.staging import Caption

PLANNER = "planner"
FAILED_RULES = "previous_rules_that_failed"
FAILED, NO_CHANGE = "the attempt failed", "nothing changed"  # in a turn's outcome
TURNS_SHOWN = 24
_UNSEEN_SEEDS = 2**60  # far above any seed that a run can play

Attempt = Generator[Turn, Mapping[str, Answer], Outcome]


class LearningSettings(Struct, frozen=True):
    """The base class for the settings of a game that is passed to `learnable`."""

    mode: Annotated[
        Literal["ruled", "learn"], Meta(description="with a briefing, or with rules learned from failures")
    ] = "ruled"
    attempts: Annotated[int, Meta(ge=1, le=100, description="learn: the most attempts at a level")] = 10
    unseen: Annotated[
        int, Meta(ge=0, le=100, description="learn: new levels to try the final rules on (in an audit: 2)")
    ] = 0


class Triggers(Struct, frozen=True):
    """What calls the planner.

    Attributes:
        insufficient: The least probability at which the choice `insufficient` calls it.
        ends: The values of `Outcome.end` that call it, each with what went wrong in words.
    """

    insufficient: float
    ends: dict[str, str]


class Learning:
    """One episode of attempts and plans. Whatever is learned lives here, and so ends with it."""

    def __init__(
        self,
        game: Game[Any],
        setup: Setup[Any],
        goal: str,
        triggers: Triggers,
        progress: Callable[[Any], float],
    ) -> None:
        self._progress = progress
        self._game, self._setup, self._goal, self._triggers = game, setup, goal, triggers
        self._rules = ""
        self._transcript: deque[dict[str, Any]] = deque(maxlen=TURNS_SHOWN)
        self._undecided: dict[str, Any] = {}  # where the player last chose `insufficient`
        self._counts: Counter[str] = Counter()
        self._notes: dict[int, str] = {}
        self._turns = 0
        self._caption = Caption("")

    def play(self) -> Episode:
        most = self._setup.settings.attempts
        curve: list[float] = []  # the best score so far, by attempt
        before = ""
        while True:
            self._counts["attempts"] += 1
            self._caption = Caption(f"Attempt {len(curve) + 1} of {most}", before)
            last = yield from self._attempt(self._setup, may_ask=True)
            curve.append(max([last.score, *curve[-1:]]))
            if last.won or len(curve) == most:
                break
            before = f"Attempt {len(curve)} ended: {self._cause(last)}. The level has begun again."
            self._caption = Caption(self._caption.heading)
            if last.end == INSUFFICIENT or last.end in self._triggers.ends:
                yield from self._plan(last)
        curve += curve[-1:] * (most - len(curve))
        measures = {f"by attempt {number}": score for number, score in enumerate(curve, 1)}
        unseen = yield from self._try_unseen()
        if unseen:
            measures["unseen levels"] = fmean(outcome.score for outcome in unseen)
        return Outcome(
            fmean(curve),
            last.won,
            last.end if last.won else "out of attempts",
            [last, *unseen][-1].state,
            dict(self._counts),
            measures=measures,
            notes=self._notes,
        )

    def _attempt(self, setup: Setup[Any], may_ask: bool) -> Attempt:
        answers: Any = None
        played: Question | None = None
        with closing(self._game.play(setup)) as harness:
            while True:
                try:
                    turn = harness.send(answers)
                except StopIteration as end:
                    outcome: Outcome = end.value
                    if played and not outcome.won:
                        cause = self._triggers.ends.get(outcome.end, outcome.end)
                        self._transcribe(played, answers, f"{FAILED}: {cause}")
                    return outcome
                first, *others = map(self._neutral, turn.questions)
                if played:
                    self._transcribe(played, answers, _change(played.facts, first.facts))
                played = first
                asked = replace(first, options=first.options | {INSUFFICIENT: ASKING}) if may_ask else first
                answers = yield from self._ask(replace(turn, questions=[asked, *others]))
                if self._calls_for_a_plan(answers[first.role]):
                    self._undecided = {"state": first.facts, "options": list(first.options)}
                    return Outcome(self._progress(turn.state), False, INSUFFICIENT)
                answers = {**answers, first.role: self._real_action(answers[first.role], first)}

    def _neutral(self, question: Question) -> Question:
        """The same facts, under the learned rules, with no words on what an option does."""
        options = {name: o if isinstance(o, dict) else None for name, o in question.options.items()}
        return Question(question.role, self._rules, question.facts, options)

    def _calls_for_a_plan(self, answer: Answer) -> bool:
        shares = answer.probabilities
        if shares is None or answer.by == "fallback":  # a fallback's own probabilities are not kept
            return answer.choice == INSUFFICIENT
        doubt = shares.get(INSUFFICIENT, 0)
        rival = max(share for name, share in shares.items() if name != INSUFFICIENT)
        on_top = doubt > rival or (doubt == rival and answer.choice == INSUFFICIENT)
        return on_top and doubt >= self._triggers.insufficient

    def _real_action(self, answer: Answer, question: Question) -> Answer:
        shares = answer.probabilities
        if answer.choice != INSUFFICIENT or shares is None:
            return answer
        best = max(sorted(question.options), key=shares.__getitem__)
        self._counts["weak insufficient"] += 1
        self._notes[self._turns - 1] = (
            f"{INSUFFICIENT} at {shares[INSUFFICIENT]:.3g} is too weak to call the planner: {best} was played"
        )
        return replace(answer, choice=best)

    def _transcribe(self, question: Question, answers: Mapping[str, Answer], outcome: str) -> None:
        action, attempt = answers[question.role].choice, self._counts["attempts"]
        self._transcript.append(
            {"attempt": attempt, "state": question.facts, "action": action, "outcome": outcome}
        )

    def _plan(self, failure: Outcome) -> Generator[Turn, Mapping[str, Answer], None]:
        facts: dict[str, Any] = {"goal": self._goal, "turns": list(self._transcript)}
        if failure.end == INSUFFICIENT:
            facts["undecided"] = self._undecided
        if self._rules:
            facts[FAILED_RULES] = self._rules
        self._counts[f"plans after {failure.end}"] += 1
        self._notes[self._turns] = f"after attempt {self._counts['attempts']}: {self._cause(failure)}"
        answers = yield from self._ask(Turn(failure.state, [self._setup.question(PLANNER, facts, {})]))
        self._rules = answers[PLANNER].choice

    def _cause(self, failure: Outcome) -> str:
        if failure.end == INSUFFICIENT:
            return f"the player chose {INSUFFICIENT}"
        return self._triggers.ends.get(failure.end, failure.end)

    def _try_unseen(self) -> Generator[Turn, Mapping[str, Answer], list[Outcome]]:
        """Play new levels with the rules frozen and no planner. A game lists its most varied level last."""
        setup = self._setup
        outcomes: list[Outcome] = []
        for _ in range(setup.settings.unseen):
            level = self._game.conditions(setup.settings).levels[-1]
            seed = _UNSEEN_SEEDS + setup.rng(f"unseen/{len(outcomes)}").getrandbits(48)
            self._notes[self._turns] = f"an unseen {level} level begins, with the rules frozen"
            self._caption = Caption(f"Unseen level {len(outcomes) + 1} of {setup.settings.unseen}")
            unseen = dataclasses.replace(setup, level=level, seed=seed)
            outcomes.append((yield from self._attempt(unseen, may_ask=False)))
        return outcomes

    def _ask(self, turn: Turn) -> Generator[Turn, Mapping[str, Answer], Mapping[str, Answer]]:
        self._turns += 1
        return (yield replace(turn, caption=self._caption, notes=self._notes))


def _change(before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    changed = [name for name in after if after[name] != before.get(name)]
    return f"changed {', '.join(changed)}" if changed else NO_CHANGE
