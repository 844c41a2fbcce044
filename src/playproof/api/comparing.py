"""The function that compares two stored results, or two players in a file."""

import os
from pathlib import Path
from typing import Any

from playproof.analysis.compare import Comparison, Side
from playproof.analysis.results_file.comparison import compare_file
from playproof.analysis.results_file.options import file_options
from playproof.api.naming import RunLike, ref_of
from playproof.api.signatures import with_options
from playproof.core.errors import BadInput
from playproof.experiments.comparison import compare_stored
from playproof.spec.options import AuditOptions, parse_options
from playproof.storage.store import Store


@with_options
def compare(
    a: RunLike | os.PathLike[str], b: RunLike | None = None, margin: float | None = None, **options: Any
) -> Comparison:
    """Compare two stored results on the episodes that they share, or two players in a file of results.

    Args:
        a: The run or audit to judge: a result, its id, its name or "last". Or a .csv, .tsv or .jsonl
            file with the columns player and score, and perhaps level and seed.
        b: The run or audit to subtract from it. A file has none.

    Returns:
        The `difference`, with its interval, the `verdict`, and its `summary` in a sentence. `not_worse`
        says whether the interval rules out a loss larger than the margin.

    Example:
        before = playproof.run("dino", "random")
        after = playproof.run("dino", "rule")
        print(playproof.compare(after, before).summary)
    """
    first = os.fspath(a) if isinstance(a, os.PathLike) else ref_of(a)
    if b is None:
        return compare_file(Path(first), file_options({"margin": margin, **options}))
    if used := [name for name, value in options.items() if value not in (None, False)]:
        raise BadInput(f"--{min(used)} is for one file of results, and not for two stored runs")
    with Store() as store:
        sides = [_side(store, ref) for ref in (first, ref_of(b))]
        margin = parse_options(AuditOptions, {"margin": margin}).margin
        return compare_stored(store, sides[0], sides[1], margin)


def _side(store: Store, ref: str) -> Side:
    run = store.find_one_player(ref)
    return Side(run, ref if "/" in ref else run.called)  # an arm's name is STUDY/ARM
