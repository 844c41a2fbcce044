"""What a user can say about a file of results."""

from collections.abc import Mapping
from typing import Any

from playproof.core.errors import BadInput, require_known
from playproof.spec.options import FileOptions, parse_options

ROLES = ("player", "score", "level", "seed")
ITEM, NO_ITEMS = "item", "none"  # a role that is searched for, unless it is given or declined
LARGEST = 1e100  # for scores and ranges, and its inverse for their spread: squares and sums stay finite


def file_options(given: Mapping[str, Any]) -> FileOptions:
    values = dict(given)
    if isinstance(players := values.get("players"), str):
        values["players"] = players.split(",")
    if values.get("range") is not None:
        values["range"] = _range(values["range"])
    options = parse_options(FileOptions, values)
    require_known("column role", options.column, (*ROLES, ITEM))
    return options


def _range(given: Any) -> tuple[float, float]:
    try:
        low, high = map(float, given.split(":") if isinstance(given, str) else given)
    except (TypeError, ValueError):
        low = high = 0.0
    if not low < high:
        raise BadInput(f"--range takes LOW:HIGH, such as 0:100, with LOW below HIGH, and not {given!r}")
    if max(-low, high) > LARGEST or high - low < 1 / LARGEST:
        raise BadInput(f"--range must lie within {LARGEST:g} of 0, and span at least {1 / LARGEST:g}")
    return low, high
