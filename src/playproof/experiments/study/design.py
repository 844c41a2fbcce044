"""From a study's file and the command's options to a specification for each arm."""

import shlex
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof import games
from playproof.core import settings
from playproof.core.errors import BadInput, require_known, within
from playproof.core.game import Game
from playproof.execution.experiment import Arm
from playproof.execution.roles import play_by_code
from playproof.experiments.study.file import PLANNER, PLAYER, Pair, Source, Written, read_study
from playproof.experiments.study.result import Published
from playproof.models.client.call_log import CacheMode
from playproof.spec.command_line import as_flags
from playproof.spec.options import Options
from playproof.spec.player import PlayerSpec, identify
from playproof.spec.run import EPISODES, RunSpec, make_spec
from playproof.storage.records import Study

# The command's options that reach the arms.
SHAPING = ("planner", "opponent", "levels", "episodes", "seed", "set", "on_invalid", "cache")


class ArmDesign(Struct, frozen=True):
    """What a study's file says about an arm, besides what it plays."""

    about: str
    group: str
    measures: list[str]
    published: list[Published]
    reused: bool = False


class Design(Struct, kw_only=True):
    """Stored with the study, so that its result does not depend on the file."""

    study: str
    title: str
    about: str
    source: str
    command: str
    margin: float | None  # None is 5% of each game's range
    arms: dict[str, ArmDesign] = {}
    comparisons: list[Pair] = []
    left_out: dict[str, str] = {}
    notes: list[str] = []
    made: list[str] = []  # the runs that were stored for it


class _LeftOut(Exception):
    pass


def design_of(study: Study) -> Design:
    return msgspec.json.decode(study.design, type=Design)


def plan_study(
    name: str, player: str | PlayerSpec, given: Mapping[str, Any]
) -> tuple[Design, dict[str, Arm]]:
    """The design and the arms of the study `name`. `given` holds the command's SHAPING options."""
    file = read_study(name)
    design = Design(
        study=name,
        title=file.title,
        about=file.about,
        source=file.source.about,
        command=_command(name, player, given),
        margin=file.margin,
    )
    planner, planned, withheld = _Planner(player, given), {}, set()
    with within(name):
        for arm, written in file.arms.items():
            try:
                with within(f"arm {arm!r}"):
                    planned[arm] = planner.spec(written)
            except _LeftOut as why:
                design.left_out[arm] = str(why)
                continue
            about, published = written.arm, written.arm.published
            if published and (why_not := _unlike(file.source, written, planned[arm].spec)):
                published = []
                withheld.add(why_not)
            design.arms[arm] = ArmDesign(about.about, about.group, about.measures, published)
        planner.require_all_used()
        if not planned:
            raise BadInput(f"no arm is left: {'; '.join(dict.fromkeys(design.left_out.values()))}")
        design.comparisons = [pair for pair in file.comparisons if {pair.a, pair.b} <= planned.keys()]
        _check(design, {arm: each.spec for arm, each in planned.items()})
    design.notes = [f"Published figures are left out where {why}." for why in sorted(withheld)]
    design.notes += planner.notes()
    return design, planned


class _Planner:
    """A command's levels and settings go to the arms that can take them, and each must reach one."""

    def __init__(self, player: str | PlayerSpec, given: Mapping[str, Any]) -> None:
        self._player, self._given = player, given
        self._known_levels: dict[str, None] = {}
        self._known_settings: dict[str, None] = {}
        self._taken: set[str] = set()
        self._programs: dict[bytes, Game[Any]] = {}
        self._planner_used = self._opponent_used = self._unassisted = False

    def spec(self, written: Written) -> Arm:
        game, own, given = games.find(written.arm.game), written.options, self._given
        self._known_settings |= dict.fromkeys(game.settings.__struct_fields__)
        values = self._settings(game, written)
        if game.program:  # it is run once for all the arms that it is the same for
            named = own.levels or given.get("levels")
            key = msgspec.json.encode([game.name, values, named])
            game = self._programs[key] = self._programs.get(key) or games.surveyed(game, values, named)
        conditions = game.conditions(settings.parse(game.settings, values, "setting"))
        self._known_levels |= dict.fromkeys(conditions.levels)
        levels = own.levels
        if given.get("levels"):
            within_reach = own.levels if written.own_levels and own.levels else conditions.levels
            if not (levels := [level for level in given["levels"] if level in within_reach]):
                raise _LeftOut("it plays none of these --levels")
        options = replace(
            own, set=values, levels=levels, **{k: given[k] for k in ("episodes", "seed") if k in given}
        )
        if game.seats and not own.opponent and "opponent" in given:
            options, self._opponent_used = replace(options, opponent=given["opponent"]), True
        spec = self._cast(game, written.arm.player, options)
        cache: CacheMode = given.get("cache", own.cache)
        if spec.models():  # plain code has no use for these, and without them its runs are shared more widely
            on_invalid = given.get("on_invalid", own.on_invalid)
            if on_invalid == "rule" and not spec.load_game().allows_fallback:
                on_invalid, self._unassisted = own.on_invalid, True
            spec = replace(spec, on_invalid=on_invalid, cache="off" if conditions.limits.timed else cache)
        return Arm(spec, options.episodes or EPISODES)

    def _settings(self, game: Game[Any], written: Written) -> dict[str, Any]:
        free = set(game.settings.__struct_fields__) - written.own_settings
        offered = {key: value for key, value in self._given.get("set", {}).items() if key in free}
        tried = settings.parse(game.settings, written.options.set | offered, "setting")
        taken = offered.keys() - game.conditions(tried).unused
        self._taken |= taken
        return written.options.set | {key: offered[key] for key in taken}

    def _cast(self, game: Game[Any], player: str, options: Options) -> RunSpec:
        if PLANNER in (player, options.planner, options.fallback, *options.role.values()):
            if "planner" not in self._given:
                raise _LeftOut("it needs --planner, a model that writes")
            self._planner_used = True
        function = self._player if isinstance(self._player, PlayerSpec) else None
        # A function has no name to look up, so random holds its seats while the specification is made.
        stands_for = {PLAYER: "random" if function else self._player, PLANNER: self._given.get("planner")}

        def named(name: Any) -> Any:
            return stands_for.get(name, name)

        roles = {role: named(name) for role, name in options.role.items()}
        filled = replace(
            options,
            role=roles,
            planner=named(options.planner),
            fallback=named(options.fallback),
            opponent=named(options.opponent),
        )
        spec = make_spec(game, identify(named(player), game), filled)
        if function is None:
            return spec
        if options.opponent == PLAYER:
            spec = spec.against(function)
        return replace(
            spec,
            player=function if player == PLAYER else spec.player,
            fallback=function if options.fallback == PLAYER else spec.fallback,
            others=spec.others | {role: function for role, name in options.role.items() if name == PLAYER},
        )

    def require_all_used(self) -> None:
        require_known("level", self._given.get("levels", ()), self._known_levels)
        require_known("setting", self._given.get("set", ()), self._known_settings)
        if "opponent" in self._given and not self._opponent_used:
            raise BadInput("--opponent changes no arm: each names its own, or has one seat")
        if untaken := self._given.get("set", {}).keys() - self._taken:
            raise BadInput(f"--set {min(untaken)} changes no arm: each sets it itself, or has no use for it")

    def notes(self) -> list[str]:
        notes = []
        if "planner" in self._given and not self._planner_used:
            notes.append("No arm uses --planner.")
        if self._unassisted:
            notes.append("--on-invalid rule does not reach the arms that score the player unassisted.")
        return notes


def _unlike(source: Source, written: Written, spec: RunSpec) -> str | None:
    """Why this is not the game that the figures were published for."""
    if source.where and spec.where != source.where:
        return f"the game is not played {source.where}"
    game = spec.load_game().game
    as_written = msgspec.to_builtins(settings.parse(game.settings, written.options.set, "setting"))
    if any(as_written[key] != value for key, value in spec.settings.items() if key not in source.despite):
        return "--set changed the game"
    if set(spec.levels) != set(written.options.levels or spec.load_game().conditions.levels):
        return "--levels changed the levels"
    return None


def _check(design: Design, specs: Mapping[str, RunSpec]) -> None:
    known: dict[bytes, list[str]] = {}

    def require_measures(arm: str, names: list[str]) -> None:
        """A game names its measures only in an outcome, so this plays an episode to learn them."""
        spec = specs[arm]
        key = msgspec.json.encode([spec.game, spec.settings])
        if names and key not in known and not spec.program:
            outcome = play_by_code(spec.load_game(), "random", spec.levels[0], spec.seed).outcome
            known[key] = list(outcome.measures if outcome else ())
        with within(f"arm {arm!r}"):
            require_known("measure", names, known.get(key, ()))

    for arm, each in design.arms.items():
        require_measures(arm, each.measures)
    for pair in design.comparisons:
        with within(f"the comparison of {pair.a!r} with {pair.b!r}"):
            a, b = specs[pair.a], specs[pair.b]
            if a.game != b.game:
                raise BadInput(f"one plays {a.game}, and the other {b.game}")
            if set(a.levels).isdisjoint(b.levels) or a.seed != b.seed:
                raise BadInput("they must share a level and their seed, to be paired")
            for arm in (pair.a, pair.b):
                require_measures(arm, [pair.measure] if pair.measure else [])


def _command(name: str, player: str | PlayerSpec, given: Mapping[str, Any]) -> str:
    named = player.name if isinstance(player, PlayerSpec) else player
    return f"study {shlex.quote(name)}{as_flags({'player': named, **given})}"
