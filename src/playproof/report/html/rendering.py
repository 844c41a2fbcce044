"""The templates, set up so that text stays text and keys stay out."""

from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from playproof.analysis.stats.scale import figure
from playproof.core.keys import without_keys
from playproof.core.text import counted, plain
from playproof.report.commands import repeating
from playproof.report.details import (
    details_of,
    file_details,
    money,
    small_print,
    sources,
)
from playproof.report.html import charts, figures, findings, improvements, rankings, studies
from playproof.report.leaderboard import credited, leaderboard_details, matches_of, ranking_legend
from playproof.spec.command_line import setting
from playproof.spec.player import HUMAN


def render(template: str, **values: object) -> str:
    return environment().get_template(template).render(values)


@cache
def environment() -> Environment:
    made = Environment(
        loader=PackageLoader("playproof.report.html"),
        autoescape=True,
        auto_reload=False,  # the templates ship with the package, and do not change
        undefined=StrictUndefined,
        finalize=_shown,
        lstrip_blocks=True,
    )
    made.globals.update(
        figures=figures,
        findings=findings,
        improvements=improvements,
        rankings=rankings,
        studies=studies,
        repeating=repeating,
        details=details_of,
        models_of=sources,
        leaderboard_details=leaderboard_details,
        ranking_legend=ranking_legend,
        credited=credited,
        matches_of=matches_of,
        file_details=file_details,
        setting=setting,
        counted=counted,
        small_print=small_print,
        HUMAN=HUMAN,
    )
    made.filters.update(
        count="{:,}".format,
        score=lambda value: figure(value).replace("-", "\N{MINUS SIGN}"),
        signed=lambda value, scale: charts.Axis(form=f"+.{scale.places}f").text(value),
        money=money,
        redacted=without_keys,
        base64=lambda data: Markup(b64encode(data).decode()),
    )
    return made


def _shown(value: object) -> object:
    """A value without API keys or control characters. It runs before escaping, which would disguise a key."""
    if isinstance(value, Markup | int | float):
        return value
    text = without_keys(str(value)).encode(errors="replace").decode()
    return "\n".join(plain(line.expandtabs(4)) for line in text.split("\n"))
