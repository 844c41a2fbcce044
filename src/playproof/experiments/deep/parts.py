"""What a deep audit finds, as data."""

from typing import Literal

from msgspec import Struct, field

from playproof.analysis.stats.calibration import Calibration
from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.scale import Scale
from playproof.analysis.stats.verdicts import Effect, Verdict
from playproof.core.game import Help


class Shares(Struct, frozen=True):
    """Steps up the ladder of help. From the floor, they add up to the player's score."""

    floor: float  # random, with no filters
    filters: float  # up to random among the offered options
    facts: float  # up to the best few lines of code
    player: float
    left: float | None  # from the player up to perfect, or to 1 on a scale of 0 to 1


class Ablation(Struct, frozen=True):
    """What changes when one fact group is dropped."""

    gives: Help
    filter: bool
    player: Effect
    rule: Effect
    tokens: float | None  # in each request, as a share
    confidence: float | None
    levels: dict[str, Effect]  # for the player


class Agreement(Struct, frozen=True):
    """How often a choice is one that the rule could have made."""

    decisions: int
    player: Estimate
    random: float
    rule: float  # with itself

    @property
    def like_the_rule(self) -> bool:
        return self.player.mean >= self.rule - 0.01


class Rollouts(Struct, frozen=True):
    """The player's move minus the rule's where they differ, with the rule playing on from both."""

    moments: int
    difference: Estimate
    verdict: Verdict


class Costly(Struct, frozen=True):
    """A decision that lost score, and the better choice."""

    episode: int
    turn: int
    role: str
    choice: str
    better: str
    regret: float
    command: str


class Regret(Struct, frozen=True):
    """The score that a decision throws away, even if the solver takes over after it."""

    decisions: int
    mean: float
    costly_share: Estimate
    costliest: list[Costly]


class Gate(Struct, frozen=True):
    """The result of one gate, beside its control."""

    gate: float
    handed_over: float
    score: float | None
    versus_no_gate: Effect
    control_handed_over: float | None  # the control hands decisions to the rule at random
    control_score: float | None
    versus_control: Effect | None
    fallback: str
    episodes: int  # that `score` is taken from: a gate stops once it is settled
    command: str  # plays those episodes again


class Steadiness(Struct, frozen=True):
    """The shares of questions that got the same answer as in play."""

    questions: int
    again: Estimate
    reordered: Estimate
    order_effect: Estimate  # again minus reordered
    first_option: Estimate  # the share on which it took the first in both orders
    by_chance: float
    costly_order_effect: Estimate | None = None  # with equally good options taken for one answer


class Failures(Struct, frozen=True):
    """The ends and the blame are of all the episodes that were not won."""

    not_won: int
    lost: int  # of those: in a user's game the ones with the worst score, as others may be draws
    ends: dict[str, int]
    harness: int | None
    player: int | None
    cost_per_point_usd: float | None  # a point is a hundredth of the scale, in one episode
    seconds_per_point: float | None
    by_the_game: bool = False  # the game gave the blame, from what the player was shown, and not the solver
    excused: list[
        int
    ] = []  # episodes that are blamed on the harness, and have one of the costliest decisions


Fault = Literal["copies_rule", "coin", "first_option", "order", "overconfident", "one_group", "few_levels"]


class Probed(Struct):
    """The parts that take time to work out, and so are stored."""

    episodes: int = 0  # that the next four were worked out from
    agreement: Agreement | None = None
    rollouts: Rollouts | None = None
    regret: Regret | None = None
    calibration: Calibration | None = None
    gates: list[float] = []
    gives_probabilities: bool = False
    steadiness: Steadiness | None = None
    erred: bool | None = None  # whether a decision was shown to be a mistake


class DeepRecord(Struct):
    """Stored with the audit."""

    rule: str  # the rung that stands for a few lines of code
    groups: dict[str, tuple[Help, bool]]  # that can be dropped: what each gives, and whether it is a filter
    arms: dict[str, str] = {}  # each further run, by name
    probed: Probed = field(default_factory=Probed)
    done: bool = False


class Deep(Struct, frozen=True, kw_only=True):
    """All that a deep audit found."""

    rule: str
    scale: Scale
    shares: Shares | None
    levels: dict[str, Effect]  # the player minus the baseline
    groups: dict[str, Ablation]
    agreement: Agreement | None
    rollouts: Rollouts | None
    regret: Regret | None
    calibration: Calibration | None
    gates: list[Gate]
    recommended_gate: float | None
    sampling: Effect | None  # minus the top choice
    steadiness: Steadiness | None
    failures: Failures | None  # None where no win is known
    imperfect: bool  # better play was shown to exist; without that no fault is named
    faults: dict[Fault, str] = {}  # each in a sentence
    sentences: dict[str, str] = {}  # by part: help, levels, groups, agreement, rollouts, regret, and so on
    unsettled: list[str] = []

    @property
    def shown_gate(self) -> Gate | None:
        """The gate whose command is printed: the recommended one, or else the one that scored most."""
        played = [gate for gate in self.gates if gate.score is not None]
        return max(played, key=lambda g: (g.gate == self.recommended_gate, g.score), default=None)
