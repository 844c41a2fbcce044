"""The records in a JSON file: one on each line, or in an array."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import IO, Any, AnyStr, TypeVar

import msgspec

from playproof.core.documents import MOST_DEPTH, without_nan
from playproof.core.errors import BadInput

T = TypeVar("T")
Record = dict[str, Any]

MOST_JSON = 1 << 30  # characters in a document that is read whole
# An array, or an indented object.
_ONE_DOCUMENT = re.compile(r"\s*(\[|\{\s*\n)")
_RECORD, _VALUE = msgspec.json.Decoder(Record), msgspec.json.Decoder()


def whole(file: IO[AnyStr]) -> AnyStr:
    """All of a `file` that holds one JSON document."""
    text = file.read(MOST_JSON + 1)
    if len(text) > MOST_JSON:
        raise BadInput(f"it is larger than {MOST_JSON:,} bytes")
    return text


def decoded(text: str, decoder: msgspec.json.Decoder[T]) -> T:
    """The value in `text`. NaN and Infinity become null."""
    try:
        return decoder.decode(text)
    except msgspec.DecodeError:
        return decoder.decode(without_nan(text, "null"))


def is_one_document(start: str) -> bool:
    """Whether a file with this `start` is one array or object, and not an object on each line."""
    return bool(_ONE_DOCUMENT.match(start))


def line_records(lines: Iterable[str]) -> Iterator[tuple[int, Record]]:
    """The object on each line, with the line's number."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, decoded(line.removeprefix("\ufeff"), _RECORD)  # joined files have several
            except (msgspec.DecodeError, RecursionError) as error:
                raise BadInput(f"row {number} is not a JSON object: {error}") from None


def array_records(text: str) -> Iterator[tuple[int, Record]]:
    """The objects in an array, numbered from 1. The array may be the only one in an object."""
    try:
        value = decoded(text, _VALUE)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"it is neither one JSON array nor an object on each line: {error}") from None
    if isinstance(value, dict):
        if "n-shot" in value:
            raise BadInput("it holds only totals: run lm_eval with --log_samples, and give the samples files")
        arrays = [each for each in value.values() if each and type(each) is list and type(each[0]) is dict]
        if len(arrays) != 1:
            raise BadInput("it is one JSON object: give an array of them, with one for each episode")
        value = arrays[0]
    for number, record in enumerate(value, 1):
        if not isinstance(record, dict):
            raise BadInput(f"row {number} is not a JSON object")
        yield number, record


def flattened(record: Record, wanted: Collection[str], prefix: str = "", depth: int = 0) -> Record:
    """The record with its nested fields under names such as `metrics.reward`.

    Args:
        record: A JSON object.
        wanted: Names in lower case. A list is opened only if one of them reaches into it, as `scores.0` does.
        prefix: What comes before each name.
        depth: How deep the record lies.
    """
    flat = {}
    for key, value in record.items():
        name = prefix + key
        if type(value) is list and any(each.startswith(f"{name.casefold()}.") for each in wanted):
            value = {str(place): each for place, each in enumerate(value)}
        if type(value) is dict and depth < MOST_DEPTH and name.casefold() not in wanted:
            flat.update(flattened(value, wanted, f"{name}.", depth + 1))
        else:
            flat[name] = value
    return flat
