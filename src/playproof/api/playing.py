"""The functions that play."""

import os
from collections.abc import Iterable
from typing import Any, Literal, overload

from playproof import games
from playproof.api.naming import RunLike, ref_of
from playproof.core.errors import BadInput, require_known
from playproof.experiments.audit import resume_audit, start_audit
from playproof.experiments.audit_result import AuditResult
from playproof.experiments.auto_rule import with_found_rule
from playproof.experiments.conformance import checked
from playproof.experiments.ladder import with_audit_settings
from playproof.experiments.solve import Solved, solve_levels
from playproof.experiments.study.design import SHAPING, plan_study
from playproof.experiments.study.file import read_study, shipped
from playproof.experiments.study.playing import resume_study, start_study
from playproof.experiments.study.result import StudyResult
from playproof.games import GameLike
from playproof.models.python import Function
from playproof.models.route import Route
from playproof.players.names import HUMAN, Who, identify
from playproof.runs.forecast import Forecast
from playproof.runs.options import AuditOptions, Limits, Options, ResumeOptions, parse_options
from playproof.runs.plain import resume_run, start_run
from playproof.runs.plan import Plan, make_plan, require_worst_score
from playproof.runs.records import Run
from playproof.runs.results import RunResult
from playproof.runs.session import Progress, Session
from playproof.runs.store import Store

PlayerLike = str | Function


@overload
def run(game: GameLike, player: PlayerLike, *, dry_run: Literal[True], **options: Any) -> Forecast: ...
@overload
def run(game: GameLike, player: PlayerLike, **options: Any) -> RunResult: ...
def run(
    game: GameLike, player: PlayerLike, *, progress: Progress | None = None, **options: Any
) -> RunResult | Forecast:
    """Play episodes and store them. `player` is a name, or a function of a question."""
    parsed = parse_options(Options, options)
    return start_run(*_set_up(game, player, parsed, progress), parsed)


@overload
def audit(
    game: GameLike, player: PlayerLike = "local", *, dry_run: Literal[True], **options: Any
) -> Forecast: ...
@overload
def audit(game: GameLike, player: PlayerLike = "local", **options: Any) -> AuditResult: ...
def audit(
    game: GameLike, player: PlayerLike = "local", *, progress: Progress | None = None, **options: Any
) -> AuditResult | Forecast:
    """Does the player add anything over simple code, or over the stored run `against`?"""
    options["against"] = ref_of(options.get("against", "")) or None
    parsed = with_audit_settings(games.find(game), parse_options(AuditOptions, options))
    return start_audit(*_set_up(game, player, parsed, progress), parsed)


@overload
def study(
    name: str | os.PathLike[str], /, player: PlayerLike = "local", *, dry_run: Literal[True], **options: Any
) -> Forecast: ...
@overload
def study(name: str | os.PathLike[str], /, player: PlayerLike = "local", **options: Any) -> StudyResult: ...
def study(
    name: str | os.PathLike[str],
    /,
    player: PlayerLike = "local",
    *,
    progress: Progress | None = None,
    **options: Any,
) -> StudyResult | Forecast:
    """Play a study's arms, and compare them. It is one that ships, or a TOML file."""
    require_known("option", options, [*SHAPING, *Limits.__struct_fields__, "name", "dry_run"])
    parsed = parse_options(Options, options)
    given = {option: getattr(parsed, option) for option in SHAPING if options.get(option) is not None}
    who, functions = _named(player)
    design, planned = plan_study(os.fspath(name), who, given)
    return start_study(Session(parsed, progress, functions), design, planned, parsed)


def studies() -> dict[str, str]:
    """The titles of the studies that ship, by name."""
    return {name: read_study(name).title for name in shipped()}


def resume(
    run: RunLike, player: Function | None = None, *, progress: Progress | None = None, **options: Any
) -> RunResult | AuditResult | StudyResult:
    """Finish a run, an audit or a study. One whose player was a function needs that `player` again."""
    run, parsed = ref_of(run), parse_options(ResumeOptions, options)

    def session(runs: Iterable[Run]) -> Session:
        names = {who.name for each in runs for who in each.plan.models() if who.name.startswith("function:")}
        if player is None and names:
            again = f"playproof.resume({run!r}, player=...)"
            raise BadInput(f"{min(names)} was passed in from Python: use {again}")
        return Session(parsed, progress, dict.fromkeys(names, player) if player else {})

    with Store() as store:
        if whole := store.study(run):
            return resume_study(session(store.arms(whole)), store, whole, parsed.on_invalid)
        found = store.find(run)
        found = store.parent(found) or found
        found.plan.require_sound()
        store.claim(found)
        found = store.find(found.ref)  # as the command that held it left it
        if found.plan.player == HUMAN:
            raise BadInput(f"{found.ref} is a person's play, which goes on in `playproof ui`")
        if parsed.on_invalid == "lose":
            require_worst_score(found.plan.match())
        if parsed.on_invalid == "rule" and found.plan.found_rule is None:
            found.plan = with_found_rule(found.plan, wants_rule=True)
        return (resume_audit if found.audit else resume_run)(
            session([found]), store, found, parsed.on_invalid
        )


def solve(game: GameLike, *, progress: Progress | None = None, **options: Any) -> Solved:
    """Let the solver play each level, on one seed unless `episodes` says more. Nothing is stored."""
    parsed = parse_options(Options, options)
    return solve_levels(make_plan(games.find(game), Who("perfect"), parsed), parsed.episodes or 1, progress)


def _named(player: PlayerLike) -> tuple[str | Who, dict[str, Function]]:
    """A name stays one, since what it means depends on the game. A function is filed under a name."""
    if isinstance(player, str):
        return player, {}
    if not callable(player):
        raise BadInput(f"a player is a name or a function of a question, not {player!r}")
    called = getattr(player, "__name__", type(player).__name__)
    who = Who(f"function:{called}", Route("python", called))
    return who, {who.name: player}


def _set_up(
    name: GameLike, player: PlayerLike, options: Options, progress: Progress | None
) -> tuple[Session, Plan]:
    game = games.find(name)
    named, functions = _named(player)
    who = identify(named, game) if isinstance(named, str) else named
    session, plan = Session(options, progress, functions), make_plan(game, who, options)
    audit = options if isinstance(options, AuditOptions) else None
    for model in () if options.dry_run else plan.models():  # a missing key should not wait for a search
        session.prepare(model)
    return session, with_found_rule(
        checked(plan), bool(audit), bool(audit and audit.deep), not options.dry_run
    )
