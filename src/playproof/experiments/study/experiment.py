"""A study as an experiment: each arm is a plain run of a fixed length, which other studies may share."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from playproof.analysis.versus import Versus
from playproof.core.cancel import CancelToken
from playproof.execution.experiment import Arm, Experiment, Play, Steps, StoppingRule
from playproof.experiments.study.analysis import study_result
from playproof.experiments.study.design import Design, design_of
from playproof.experiments.study.result import StudyResult
from playproof.storage.records import Headline, Study
from playproof.storage.store import Store


class StudyExperiment(Experiment[StudyResult]):
    """Arms that turn out alike, as they do with `--player rule`, are played once, under the first's name."""

    independent = True

    def __init__(self, design: Design, arms: Mapping[str, Arm], name: str | None = None) -> None:
        """`arms` are those of the `design`, and `name` is the user's for the stored study."""
        self._design, self._name = design, name
        self._stored: Study | None = None
        self._first_alike = {
            own: next(other for other in arms if other == own or _are_alike(arms[other], arm))
            for own, arm in arms.items()
        }
        distinct = {own: arm for own, arm in arms.items() if self._first_alike[own] == own}
        comparisons = [Versus(pair.a, [pair.b]) for pair in design.comparisons]
        rounds = max((arm.most_rounds for arm in arms.values()), default=0)
        super().__init__(distinct, comparisons, StoppingRule([rounds]))

    @classmethod
    def stored(cls, store: Store, study: Study) -> "StudyExperiment":
        """The unfinished arms of a `study` in the `store`, claimed so that they can be resumed."""
        names = {ref: name for name, ref in reversed(study.arms.items())}
        unfinished = [run for run in store.arms(study) if run.progress.headline.status != "finished"]
        experiment = cls(design_of(study), {})
        experiment._stored = study
        for run in map(store.claim, unfinished):
            experiment.arms[names[run.ref]] = Arm(run.spec, run.progress.rounds)
            experiment.runs[names[run.ref]] = run
        return experiment

    def steps(self, store: Store, cancel_token: CancelToken) -> Steps:
        """Plain code is free, and goes first. Models play in turn, so that each can use earlier answers."""
        rounds = {name: arm.most_rounds for name, arm in self.arms.items()}
        with_models = [name for name, arm in self.arms.items() if arm.spec.models()]
        yield Play({name: rounds[name] for name in rounds if name not in with_models})
        for name in with_models:
            yield Play({name: rounds[name]})

    def save(self, store: Store) -> None:
        if self._stored:  # a study's record never changes
            return
        design = self._design
        for name, first in self._first_alike.items():
            design.arms[name] = replace(design.arms[name], reused=first in self.reused)
        design.made = [run.ref for name, run in self.runs.items() if name not in self.adopted]
        refs = {name: self.runs[first].ref for name, first in self._first_alike.items()}
        self._stored = store.create_study(refs, msgspec.json.encode(design), self._name)

    def result(self, store: Store) -> StudyResult:
        assert self._stored
        return study_result(store, self._stored, self.runs.values())

    def headlines(self, result: StudyResult) -> Mapping[str, Headline]:
        return {name: arm.result.headline() for name, arm in result.arms.items()}


def _are_alike(a: Arm, b: Arm) -> bool:
    """Whether one run can stand for both."""
    return a == b and a.spec.repeatable and not (a.spec.models() and a.spec.cache == "off")
