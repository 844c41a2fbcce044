"""The options for a file of results, and how its faults are reported."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from playproof.core.errors import BadInput, require_known
from playproof.spec.options import FileOptions, parse_options

ROLES = ("player", "score", "level", "seed")
NO_ITEMS = "none"  # as the item column, says that no row is a repeat
LARGEST = 1e100  # for scores and ranges, and its inverse for their spread: squares and sums stay finite


def file_options(given: Mapping[str, Any]) -> FileOptions:
    """The checked options, from a command's text or from Python values."""
    values = dict(given)
    if isinstance(players := values.get("players"), str):
        values["players"] = players.split(",")
    if values.get("range") is not None:
        values["range"] = _range(values["range"])
    options = parse_options(FileOptions, values)
    require_known("column role", options.column, (*ROLES, "item"))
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


def refuse(faults: Iterable[str], advice: str = "") -> None:
    """If there are `faults`, raise BadInput that names the first five, counts the rest and gives `advice`."""
    faults = iter(faults)
    if message := "; ".join(islice(faults, 5)):
        if rest := sum(1 for _ in faults):
            message += f"; and {rest:,} more"
        raise BadInput(f"{message}. {advice}" if advice else message)
