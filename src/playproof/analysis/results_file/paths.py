"""The files that the arguments of `compare` stand for, and short names for them."""

from collections.abc import Sequence
from itertools import takewhile
from os.path import abspath, realpath
from pathlib import Path

from playproof.analysis.results_file.sheet import folded
from playproof.core.errors import BadInput

SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".json", ".eval")
_TOOL_LOGS = ("*.eval", "????-??-??T*.json", "samples_*.jsonl", "*monitor.csv")


def files_in(paths: Sequence[Path]) -> list[Path]:
    """The `paths`, with each folder replaced by the logs that the known tools left anywhere in it."""
    files: dict[str, Path] = {}
    for path in paths:
        if path.is_dir():
            found = sorted(file for pattern in _TOOL_LOGS for file in path.rglob(pattern))
            if not found:
                raise BadInput(
                    f"{path} holds no log of Inspect AI, lm-evaluation-harness or Stable-Baselines3: "
                    "name the files to compare"
                )
        elif path.suffix.lower() in SUFFIXES:
            found = [path]
        else:
            raise BadInput(
                "compare takes two stored runs or more, or files that end in .eval, .json, .csv, .tsv or "
                f".jsonl, and {path} is neither"
            )
        for file in found:
            if files.setdefault(realpath(file), file) is not file:
                raise BadInput(f"{file} is given twice")
    if not files:
        raise BadInput("there is nothing to compare")
    return list(files.values())


def short_names(paths: Sequence[Path]) -> list[str]:
    """Short names that tell the paths apart: their own names if those do, or else their folders' too."""
    parts = [list(Path(abspath(path)).parts) for path in paths]  # noqa: PTH100 (resolve would follow links)
    for own, path in zip(parts, paths, strict=True):
        if not path.is_dir():
            own[-1] = path.stem.removesuffix(".monitor")
    start, end = _in_common(parts), _in_common([own[::-1] for own in parts])
    for names in ([own[-1] for own in parts], ["/".join(own[start : len(own) - end]) for own in parts]):
        if all(names) and len(set(map(folded, names))) == len(names):
            return names
    return [str(path) for path in paths]


def _in_common(parts: Sequence[Sequence[str]]) -> int:
    """How many parts at the start are the same for all."""
    return len(list(takewhile(lambda each: len(set(each)) == 1, zip(*parts, strict=False))))
