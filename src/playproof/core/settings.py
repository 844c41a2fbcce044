"""Turning what users typed into typed, checked records."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, inspect

from playproof.core.documents import file_text
from playproof.core.errors import BadInput, require_known

T = TypeVar("T", bound=Struct)


class Described(Struct):
    """One setting as `playproof games` lists it. `takes` is its type in words."""

    name: str
    default: Any
    takes: str
    about: str


def parse(record: type[T], values: Mapping[str, Any], kind: str) -> T:
    """Build `record` from values that may still be text. `kind` is what errors call a field."""
    types = {field.name: field.type for field in msgspec.structs.fields(record)}
    require_known(kind, values, types)
    typed = {}
    for name, value in values.items():
        try:
            bare_point = isinstance(value, str) and re.fullmatch(r"\.\d+", value)  # JSON wants 0.5 for .5
            typed[name] = msgspec.convert(f"0{value}" if bare_point else value, types[name], strict=False)
        except msgspec.ValidationError:
            takes = next(field.takes for field in describe(record) if field.name == name)
            raise BadInput(f"{kind} {name} cannot be {value!r:.80}: it takes {takes}") from None
    return record(**typed)


def pin_files(settings: Struct, *names: str) -> None:
    """Make the paths in the fields `names` absolute, so that a run can be resumed from any folder."""
    for name in names:
        if path := getattr(settings, name):
            msgspec.structs.force_setattr(settings, name, str(pinned(path)))


def pinned(file: str) -> Path:
    """The absolute path of a `file` that the user named."""
    if "\0" in file:
        raise BadInput(f"{file!r:.80} is not the name of a file")
    try:
        return Path(file).expanduser().absolute()
    except RuntimeError:
        raise BadInput(f"{file!r:.80} names a home folder that does not exist") from None


def read_text(file: str, what: str) -> str:
    """The text of a `file` that the user named. Errors say `what` it holds."""
    return file_text(Path(file), f"the {what} file {file}")


def describe(record: type[Struct]) -> list[Described]:
    """Each field of `record`, with its default, type and description."""
    info = inspect.type_info(record)
    assert isinstance(info, inspect.StructType)
    return [
        Described(
            field.name,
            None if field.default is msgspec.NODEFAULT else field.default,
            _takes(field.type),
            (getattr(field.type, "extra_json_schema", None) or {}).get("description", ""),
        )
        for field in info.fields
    ]


def _takes(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata():
            return _takes(kind.type)
        case inspect.UnionType():
            return " or ".join(_takes(part) for part in kind.types if not isinstance(part, inspect.NoneType))
        case inspect.LiteralType():
            return " or ".join(map(str, kind.values))
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType() | inspect.FloatType():
            bounds = {"from": kind.ge, "above": kind.gt, "up to": kind.le}
            noun = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            return noun + "".join(f" {word} {at:,}" for word, at in bounds.items() if at is not None)
        case inspect.CollectionType():
            return "a list"
        case inspect.DictType():
            return "names with their values"
    return "text"
