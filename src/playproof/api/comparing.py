"""Comparing two stored results, or two players in a file."""

import os
from pathlib import Path
from typing import Any, overload

from playproof.analysis.compare import Comparison, compare_stored
from playproof.analysis.results_file.comparison import FileComparison, compare_file
from playproof.analysis.results_file.options import file_options
from playproof.api.naming import RunLike, ref_of
from playproof.core.errors import BadInput
from playproof.spec.options import AuditOptions, parse_options
from playproof.storage.store import Store


@overload
def compare(a: str | os.PathLike[str], *, margin: float | None = None, **options: Any) -> FileComparison: ...
@overload
def compare(a: RunLike, b: RunLike, margin: float | None = None) -> Comparison: ...
def compare(
    a: RunLike | os.PathLike[str], b: RunLike | None = None, margin: float | None = None, **options: Any
) -> Comparison:
    """a minus b, on the episodes that the two stored results share. Or the two players in one file."""
    first = os.fspath(a) if isinstance(a, os.PathLike) else ref_of(a)
    if b is None:
        return compare_file(Path(first), file_options({"margin": margin, **options}))
    if options:
        raise BadInput(f"--{min(options)} is for one file of results, and not for two stored runs")
    with Store() as store:
        for ref in (first, ref_of(b)):
            store.find(ref).spec.require_sound()
        return compare_stored(store, first, ref_of(b), parse_options(AuditOptions, {"margin": margin}).margin)
