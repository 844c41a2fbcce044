"""Trying candidates out during the search: on stored questions, and on episodes that they share."""

import logging
from collections.abc import Generator, Mapping, Sequence
from math import ceil
from typing import Any, TypeVar

from msgspec.structs import replace

from playproof.analysis.scores import stored_scores
from playproof.analysis.stats.intervals import Table
from playproof.analysis.stats.scale import usual_margin
from playproof.core.cancel import CancelToken
from playproof.core.question import Question
from playproof.core.text import counted
from playproof.execution.experiment import Arm, Ask, Experiment, Play
from playproof.experiments.deep.arms import forgiving
from playproof.experiments.deep.sample import DecisionSample
from playproof.experiments.improve.allowance import Allowance
from playproof.experiments.improve.handover import hands_over_more
from playproof.experiments.improve.lead import Lead, lead_of
from playproof.experiments.improve.record import PLANNER, SCREENING, SEARCH_START, SearchRecord
from playproof.spec.run import RunSpec
from playproof.storage.records import Run
from playproof.storage.spending import spending
from playproof.storage.store import Store

log = logging.getLogger(__name__)

T = TypeVar("T")
Stepping = Generator[Play | Ask, Any, T]

MOST_QUESTIONS = 4000


class Spent(Exception):
    """This part of the search has had all the episodes, questions or budget that it may."""


class Trials:
    """The search's steps, each within its limits.

    The same answers always lead to the same steps. So a search is resumed by going through it again, which
    finds every episode and reply in the store.

    Attributes:
        start: What is played with no change, on the search's levels and seeds.
        share: The share of the search's episodes and questions that may have been used so far.
    """

    def __init__(
        self,
        experiment: Experiment[Any],
        record: SearchRecord,
        store: Store,
        cancel_token: CancelToken,
        allowance: Allowance,
        test_episodes: int,
    ) -> None:
        """Arms are added to the `experiment`. The `allowance` must keep enough for `test_episodes`."""
        self._experiment, self.record, self._store = experiment, record, store
        self._cancel_token, self._allowance, self._test_episodes = cancel_token, allowance, test_episodes
        self.start, self.share = experiment.runs[SEARCH_START].spec, 1.0
        self._rounds: dict[str, int] = {}  # by arm, as far as this pass through the search has come
        self._episodes = self._questions = 0
        self._ready: set[str] = set()

    def rounds_for(self, episodes: int) -> int:
        return ceil(episodes / len(self.start.levels))

    def arm_of(self, spec: RunSpec) -> str:
        """The name of the arm that plays `spec`, which is added if it is new."""
        if spec == self.start:
            return self._add(SEARCH_START, spec)
        spec, arms = forgiving(spec, always=True), self._experiment.arms
        searching = [
            name for name in arms if name.startswith("search: ") and name not in (SCREENING, PLANNER)
        ]
        known = (name for name in searching if _plays(arms[name].spec) == _plays(spec))
        kind = "candidate" if spec.player == self.start.player else spec.player.name
        return self._add(next(known, f"search: {kind} {len(searching)}"), spec)

    def _add(self, name: str, spec: RunSpec) -> str:
        if name not in self._ready:
            runs = self._experiment.runs
            if name in runs and name != SEARCH_START:
                runs[name].spec = runs[name].spec.refreshed()
            self._experiment.arms[name] = Arm(spec, self.record.most_episodes, self.versions(spec))
            self._ready.add(name)
        return name

    def versions(self, spec: RunSpec) -> dict[str, str]:
        """The versions that the models of `spec` had for the start, to which every other arm is held."""
        met = self._store.find(self._experiment.runs[SEARCH_START].ref).progress.versions
        return {each.name: met[each.name] for each in spec.models() if each.name in met}

    def play(self, specs: Sequence[RunSpec], rounds: int) -> Stepping[None]:
        """Bring each of the `specs` up to so many `rounds`. Raises Spent if that is not allowed."""
        names, levels = [self.arm_of(spec) for spec in specs], len(self.start.levels)
        players = [spec.player == self.start.player or spec.models() for spec in specs]  # or a model opponent
        limited = [name for name, calls in zip(names, players, strict=True) if calls]
        more = sum(max(0, rounds - self._rounds.get(name, 0)) for name in limited) * levels
        if self._episodes and self._episodes + more > self.share * self.record.most_episodes:
            raise Spent
        if self._allowance.covers(self._calls(limited, rounds), self._test_episodes):
            yield Play(dict.fromkeys(names, rounds))
        else:  # episodes may be shorter than is allowed for, or come from the cache
            for so_far in range(1, rounds + 1):
                for name in names:
                    if self._episodes and name in limited:
                        self._require(self._calls([name], so_far))
                    yield Play({name: so_far})
                    self._rounds[name] = max(so_far, self._rounds.get(name, 0))
                    self._episodes = max(1, self._episodes)
        self._episodes += more
        for name in names:
            self._rounds[name] = max(rounds, self._rounds.get(name, 0))
            self._allowance.episode_calls = max(
                self._allowance.episode_calls, self.calls_an_episode(name) or 0
            )

    def _calls(self, names: Sequence[str], rounds: int) -> float:
        """The most that it may take to bring these arms up to so many `rounds`."""
        runs, wanted = self._experiment.runs, rounds * len(self.start.levels)
        missing = sum(wanted - sum(self._store.played(runs[n])[:wanted] if n in runs else ()) for n in names)
        return missing * self._allowance.episode_calls

    def _require(self, calls: float) -> None:
        if calls and not self._allowance.covers(calls, self._test_episodes):
            self.record.cut_short = True
            raise Spent

    def calls_an_episode(self, name: str) -> float | None:
        """The calls that an arm has made for each of its episodes, if it has played any itself."""
        run = self._experiment.runs.get(name)
        played = sum(self._store.played(run)) - run.progress.reused if run else 0
        return spending(self._store, run).calls / played if run and played else None

    def ask(self, questions: Sequence[tuple[str, int, Question]]) -> Stepping[list[str | None] | None]:
        """The player's choices, as for the step `Ask`. Raises Spent if they are not allowed."""
        if self._questions + len(questions) > self.share * MOST_QUESTIONS:
            raise Spent
        self._require(max(0, self._questions + len(questions) - max(self._questions, self.record.asked)))
        self._add(
            SCREENING, forgiving(replace(self.start, gate=None, fallback=None, sample=False), always=True)
        )
        choices: list[str | None] | None = yield Ask(SCREENING, questions)
        self._questions += len(questions)
        log.info(
            "Screening: %s tried, with %s.",
            counted(self.record.tried, "change"),
            counted(self._questions, "question"),
        )
        self.record.asked = max(self.record.asked, self._questions)
        return choices

    def ask_planner(self, number: int, question: Question) -> Stepping[str | None]:
        """The planner's reply to its `question` with this `number`, if the budget covers one."""
        spec = self._experiment.runs[PLANNER].spec
        if not self._allowance.covers_planner(spec.player, question, self._test_episodes):
            self.record.planner_skipped = True
            return None
        self._add(PLANNER, spec)
        replies = yield Ask(PLANNER, [("rewrite", number, question)])
        return replies[0] if replies else None

    def played(self, spec: RunSpec) -> int:
        """The rounds that `spec` has played."""
        return self._rounds.get(self.arm_of(spec), 0)

    def _run(self, spec: RunSpec, rounds: int | None = None) -> Run:
        """The run of `spec`, without the rounds that an earlier command played at a later step."""
        run = self._experiment.runs[self.arm_of(spec)]
        return replace(run, progress=replace(run.progress, rounds=rounds or self.played(spec)))

    def sample(self, spec: RunSpec) -> DecisionSample:
        """The decisions that `spec` has made."""
        return DecisionSample(self._store, self._run(spec), self._cancel_token)

    def scores(self, spec: RunSpec, rounds: int | None = None) -> Table:
        """The score of each episode of `spec`, or of those in its first `rounds`. NaN is unfinished."""
        return stored_scores(self._store, self._run(spec, rounds)).table(parts=False).ravel()

    def lead(self, spec: RunSpec, rival: RunSpec, rounds: int) -> Lead:
        """`spec` minus `rival` in their first `rounds`, where an unfinished episode scores the worst seen."""
        return lead_of(self.scores(spec, rounds), self.scores(rival, rounds))

    def is_perfect(self, spec: RunSpec) -> bool:
        """Whether every episode of `spec` has had the game's best score."""
        return spec.scores is not None and bool((self.scores(spec) >= spec.scores[1]).all())

    def margin(self, spec: RunSpec) -> float:
        """The usual margin, within which a lead over `spec` does not matter."""
        return usual_margin(spec.scores, [self.scores(spec), self.scores(self.start)] if spec.origin else [])

    def leans_on_code(self, spec: RunSpec, rival: RunSpec) -> bool:
        """Whether `spec` fails more than `rival`, or leaves more to the fallback, under the same gate."""
        runs = self._run(spec), self._run(rival)
        return spec.gate == rival.gate and hands_over_more(self._store, *runs, or_fails=True)


def _plays(spec: RunSpec) -> Mapping[str, object]:
    """All that tells the search's arms apart."""
    fields = ("prompt", "drop", "settings", "gate")
    players = {"player": spec.player.name, "fallback": spec.fallback and spec.fallback.name}
    return {field: getattr(spec, field) for field in fields} | players
