"""An improvement as an experiment: the search, and then an audit of its winner beside the start."""

import logging
import secrets
from collections.abc import Mapping
from math import ceil

from msgspec.structs import asdict, replace

from playproof.analysis.scores import stored_scores
from playproof.analysis.versus import Versus
from playproof.core.cancel import CancelToken
from playproof.core.errors import BadInput
from playproof.execution.experiment import Arm, Play, Steps, Unplanned
from playproof.execution.runner import Runner
from playproof.experiments.audit.experiment import LadderExperiment
from playproof.experiments.audit.ladder import plan_ladder, played_by
from playproof.experiments.audit.result import rungs_of
from playproof.experiments.deep.arms import forgiving
from playproof.experiments.improve import planner
from playproof.experiments.improve.allowance import Allowance
from playproof.experiments.improve.candidate import Candidate
from playproof.experiments.improve.record import (
    EDITED,
    EDITS,
    PLANNER,
    SEARCH_START,
    START,
    UNGATED,
    WRITTEN,
    Edit,
    Improvement,
    SearchRecord,
    instructions_file,
)
from playproof.experiments.improve.result import ImproveResult, improve_result
from playproof.experiments.improve.search import Search
from playproof.experiments.improve.trials import MOST_QUESTIONS, Trials
from playproof.experiments.improve.trimming import tokens
from playproof.models.client.budget import OutOfBudget
from playproof.spec.options import ImproveOptions
from playproof.spec.player import PlayerSpec, identify
from playproof.spec.run import RunSpec
from playproof.storage.records import Headline, Run
from playproof.storage.store import Store

log = logging.getLogger(__name__)

_ENOUGH_LEVELS = 6  # to keep half of them for the test
_TEST_SEEDS = range(2**20, 2**29)  # below the rule search's, and within 32 bits
_LEAST_SEARCH_EPISODES = 120
_BUDGET = "(--max-calls, --max-cost)"
_LEAST_TEST_EPISODES, _SOUND_TEST_EPISODES = 10, 40
_HEADROOM = 1.2  # on the calls that an episode of the test is expected to make


def search_and_test(spec: RunSpec) -> tuple[RunSpec, RunSpec]:
    """`spec` for the search and for the test, which share no seed, and no level where there are enough."""
    same_on_every_seed = spec.load_game().conditions.unseeded or (
        spec.program and spec.program.same_on_every_seed
    )
    searched = tested = spec.levels
    if len(spec.levels) >= (2 if same_on_every_seed else _ENOUGH_LEVELS):
        searched, tested = spec.levels[::2], spec.levels[1::2]
    # Drawn afresh, so that no earlier command can have chosen a prompt by them.
    while abs((seed := secrets.choice(_TEST_SEEDS)) - spec.seed) < _TEST_SEEDS.start // 2:
        pass
    return replace(spec, levels=searched), replace(spec, levels=tested, seed=seed)


def planner_named(name: str | None) -> PlayerSpec | None:
    """The player called `name`, checked for being able to rewrite a prompt."""
    if name is None:
        return None
    found = identify(name, None)
    if not (found.config and found.config.writes):
        raise BadInput(f"{name} cannot write a prompt: use a chat model, a command or a Python function")
    return found


class ImproveExperiment(LadderExperiment[ImproveResult]):
    """The first run is the winner's, on the test's seeds. Until there is a winner it has no episodes."""

    audit: Improvement

    def __init__(
        self,
        runner: Runner,
        record: Improvement,
        rungs: Mapping[str, RunSpec],
        others: Mapping[str, RunSpec],
        stored: Mapping[str, Run] | None = None,
    ) -> None:
        """The test has these `rungs`, and the search has the `others` so far. `stored` are their runs."""
        super().__init__(record, rungs, stored)
        self._search = record.search
        for name, spec in others.items():
            self.arms[name] = Arm(spec, 0, playable=name in (SEARCH_START, PLANNER))
        self._models, self._forecaster = runner.models, runner.forecaster
        self._is_watched = runner.progress is not None
        if self._search.stage == "search":
            self.stopping.looks = [0]

    @classmethod
    def planned(
        cls,
        runner: Runner,
        search: RunSpec,
        test: RunSpec,
        writer: PlayerSpec | None,
        options: ImproveOptions,
    ) -> "ImproveExperiment":
        """A new improvement that starts as `search` and is tested as `test`, with `writer` as its planner."""
        audit, rungs = plan_ladder(runner, test, options)
        named = {*search.levels, *test.levels}
        test_episodes = audit.most_rounds * len(test.levels)
        record = SearchRecord(
            levels=[level for level in test.load_game().conditions.levels if level in named],
            most_episodes=max(_LEAST_SEARCH_EPISODES, 2 * test_episodes, 16 * len(search.levels)),
            test_rounds=audit.most_rounds,
            planner=writer,
            keep=options.keep,
        )
        others = {SEARCH_START: search}
        if writer:
            others[PLANNER] = replace(
                search, player=writer, others={}, gate=None, fallback=None, sample=False
            )
        return cls(runner, Improvement(**asdict(audit), search=record), rungs | {START: test}, others)

    @classmethod
    def stored(cls, runner: Runner, run: Run, record: Improvement) -> "ImproveExperiment":
        """The improvement with this `run` and `record`, to be resumed."""
        rungs = rungs_of(runner.store, run)
        others = {name: runner.store.find(ref) for name, ref in record.search.arms.items()}
        if PLANNER in others and record.search.stage == "search":  # so that its price is announced
            runner.models.prepare(others[PLANNER].spec.refreshed().player)
        rung_specs, specs = ({name: each.spec for name, each in runs.items()} for runs in (rungs, others))
        return cls(runner, record, rung_specs, specs, rungs | others)

    def unplanned(self) -> Unplanned | None:
        if self._search.stage != "search":
            return None
        spec, test_episodes = (
            self.arms[SEARCH_START].spec,
            self.audit.most_rounds * len(self.arms[START].spec.levels),
        )
        episodes = self._search.most_episodes + len((EDITED, UNGATED)) * test_episodes
        rewrites = [(self._search.planner, planner.largest_request())] if self._search.planner else []
        return Unplanned(
            spec, episodes, MOST_QUESTIONS, rewrites * planner.MOST_REWRITES, episodes + test_episodes
        )

    def steps(self, store: Store, cancel_token: CancelToken) -> Steps:
        if self._search.stage == "search":
            if self._is_watched and self.estimate.calls and not self._models.announces():
                log.warning("%s", self.estimate)
            yield from self._find_winner(store, cancel_token)
        self._search.stage = "test"
        spec = self.first_run.spec
        log.info("Testing it on seeds that the search never saw, from %s.", spec.seed)
        together = [name for name in self.rungs if name not in (EDITED, UNGATED)]
        for rounds in self.audit.looks:
            if rounds >= self.first_run.progress.rounds:
                yield Play({name: rounds for name in together if name in self.arms})
                if self._has_verdict(store):
                    break
        yield Play({name: rounds for name in (EDITED, UNGATED) if name in self.rungs})
        self._search.stage = "done"

    def _has_verdict(self, store: Store) -> bool:
        """Whether the gain is settled. Only a free player plays on until its place beside code is too."""
        player, models = self.audit.player, self.first_run.spec.models()
        standing_settled = self.is_settled(store)
        if START not in self.rungs:
            return standing_settled
        scores = {name: stored_scores(store, self.runs[name]) for name in (player, START)}
        gain = Versus(player, [START]).decide(scores, self.audit.margin, self.audit.most_rounds)
        is_free = all(model.config and model.config.protocol == "embedding" for model in models)
        return gain.verdict != "unclear" and (standing_settled or not is_free)

    def _find_winner(self, store: Store, cancel_token: CancelToken) -> Steps:
        record, test_episodes = self._search, 2 * self.audit.most_rounds * len(self.first_run.spec.levels)
        record.cut_short = record.planner_skipped = False
        start = self.runs[SEARCH_START].spec
        allowance = Allowance(
            self._models, start, self.estimate.calls, self._forecaster.one_episode(start).calls
        )
        trials = Trials(self, record, store, cancel_token, allowance, test_episodes)
        winner = yield from Search(trials).steps()
        if (record.cut_short or record.planner_skipped) and not winner.changes and allowance.set_by_user:
            raise OutOfBudget(f"the search found no change with its share of the budget {_BUDGET}")
        rivals = self._fit_test(trials, allowance, winner)
        record.edits = [Edit(change.origin, str(change)) for change in winner.changes]
        record.diff, record.winner = winner.diff(), trials.arm_of(winner.spec)
        record.tokens = _tokens(trials, winner)
        file = instructions_file(self.first_run)
        file.parent.mkdir(exist_ok=True)
        file.write_text(winner.spec.prompt, encoding="utf-8")

        test = self.runs[START].spec
        candidates = {self.audit.player: winner} | rivals
        specs = {name: _for_test(each.spec, test) for name, each in candidates.items()}
        for name in list(self.audit.only_for_better) if winner.changes else ():
            # Word matching may do best with the winner's question, or with the start's.
            again = f"{name}, changed"
            specs[again] = played_by(name, specs[self.audit.player], winner.configured)
            self.audit.only_for_better.append(again)
        for name, spec in (specs | {START: test}).items():
            self.arms[name] = Arm(spec, self.audit.most_rounds, trials.versions(spec))
        self.rungs += [name for name in specs if name not in self.rungs]
        if not winner.changes:
            self.rungs.remove(START)
        record.stage, self.stopping.looks = "test", self.audit.looks
        yield Play(dict.fromkeys(specs, 0), respecified=[self.audit.player, START])

    def _fit_test(self, trials: Trials, allowance: Allowance, winner: Candidate) -> dict[str, Candidate]:
        """Shorten the test to what the budget covers. Gives the rungs that show where a gain comes from."""
        changes, levels = winner.changes, len(self.first_run.spec.levels)
        gaining, rivals = {change.origin for change in changes} - {"trim"}, {}
        if gaining.intersection(EDITS) and gaining.intersection(WRITTEN):
            rivals[EDITED] = winner.edits_alone()
        if "gate" in gaining and len(gaining) > 1:
            rivals[UNGATED] = winner.having(change for change in changes if not change.gate)

        def calls(spec: RunSpec) -> float:
            seen = trials.calls_an_episode(trials.arm_of(spec))
            return _HEADROOM * levels * (allowance.episode_calls if seen is None else seen)

        left, own = allowance.calls_left(), calls(winner.spec)
        # Simple code makes calls too, if a model has another role or seat.
        code = (self.arms[name].spec for name in self.rungs if name not in (self.audit.player, START))
        a_round = _HEADROOM * levels * sum(self._forecaster.one_episode(spec).calls for spec in code)
        a_round += own + (calls(trials.start) if changes else 0)
        if (a_round + len(rivals) * own) * ceil(_SOUND_TEST_EPISODES / levels) > left:
            rivals = {}
        if (a_round := a_round + len(rivals) * own) * self.audit.most_rounds > left:
            least = min(self.audit.most_rounds, ceil(_LEAST_TEST_EPISODES / levels))
            if least * a_round > left and allowance.set_by_user:
                raise OutOfBudget(f"what is left of the budget {_BUDGET} is too little to test the winner")
            self.audit.most_rounds = max(least, int(left / a_round))
        return rivals

    def save(self, store: Store) -> None:
        self._search.arms = {name: run.ref for name, run in self.runs.items() if name not in self.rungs}
        super().save(store)

    def result(self, store: Store) -> ImproveResult:
        return improve_result(store, self.first_run, self.audit)

    def headlines(self, result: ImproveResult) -> Mapping[str, Headline]:
        return {self.audit.player: result.headline()}


def _for_test(spec: RunSpec, test: RunSpec) -> RunSpec:
    """The `test` with the changes of a candidate's `spec`. All else, such as an opponent, stays the same."""
    changed = ("prompt", "prompt_file", "drop", "settings", "gate", "fallback", "help")
    moved = replace(
        test, search=test.search or spec.search, **{name: getattr(spec, name) for name in changed}
    )
    return forgiving(moved) if spec.drop != test.drop else moved


def _tokens(trials: Trials, winner: Candidate) -> tuple[int, int]:
    """The tokens of a decision at the start and now, for the same decisions unless the wording changed."""
    start = winner.having([])
    before = [moment.question for moment in trials.sample(start.spec).moments[:200]]
    after = [winner.asks(question, start) for question in before]
    if winner.spec.settings != start.spec.settings:
        after = [moment.question for moment in trials.sample(winner.spec).moments[:200]]
    return round(tokens(before)), round(tokens(after))
