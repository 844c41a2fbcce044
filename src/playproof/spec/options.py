"""The options that the commands and the Python functions share."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct

from playproof.core import settings
from playproof.core.errors import BadInput
from playproof.models.client.cache import CacheMode

T = TypeVar("T", bound=Struct)
OnInvalid = Literal["rule", "lose"]


class Limits(Struct, frozen=True, kw_only=True):
    """For one command. They are not stored, and `resume` takes them afresh."""

    max_calls: Annotated[int, Meta(ge=0)] | None = None
    max_cost: Annotated[float, Meta(ge=0)] | None = None
    rate: Annotated[float, Meta(gt=0)] | None = None
    concurrency: Annotated[int, Meta(ge=1, le=1000)] | None = None
    timeout: Annotated[float, Meta(gt=0, le=86_400)] | None = None
    workers: Annotated[int, Meta(ge=1, le=256)] | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers and self.scheduler:
            raise BadInput("--workers is for processes here, and --scheduler for a cluster: keep one")


class Options(Limits, frozen=True, kw_only=True):
    levels: list[str] | None = None
    episodes: Annotated[int, Meta(ge=1, le=10_000_000)] | None = None
    seed: Annotated[int, Meta(ge=0, le=2**53)] = 0
    set: dict[str, Any] = {}
    drop: list[str] = []
    instructions: str | None = None
    role: dict[str, str] = {}
    planner: str | None = None
    gate: Annotated[float, Meta(ge=0, le=1)] | None = None
    fallback: str | None = None
    on_invalid: OnInvalid | None = None
    sample: bool = False
    cache: CacheMode = "safe"
    name: str | None = None
    dry_run: bool = False


class AuditOptions(Options, frozen=True, kw_only=True):
    margin: Annotated[float, Meta(ge=0, le=1e300)] | None = None
    against: str | None = None
    deep: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.deep and self.against:
            raise BadInput(
                "--deep compares a player with simple code, and --against with a stored run: keep one"
            )


class ResumeOptions(Limits, frozen=True, kw_only=True):
    on_invalid: OnInvalid | None = None


def parse_options(kind: type[T], given: Mapping[str, Any]) -> T:
    values = {name: value for name, value in given.items() if value is not None}
    for name, value in values.items():
        if isinstance(value, os.PathLike):
            values[name] = os.fspath(value)
        elif name in ("levels", "drop") and isinstance(value, str | list | tuple):
            listed = value if isinstance(value, str) else ",".join(map(str, value))
            values[name] = list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
    return settings.parse(kind, values, "option")
