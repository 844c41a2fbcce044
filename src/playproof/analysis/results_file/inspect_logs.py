"""Inspect AI's logs, as `.eval` archives and as JSON."""

import re
import sys
import zlib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from playproof.analysis.results_file.json_files import Record, decoded, flattened, whole
from playproof.analysis.results_file.tool_log import ToolLog, add_questions, chosen_score
from playproof.core.errors import BadInput

T = TypeVar("T")

_OPENING = re.compile(r'\s*\{(\s*"(version|status)":[^,{]+,)*\s*"eval":\s*\{')
_OTHER_SPELLINGS = re.compile(r"^score_|^scores\.|\.value\b")  # in Inspect's data frames, and as a JSON path
_START_OF_INPUT = 300  # characters that identify a question. An archive's summaries hold only the start


class _Score(Struct):
    value: Any = None


class _Message(Struct):
    content: str | list[dict[str, Any]] = ""


class _Sample(Struct):
    id: int | str
    epoch: int = 1
    input: str | list[_Message] = ""
    scores: dict[str, _Score] | None = None
    metadata: dict[str, Any] | None = None


class _Eval(Struct):
    task: str = ""
    model: str = ""


class _Log(Struct):
    eval: _Eval
    status: str = "success"
    samples: list[_Sample] | None = None


def is_inspect_json(start: str) -> bool:
    """Whether a JSON file with this `start` is an Inspect log."""
    return bool(_OPENING.match(start))


def read_inspect_json(text: str, score: str | None) -> tuple[ToolLog, list[Record]]:
    """The log in `text`, and a record for each sample and epoch. `score` names a scorer, or is the first."""
    return _records(_parsed(text, _Log), score)


def read_inspect_archive(path: Path, score: str | None) -> tuple[ToolLog, list[Record]]:
    """As `read_inspect_json`, for the `.eval` file at `path`."""
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    def member(name: str, kind: type[T]) -> T:
        with archive.open(name) as file:
            return _parsed(whole(file).decode(), kind)

    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if "header.json" not in names:
                raise BadInput("it has no header.json, so it is no Inspect log, or its eval has not ended")
            log = member("header.json", _Log)
            if "summaries.json" in names:
                log.samples = member("summaries.json", list[_Sample])
            if not log.samples or not any(sample.scores for sample in log.samples):
                log.samples = [member(name, _Sample) for name in names if name.startswith("samples/")]
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise BadInput(f"it is damaged, or no Inspect log: {error}") from None
    return _records(log, score)


def _parsed(text: str, kind: type[T]) -> T:
    try:
        return decoded(text, msgspec.json.Decoder(kind))
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"it is damaged, or no Inspect log: {error}") from None


def _records(log: _Log, score: str | None) -> tuple[ToolLog, list[Record]]:
    if log.status != "success":  # the samples that ended first are no fair sample
        raise BadInput(
            f"its eval did not finish (its status is {log.status!r:.30}): "
            "finish it with `inspect eval-retry`, or leave it out"
        )
    if not log.samples:
        raise BadInput("it holds no samples: run the eval without --no-log-samples")
    samples = {(sample.id, sample.epoch): sample for sample in log.samples}.values()  # a retry comes later
    records = [
        flattened({name: own.value for name, own in (sample.scores or {}).items()}, ()) for sample in samples
    ]
    scorers = [name for record in records for name, value in record.items() if value is not None]
    if not (scorers := list(dict.fromkeys(scorers))):
        raise BadInput("none of its samples has a score: see its errors, or run `inspect score` on it")
    if score and score not in scorers:
        score = _OTHER_SPELLINGS.sub("", score)
    chosen, notes = chosen_score(score or scorers[0], scorers)
    records = [
        {"id": sample.id, "epoch": sample.epoch, "metadata": sample.metadata, chosen: record.get(chosen)}
        for sample, record in zip(samples, records, strict=True)
    ]
    add_questions(records, [sample.id for sample in samples], [_text(sample.input) for sample in samples])
    return ToolLog("inspect", chosen, log.eval.task, log.eval.model, notes=notes), records


def _text(given: str | list[_Message]) -> str:
    """The start of a sample's last message. Those before it are the prompt, which may be what differs."""
    content = given if isinstance(given, str) else given[-1].content if given else ""
    if not isinstance(content, str):
        content = " ".join(str(part.get("text", "")) for part in content)
    return " ".join(content.split())[:_START_OF_INPUT]
