"""A found rule as a Python file, which can replace the model."""

import os
from pathlib import Path

from playproof.analysis.run_result import RunResult
from playproof.api.files import replacing
from playproof.api.naming import RunLike
from playproof.api.reading import show
from playproof.core.errors import BadInput
from playproof.experiments.audit.result import AuditResult, best_found
from playproof.experiments.improve.result import ImproveResult
from playproof.experiments.leaderboard.result import LeaderboardResult

_HEADING = "# Written by playproof: "


def write_rule(run: RunLike, to: str | os.PathLike[str]) -> str:
    """Write the rule that a search found as a Python file, and return the name of its player.

    The file needs only the standard library. It plays as `python:FILE.py:rule`, with the same score.

    Args:
        run: An audit, which gives the better of `rule:auto` and `rule:fitted`, or a run of either.
        to: The file. One that holds anything but an earlier rule is not overwritten.

    Example:
        playproof.write_rule("last", "rule.py")
    """
    result, path = show(run), Path(to)
    if isinstance(result, ImproveResult) and result.versus_code:
        result = result.versus_code
    found = best_found(result.ladder) if isinstance(result, AuditResult | LeaderboardResult) else result
    if not (isinstance(found, RunResult) and found.rule_code):
        raise BadInput(f"{result.run} has no rule from a search: audit with --search-effort 1 to find one")
    if path.is_file() and not path.read_bytes().startswith(_HEADING.encode()):
        raise BadInput(f"{path} holds other code, and is not overwritten: choose another name")
    heading = f"{_HEADING}{found.player}, which was found by search with no model."
    with replacing(path) as draft:
        draft.write_text(f"{heading}\n\n{found.rule_code}", encoding="utf-8")
    return found.player
