"""An experiment: arms to play, comparisons between them, and a rule for when to stop.

A plain run, an audit, a deep audit and a study are each an `Experiment`. One says which arms to play next,
given the results so far, and the `Runner` does the rest. A new kind gives its arms and comparisons, and
says what its result is:

    class Duel(Experiment[Comparison]):
        def __init__(self, new: RunSpec, old: RunSpec) -> None:
            arms = {"new": Arm(new, 100), "old": Arm(old, 100)}
            super().__init__(arms, [Versus("new", ["old"])], StoppingRule([20, 50, 100], margin=0.05))

        def result(self, store): ...
        def headlines(self, result): ...

    with Runner(limits) as runner:
        result = runner.start(Duel(new, old))
"""

from collections.abc import Generator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct

from playproof.analysis.scores import stored_scores
from playproof.analysis.versus import Versus
from playproof.core.cancel import CancelToken
from playproof.core.errors import GameFault, Stop
from playproof.core.question import Question
from playproof.models.client.forecast import Forecast
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec
from playproof.storage.records import Headline, Run
from playproof.storage.store import Store

Result = TypeVar("Result")


class Arm(Struct, frozen=True):
    """One run of an experiment.

    Attributes:
        spec: What is played, and by whom.
        most_rounds: The most that it may be asked to play. A round is one seed on every level.
        versions: The version of each model that it is held to from the start, by the player's name.
        source: A stored run whose episodes it takes as they are, whatever has changed since.
        playable: False if it can have no episodes but those of its `source`.
        optional: Whether it is left out if the game fails for it. Otherwise that ends the command.
        stops_alone: Whether the other arms play on if its model fails. Otherwise that stops the command.
    """

    spec: RunSpec
    most_rounds: int
    versions: dict[str, str] = {}
    source: str | None = None
    playable: bool = True
    optional: bool = False
    stops_alone: bool = False


class StoppingRule(Struct):
    """The experiment stops at the first look at which no comparison is unclear.

    Attributes:
        looks: The numbers of rounds after which the comparisons are judged. The last ends it in any case.
        margin: Differences within this count as the same.
    """

    looks: list[int]
    margin: float = 0.0


class Play(Struct, frozen=True):
    """A step that brings each of these arms up to so many rounds.

    The arms that are `respecified` have played nothing, and have had their `Arm` replaced.
    Its outcome has the `Stop` of each arm that `stops_alone` and whose model has failed, by name. The
    `postponable` models get only a few seconds of an outage, after which that is a `Postponed`.
    """

    rounds: Mapping[str, int]
    respecified: Sequence[str] = ()
    postponable: Sequence[str] = ()


class Ask(Struct, frozen=True):
    """A step that puts questions to an arm's player outside any episode.

    `questions` each come after a label and a number, under which the call is stored. The step's outcome is
    each choice, with None for an unusable reply. It is None itself if the player has a memory or reads the
    game's state, since a question alone does not then decide its answer.
    """

    arm: str
    questions: Sequence[tuple[str, int, Question]]


class Unplanned(Struct, frozen=True):
    """The most that later steps may play or ask with `spec`, in arms that do not exist yet."""

    spec: RunSpec
    episodes: int
    questions: int
    to_others: Sequence[tuple[PlayerSpec, Question]] = ()  # the largest questions that other models may get
    counted: int = 0  # episodes that the estimate names, besides those of the first arm


Steps = Generator[Play | Ask, Any, None]


class Experiment(Generic[Result]):
    """By default all arms are played together, look by look. Subclasses store their records and results.

    Attributes:
        arms: By name. The first is the one that the user sees in lists, unless the arms are `independent`.
        independent: Whether each arm is a plain run, which other experiments may share. Otherwise the first
            run owns the rest.
        reuses: Whether stored episodes of the same game and players take the place of new ones.
        runs: Each arm's stored run, which the runner fills in.
        estimate: What the user was told that this command may use, which the runner fills in too.
        reused: The arms that had nothing left to play when the experiment was first stored.
        adopted: The arms whose runs were stored before it.
    """

    independent = False
    reuses = True

    def __init__(self, arms: dict[str, Arm], comparisons: Sequence[Versus], stopping: StoppingRule) -> None:
        self.arms, self.comparisons, self.stopping = arms, comparisons, stopping
        self.runs: dict[str, Run] = {}
        self.estimate = Forecast(0, 0, 0, 0.0)
        self.reused: set[str] = set()
        self.adopted: set[str] = set()

    @property
    def first_run(self) -> Run:
        return self.runs[next(iter(self.arms))]

    def steps(self, store: Store, cancel_token: CancelToken) -> Steps:
        """Say what to do next, one step at a time. A Stop that cuts a step short is raised at its `yield`.

        Args:
            store: Where the results so far are read.
            cancel_token: Long work between two steps checks it.
        """
        for rounds in self.stopping.looks:
            if rounds >= self.first_run.progress.rounds:
                yield Play(dict.fromkeys(self.arms, rounds))
                if self.is_settled(store):
                    return

    def is_settled(self, store: Store) -> bool:
        """Whether every comparison has a verdict on the episodes in the `store`."""
        names = {name for versus in self.comparisons for name in (versus.player, *versus.all_rivals)}
        scores = {name: stored_scores(store, self.runs[name]) for name in names}
        margin, most_rounds = self.stopping.margin, self.stopping.looks[-1]
        return all(each.decide(scores, margin, most_rounds).verdict != "unclear" for each in self.comparisons)

    def unplanned(self) -> Unplanned | None:
        """What the estimate must allow for, besides the arms."""
        return None

    def leave_out(self, name: str, fault: GameFault) -> None:
        """Go on without the optional arm `name`, for which the game has failed with this `fault`."""
        del self.arms[name], self.runs[name]

    def explained(self, stop: Stop) -> Stop:
        """The reason to give the user, when `stop` has ended play."""
        return stop

    def save(self, store: Store) -> None:
        """Write the experiment's own record to the `store`. It is called before and after each step."""

    def result(self, store: Store) -> Result:
        """Work the result out from the `store`."""
        raise NotImplementedError

    def headlines(self, result: Result) -> Mapping[str, Headline]:
        """What lists show of the `result`: for the first arm, or for each if they are `independent`."""
        raise NotImplementedError
