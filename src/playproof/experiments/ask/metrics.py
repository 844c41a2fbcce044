"""Accuracy, calibration and order sensitivity, in fixed memory. A line is the unit of each interval."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct
from msgspec.structs import asdict

from playproof.analysis.stats.calibration import Calibration, RunningCalibration, rated
from playproof.analysis.stats.intervals import Clusters, Estimate
from playproof.core.question import Answer, Question
from playproof.experiments.ask.lines import Item

_Choice = tuple[Question, str | None]
_Graded = tuple[Question, list[str], Answer]  # with the right options
_MOST_OPTIONS = 10_000  # right options that are counted at once, to find the best constant answer
MOST_IDS = 1000  # question ids that get an accuracy of their own: the first to come


class Tally(Struct, frozen=True):
    """How many answers were right, beside what guessing and the best constant answer would get."""

    questions: int  # that were answered, and whose right options were given
    right: int
    share: Estimate
    by_chance: float
    by_habit: float


class Accuracy(Tally, frozen=True):
    habit: dict[str, str]  # the best constant answer, by question id
    by_id: dict[str, Tally]


class Order(Struct, frozen=True):
    questions: int
    changed: Estimate  # the share of answers that changed when another option came first
    first_option: Estimate  # the share on which it took the first in both orders


class _RunningTally:
    def __init__(self) -> None:
        self._right = Clusters()
        self._by_chance = 0.0

    def add(self, line: Sequence[_Graded]) -> None:
        self._right.add([answer.choice in right for _, right, answer in line])
        for question, right, _ in line:
            self._by_chance += fmean(action in right for action in question.actions)

    def tally(self, by_habit: int) -> Tally:
        known, share = self._right.values, self._right.estimate()
        assert share
        return Tally(known, round(self._right.total), share, self._by_chance / known, by_habit / known)


class Metrics:
    def __init__(self) -> None:
        self._changed, self._first = Clusters(), Clusters()
        self._all = _RunningTally()
        self._by_id: defaultdict[str, _RunningTally] = defaultdict(_RunningTally)
        self._by_habit: Counter[tuple[str, str]] = Counter()  # by question id and option
        self.several_right = False
        self._calibration = RunningCalibration()

    def add(self, line: Sequence[tuple[Item, Answer]]) -> None:
        known = [
            (item.question, item.right, answer)
            for item, answer in line
            if item.right and len(item.question.options) > 1
        ]
        self._all.add(known)
        self._calibration.add(
            [rated(a.probabilities, a.choice, right) for _, right, a in known if a.probabilities]
        )
        for question, right, answer in known:
            if question.role in self._by_id or len(self._by_id) < MOST_IDS:
                self._by_id[question.role].add([(question, right, answer)])
            self._by_habit.update((question.role, option) for option in right)
            self.several_right |= len(right) > 1
        if len(self._by_habit) > _MOST_OPTIONS:
            self._by_habit = Counter(dict(self._by_habit.most_common(_MOST_OPTIONS // 2)))

    def add_orders(self, line: Sequence[tuple[_Choice, _Choice]]) -> None:
        """Add a line's questions with their answers, each as it came and reordered."""
        self._changed.add([first != second for (_, first), (_, second) in line])
        self._first.add([all(choice == next(iter(q.options)) for q, choice in both) for both in line])

    def accuracy(self) -> Accuracy | None:
        if not self._by_id:
            return None
        habit: dict[str, str] = {}
        for (role, option), _ in self._by_habit.most_common():
            habit.setdefault(role, option)
        times = {role: self._by_habit[role, option] for role, option in habit.items()}
        by_id = {role: running.tally(times.get(role, 0)) for role, running in self._by_id.items()}
        return Accuracy(**asdict(self._all.tally(sum(times.values()))), habit=habit, by_id=by_id)

    def calibration(self) -> Calibration | None:
        return self._calibration.result()

    def order(self) -> Order | None:
        changed, first = self._changed.estimate(), self._first.estimate()
        return Order(self._changed.values, changed, first) if changed and first else None
