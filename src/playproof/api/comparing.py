"""The function that compares stored results, or the players in files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from playproof.analysis.compare import Comparison, Side
from playproof.analysis.compare_several import RankedComparison
from playproof.analysis.results_file.comparison import compare_files
from playproof.analysis.results_file.options import file_options
from playproof.analysis.results_file.paths import SUFFIXES
from playproof.api.naming import RunLike, ref_of
from playproof.api.signatures import with_options
from playproof.core.errors import BadInput
from playproof.experiments.comparison import compare_stored
from playproof.spec.options import AuditOptions, parse_options
from playproof.storage.store import Store

Compared = RunLike | os.PathLike[str]


@with_options
def compare(
    a: Compared | Sequence[Compared],
    b: Compared | None = None,
    *more: Compared,
    margin: float | None = None,
    **options: Any,
) -> Comparison | RankedComparison:
    """Compare stored results on the episodes that they share, or the players in your own files.

    Args:
        a: The run or audit to judge: a result, its id, its name or "last". Or a file of results: a table
            with the columns player and score, one player's scores, or a log of Inspect AI,
            lm-evaluation-harness or Stable-Baselines3. Or a list of all that are compared.
        b: The run, audit or file to subtract from it. A file that holds several players needs none.
        more: Further runs or files.

    Returns:
        The `difference`, with its interval, the `verdict`, its `summary` in a sentence, and the `ranking`.
        `not_worse` says whether the interval rules out a loss larger than the margin. With three players
        or more, these are of the first against the best of the others, and `summary` says which to `pick`.

    Example:
        before = playproof.run("dino", "random")
        after = playproof.run("dino", "rule")
        print(playproof.compare(after, before).summary)
    """
    given: list[Any] = list(a) if isinstance(a, list | tuple) else [a]
    given += [each for each in (b, *more) if each is not None]
    if len(given) > 1 and isinstance(given[-1], int | float):  # compare(a, b, margin)
        margin = given.pop()
    names = [os.fspath(each) if isinstance(each, os.PathLike) else ref_of(each) for each in given]
    if len(names) > 1 and not any(isinstance(each, os.PathLike) for each in given):
        with Store() as store:
            if sides := _stored(store, names):
                if used := [name for name, value in options.items() if value not in (None, False)]:
                    raise BadInput(f"--{min(used)} is for files of results, and not for stored runs")
                return compare_stored(store, sides, parse_options(AuditOptions, {"margin": margin}).margin)
    return compare_files(list(map(Path, names)), file_options({"margin": margin, **options}))


def _stored(store: Store, names: Sequence[str]) -> list[Side]:
    """The stored results with these names, or nothing if the names are those of files."""
    sides, files = [], []
    for name in names:
        try:
            sides.append(_side(store, name))
        except BadInput:
            if not isinstance(name, str) or not (name.lower().endswith(SUFFIXES) or os.path.exists(name)):  # noqa: PTH110
                raise
            files.append(name)
    if sides and files:
        raise BadInput(
            f"{sides[0].label} is a stored run, and {files[0]} is a file: compare runs with runs, or files "
            "with files. `export RUN --table episodes --to FILE.csv` writes a run as a file"
        )
    return sides


def _side(store: Store, ref: str) -> Side:
    run = store.find_one_player(ref)
    return Side(run, ref if "/" in ref else run.called)  # an arm's name is STUDY/ARM
