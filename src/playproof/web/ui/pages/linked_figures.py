"""The report's charts, with each row a link to what it stands for."""

from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup
from msgspec.structs import replace

from playproof.analysis.run_result import RunResult
from playproof.experiments.audit.result import AuditResult
from playproof.report.html import figures
from playproof.report.html.charts import Rows
from playproof.web.ui.templating import shown, url


class LinkedFigures:
    """A stand-in for the module `figures` in the report's templates."""

    def __getattr__(self, name: str) -> Any:
        return getattr(figures, name)

    def ladder(self, audit: AuditResult) -> Rows:
        chart, own = figures.ladder(audit), url("runs", audit.run)
        pages = (url("runs", audit.ladder[row.label].run) for row in chart.rows)
        return _linked(chart, ("#episodes" if page == own else page for page in pages))

    def levels(self, results: Mapping[str, RunResult]) -> Rows:
        return _to_replays(figures.levels(results), *results.values())

    def audited_levels(self, audit: AuditResult) -> Rows:
        pair = (audit.ladder[audit.player], audit.ladder[audit.baseline])
        return _to_replays(figures.audited_levels(audit), *pair)


def _to_replays(chart: Rows, own: RunResult, *rivals: RunResult) -> Rows:
    def link(level: str) -> str:
        if not _has_played(own, level):
            return url("runs", own.run) + "#episodes"
        beside = {"with": next((rival.run for rival in rivals if _has_played(rival, level)), None)}
        return url("replay", own.run, level=level, **beside)

    return _linked(chart, map(link, own.levels))


def _has_played(result: RunResult, level: str) -> bool:
    return level in result.levels and result.levels[level].finished > 0


def _linked(chart: Rows, links: Iterable[str]) -> Rows:
    anchor = Markup('<a class="whole-row" href="{}">{}</a>')
    rows = zip(chart.rows, links, strict=True)
    return replace(chart, rows=[replace(row, label=anchor.format(to, shown(row.label))) for row, to in rows])
