"""The templates of the report and the app in one environment, which escapes text and removes keys."""

import re
import shlex
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, urlencode

import msgspec
from jinja2 import ChoiceLoader, DictLoader, Environment, PackageLoader

from playproof.report.html import rendering
from playproof.web.ui.pictures import encoded

_SHOWS_A_TURN = re.compile(r"playproof show (\w+) --episode (\d+) --turn (\d+)")


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def shown(text: str) -> str:
    """The `text` with keys removed, for what reaches the page in JSON."""
    return str(_finalize()(text))


def url(*parts: object, **query: object) -> str:
    path = "/" + "/".join(quote(str(part), safe="") for part in parts)
    given = {name: value for name, value in query.items() if value not in (None, "", [])}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


@cache
def report_css() -> str:
    return "".join(_source(rendering.environment(), name) for name in ("charts.css", "parts.css"))


@cache
def _environment() -> Environment:
    report = rendering.environment()
    assert report.loader
    # The app's page.html takes the place of the report's, and its macros come after the report's own.
    made = report.overlay(loader=PackageLoader("playproof.web.ui"), finalize=_finalize())
    sections = _source(report, "sections.html") + _source(made, "sections.html")
    assert made.loader
    made.loader = ChoiceLoader([DictLoader({"sections.html": sections}), made.loader, report.loader])
    made.globals = {**report.globals, "url": url, "link_for": _link_for}
    made.filters = {**report.filters, "as_json": _as_json, "as_block": _as_block, "base64_png": encoded}
    made.filters["shell_word"] = shlex.quote
    made.auto_reload = False
    return made


@cache
def _finalize() -> Callable[[Any], Any]:
    """The report's slow text filter, cached. That is safe since all keys are read at the start."""
    each = rendering.environment().finalize
    assert each
    once = lru_cache(maxsize=1 << 13)(each)
    return lambda value: once(value) if type(value) is str and len(value) < 4000 else each(value)


def _source(environment: Environment, name: str) -> str:
    assert environment.loader
    return environment.loader.get_source(environment, name)[0]


def _link_for(command: str) -> str | None:
    found = _SHOWS_A_TURN.fullmatch(command)
    return found and url("replay", found[1], found[2], turn=found[3])


def _as_json(value: object) -> str:
    """The value as indented JSON, but with a list of numbers on one line."""
    text = msgspec.json.format(msgspec.json.encode(value), indent=2).decode()
    return re.sub(r"\[\n[-\d.,\s]+\]", lambda row: "[" + " ".join(row[0][1:-1].split()) + "]", text)


def _as_block(value: object) -> str | None:
    """The value as preformatted text, if it has several lines or is a grid."""
    if isinstance(value, str):
        return value if "\n" in value else None
    if not isinstance(value, list | tuple) or not value:
        return None
    if all(isinstance(row, str) for row in value):
        return "\n".join(value) if _are_rows_of_a_map(value) else None
    if all(isinstance(row, list | tuple) and all(map(_is_a_cell, row)) for row in value):
        cells = [[cell if isinstance(cell, str) else _as_json(cell) for cell in row] for row in value]
        width = max((len(cell) for row in cells for cell in row), default=0)
        return "\n".join(" ".join(cell.rjust(width) for cell in row) for row in cells)
    return None


def _are_rows_of_a_map(rows: Sequence[str]) -> bool:
    """Whether the texts line up as a picture, and are no list of names or sentences."""
    if len(rows) < 2 or any(re.search(r"[a-z]{2} [a-z]{2}", row) for row in rows):
        return False
    return len(set(map(len, rows))) == 1 or not any(re.fullmatch(r"[\w -]+", row) for row in rows)


def _is_a_cell(value: object) -> bool:
    return value is None or isinstance(value, int | float) or (isinstance(value, str) and len(value) <= 8)
