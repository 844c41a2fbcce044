"""A study as it is written, in TOML."""

import os
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from playproof.core import settings
from playproof.core.documents import read_toml
from playproof.core.errors import BadInput, require_known, unknown, within
from playproof.experiments.study.result import Published
from playproof.spec.options import Limits, Options, parse_options

PLAYER, PLANNER = "--player", "--planner"  # in a file, these stand for the command's

_SHIPPED = Path(__file__).with_name("shipped")
_RUN_OPTIONS = [
    name
    for name in Options.__struct_fields__
    if name not in (*Limits.__struct_fields__, "name", "dry_run", "search_effort")
]


class Arm(Struct, frozen=True, kw_only=True):
    """The fields of an arm that are no options of a run."""

    game: str = ""
    player: str = PLAYER
    about: str = ""
    group: str = ""
    measures: list[str] = []
    published: list[Any] = []  # of Published, once they are checked


class Pair(Struct, frozen=True, kw_only=True):
    """A comparison of two arms."""

    a: str = ""
    b: str = ""
    about: str = ""
    measure: str | None = None


class Source(Struct, frozen=True, kw_only=True):
    """Where the published figures come from, and when they hold."""

    about: str = ""
    where: str = ""  # as the game words it, such as "on the real caverns"
    despite: list[str] = []  # settings that --set may change


class _Top(Struct, frozen=True, kw_only=True):
    title: str = ""
    about: str = ""
    margin: Annotated[float, Meta(ge=0, le=1e300)] | None = None
    source: dict[str, Any] = {}
    defaults: dict[str, Any] = {}
    arms: dict[str, Any] = {}
    comparisons: list[Any] = []


class Written(Struct, frozen=True):
    """An arm, with the defaults filled in."""

    arm: Arm
    options: Options
    own_settings: frozenset[str]  # these two are what makes it this arm, so a command keeps to them
    own_levels: bool


class StudyFile(Struct, frozen=True, kw_only=True):
    """A study's file, checked and with its defaults filled in."""

    title: str
    about: str
    margin: float | None
    source: Source
    arms: dict[str, Written]
    comparisons: list[Pair]


def shipped() -> list[str]:
    """The names of the studies that come with playproof."""
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def read_study(name: str) -> StudyFile:
    """Read the study that ships under `name`, or the file at that path."""
    path = _SHIPPED / f"{name}.toml" if name in shipped() else Path(name)
    if path.suffix != ".toml" and not os.path.isfile(path):  # noqa: PTH113 (a long name makes is_file raise)
        raise unknown("study", name, [*shipped(), "FILE.toml"])
    with within(name):
        top = settings.parse(_Top, read_toml(path), "field")
        if not top.arms:
            raise BadInput("it has no arms: start each with a line such as [arms.NAME]")
        with within("defaults"):
            _written({}, top.defaults, path.parent)
        with within("source"):
            source = settings.parse(Source, top.source, "field")
        arms = {}
        for arm, fields in top.arms.items():
            with within(f"arm {arm!r}"):
                if not (arm.strip() and arm.isprintable()):
                    raise BadInput("its name must be printable text")
                arms[arm] = _written(top.defaults, _table(fields), path.parent)
                if not arms[arm].arm.game:
                    raise BadInput("the field game is missing, here and in [defaults]")
        pairs = []
        for number, fields in enumerate(top.comparisons, 1):
            with within(f"comparison {number}"):
                pairs.append(_pair(_table(fields), list(arms)))
    title = top.title or path.stem
    return StudyFile(
        title=title, about=top.about, margin=top.margin, source=source, arms=arms, comparisons=pairs
    )


def _table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"it must be a table of fields, not {value!r:.60}")
    return value


def _written(defaults: dict[str, Any], own: dict[str, Any], folder: Path) -> Written:
    require_known("field", own, [*Arm.__struct_fields__, *_RUN_OPTIONS])
    fields = defaults | own
    options = parse_options(Options, {name: fields.pop(name) for name in _RUN_OPTIONS if name in fields})
    options = replace(
        options,
        set=defaults.get("set", {}) | options.set,
        role=defaults.get("role", {}) | options.role,
        instructions=options.instructions and str(folder / options.instructions),
    )
    if isinstance(fields.get("published"), dict):
        fields["published"] = [fields["published"]]
    arm = settings.parse(Arm, fields, "field")
    with within("published"):
        try:
            arm = replace(arm, published=msgspec.convert(arm.published, list[Published]))
        except msgspec.ValidationError as error:
            raise BadInput(f"{error}: a figure has by, and may have score and note") from None
    return Written(arm, options, frozenset(own.get("set", ())), "levels" in own)


def _pair(fields: dict[str, Any], arms: list[str]) -> Pair:
    pair = settings.parse(Pair, fields, "field")
    if not (pair.a and pair.b) or pair.a == pair.b:
        raise BadInput("the fields a and b must name two arms")
    require_known("arm", [pair.a, pair.b], arms)
    return pair
