"""A study's result."""

from typing import Annotated

from msgspec import Meta, Struct

from playproof.analysis.compare import Comparison
from playproof.analysis.run_result import RunResult, Status
from playproof.core.display import Displayed
from playproof.models.prices import total_cost
from playproof.storage.records import Headline


class Published(Struct, frozen=True, forbid_unknown_fields=True):
    """A figure from a write-up. It was not measured here."""

    by: str  # who played for it
    score: Annotated[float, Meta(ge=0, le=1)] | None = None  # on our scale
    note: str = ""  # any other figure, or what qualifies this one


class ArmResult(Struct, frozen=True, kw_only=True):
    """An arm's result, beside the published figures."""

    about: str
    group: str  # the heading that it stands under, if any
    reused: bool  # all of it was stored before this study began
    result: RunResult
    confidence: float | None  # the mean, over its models' answers
    measures: list[str]  # which of `result.measures` the study asks for
    published: list[Published]  # empty unless the game is the same

    @property
    def paid_now(self) -> float | None:
        return 0.0 if self.reused else self.result.all_cost_usd


class Contrast(Struct, frozen=True, kw_only=True):
    """One of a study's comparisons."""

    about: str
    measure: str | None  # what is compared, if not the score
    comparison: Comparison  # of two arms, by name, corrected for the number of comparisons


class StudyResult(Struct, Displayed, frozen=True, kw_only=True):
    """Each arm's result in `arms`, and the `comparisons` between them."""

    run: str
    name: str | None
    study: str  # the name of one that ships, or the file
    title: str
    about: str
    source: str  # where the published figures come from
    command: str  # the words after `playproof` that repeat it
    status: Status
    stopped: str | None  # why
    margin: float | None  # None is 5% of each game's range
    arms: dict[str, ArmResult]
    comparisons: list[Contrast]
    left_out: dict[str, str]  # arms that were not played, and why
    notes: list[str]
    calls: int  # these two count every arm, reused or not
    cost_usd: float | None

    @property
    def paid_now(self) -> float | None:
        """Arms that turned out alike share a run, which counts once."""
        return total_cost({arm.result.run: arm.paid_now for arm in self.arms.values()}.values())

    def headline(self) -> Headline:
        return Headline(self.status, sum(arm.result.finished for arm in self.arms.values()))
