"""The charts that templates/charts.html draws. They know nothing of runs or audits."""

import re
from collections.abc import Iterable
from math import ceil, floor, log10
from typing import Literal

from msgspec import Struct

from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.scale import Scale
from playproof.core.text import dollars

# The styles of marks. Each has a shape of its own as well as a colour.
Look = Literal["main", "rival", "third", "plain"]
_LABEL_WIDTH, _LABEL_HEIGHT = 30, 5  # in percent of a plot


class Axis(Struct, frozen=True):
    low: float = 0.0
    high: float = 1.0
    form: str = ".2f"
    steps: int = 4

    def at(self, value: float) -> float:
        """A value's position along the axis, in percent."""
        return round(100 * min(1, max(0, (value - self.low) / (self.high - self.low))), 2)

    def text(self, value: float) -> str:
        said = format(value, self.form)
        return said.lstrip("+-") if not said.strip("+-0.%") else said.replace("-", "\N{MINUS SIGN}")

    def ticks(self) -> list[tuple[float, str]]:
        values = (self.low + (self.high - self.low) * step / self.steps for step in range(self.steps + 1))
        return [(self.at(v), re.sub(r"\.0+$", "", self.text(v))) for v in values]


class LogCosts(Axis, frozen=True):
    """Dollars on a logarithmic axis. `low` and `high` are powers of ten, and the low end stands for free."""

    def at(self, value: float) -> float:
        return super().at(log10(value)) if value else 0

    def text(self, value: float) -> str:
        return dollars(value) if value else "free"

    def ticks(self) -> list[tuple[float, str]]:
        powers = range(int(self.low) + 1, int(self.high) + 1)
        return [(0, "free"), *((self.at(10.0**n), f"${10.0**n:,.{max(0, -n)}f}") for n in powers)]


SCORES, SHARES, CHANGES = Axis(), Axis(form=".0%"), Axis(-1, 1, "+.2f")


def around_zero(estimates: Iterable[Estimate | None]) -> Axis:
    reach = _round_up(max((max(-each.low, each.high) for each in estimates if each), default=1) or 1)
    return Axis(-reach, reach, f"+.{max(2, 1 - floor(log10(reach)))}f")


def along(scale: Scale, rows: Iterable["Row"]) -> Axis:
    """An axis for the scores in `rows`: their stated range, or else round numbers that take them all in."""
    form = f".{scale.places}f"
    if scale.stated:
        return Axis(scale.low, scale.high, form)
    ends = [scale.origin, scale.origin + scale.width]
    for mark in (mark for row in rows for mark in row.marks):
        ends += mark.interval or ()
        ends += [] if mark.start is None else [mark.start, mark.start + mark.value]
    step = _round_up((max(ends) - min(ends)) / 4)
    first, last = floor(min(ends) / step), ceil(max(ends) / step)
    return Axis(first * step, last * step, form, last - first)


def _round_up(size: float) -> float:
    unit = 10.0 ** floor(log10(size))
    return next(times * unit for times in (1, 2, 5, 10) if size <= times * unit * (1 + 1e-9))


class Mark(Struct, frozen=True):
    value: float
    interval: tuple[float, float] | None = None
    look: Look = "main"
    start: float | None = None  # makes it a bar from here
    note: str = ""


def marks(value: Estimate | float | None, look: Look = "main", note: str = "") -> list[Mark]:
    """One mark, or none for a figure that is not known."""
    if isinstance(value, Estimate):
        return [Mark(value.mean, (value.low, value.high), look, note=note)]
    return [] if value is None else [Mark(value, look=look, note=note)]


class Row(Struct, frozen=True):
    label: str
    marks: list[Mark]
    note: str = ""
    strong: bool = False
    unplayed: list[Look] = []  # marks that are missing, which is said even beside others


class Rows(Struct, frozen=True):
    """Named figures along one axis."""

    title: str
    rows: list[Row]
    axis: Axis = SCORES
    legend: dict[Look, str] = {}
    filled: bool = False  # a faint bar leads up to each mark


class Point(Struct, frozen=True):
    x: float
    y: float
    interval: tuple[float, float] | None = None
    note: str = ""
    size: float = 1.0
    label: str = ""  # written beside it


class Series(Struct, frozen=True):
    name: str
    look: Look
    points: list[Point]


class Plot(Struct, frozen=True):
    title: str
    x_name: str
    x: Axis
    y: Axis
    series: list[Series]
    diagonal: str = ""  # what the line y = x means, if it is drawn
    joined: bool = True  # by lines and bands; otherwise each point stands alone, with its interval as a bar

    def labels(self) -> list[tuple[float, float, str]]:
        """Each label with its position in percent, moved down where it would cover a neighbour's."""
        points = (point for series in self.series for point in series.points if point.label)
        placed: list[tuple[float, float, str]] = []
        for point in sorted(points, key=lambda point: -point.y):
            x, y = self.x.at(point.x), self.y.at(point.y)
            y = min([y, *(above - _LABEL_HEIGHT for at, above, _ in placed if abs(at - x) < _LABEL_WIDTH)])
            placed.append((x, y, point.label))
        return placed
