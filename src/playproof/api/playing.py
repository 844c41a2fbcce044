"""The functions that play."""

import os
from collections.abc import Iterable
from typing import Any

from playproof import games
from playproof.analysis.run_result import RunResult
from playproof.api.naming import RunLike, ref_of
from playproof.api.signatures import with_options
from playproof.core.errors import BadInput
from playproof.execution.session import Progress, Session
from playproof.experiments.audit.experiment import resume_audit, start_audit
from playproof.experiments.audit.ladder import with_audit_settings
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.auto_rule import with_found_rule
from playproof.experiments.conformance import checked
from playproof.experiments.run import resume_run, start_run
from playproof.experiments.solve import Solved, solve_levels
from playproof.experiments.study.design import SHAPING, plan_study
from playproof.experiments.study.experiment import resume_study, start_study
from playproof.experiments.study.file import read_study, shipped
from playproof.experiments.study.result import StudyResult
from playproof.games import GameLike
from playproof.models.client.forecast import Forecast
from playproof.models.config import ModelConfig
from playproof.models.protocols.python import Function
from playproof.spec.options import AuditOptions, Options, ResumeOptions, parse_options
from playproof.spec.player import HUMAN, PlayerSpec, identify
from playproof.spec.run import RunSpec, make_spec, require_worst_score
from playproof.storage.records import Run
from playproof.storage.store import Store

PlayerLike = str | Function


@with_options
def run(
    game: GameLike, player: PlayerLike, *, progress: Progress | None = None, **options: Any
) -> RunResult | Forecast:
    """Play episodes and store them.

    Args:
        game: A name from `playproof games`, a Python file, "gym:ENV_ID", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The score, with its interval, and what the run cost. With `dry_run`, only the estimate.

    Example:
        result = playproof.run("dino", "rule", episodes=20, set={"obstacles": 10})
        print(result.score.mean)
    """
    parsed = parse_options(Options, options)
    return start_run(*_set_up(game, player, parsed, progress), parsed)


@with_options
def audit(
    game: GameLike, player: PlayerLike = "local", *, progress: Progress | None = None, **options: Any
) -> AuditResult | Forecast:
    """Find out whether a player adds anything over simple code, or over a stored run.

    The player and the game's baselines play the same episodes, until the verdict is clear.

    Args:
        game: A name from `playproof games`, a Python file, "gym:ENV_ID", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The `verdict` (better, worse, same or unclear), its `summary` in a sentence, and each player's
        result in `ladder`. `not_worse` says whether a loss larger than the margin is ruled out.
        With `dry_run`, only the estimate.

    Example:
        result = playproof.audit("dino", "overlap", episodes=20, max_cost=0.50)
        print(result.verdict, result.summary)
    """
    options["against"] = ref_of(options.get("against", "")) or None
    parsed = with_audit_settings(games.find(game), parse_options(AuditOptions, options))
    return start_audit(*_set_up(game, player, parsed, progress), parsed)


@with_options
def study(
    study: str | os.PathLike[str],
    /,
    player: PlayerLike = "local",
    *,
    progress: Progress | None = None,
    **options: Any,
) -> StudyResult | Forecast:
    """Play the arms of a study, and compare them.

    Args:
        study: The name of one that ships, which `playproof study` lists, or a TOML file.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        Each arm's result in `arms`, and the `comparisons`. With `dry_run`, only the estimate.

    Example:
        estimate = playproof.study("dino", "overlap", episodes=2, dry_run=True)
        print(estimate.episodes)
    """
    parsed = parse_options(Options, options)
    given = {option: getattr(parsed, option) for option in SHAPING if options.get(option) is not None}
    player_spec, functions = _named(player)
    design, planned = plan_study(os.fspath(study), player_spec, given)
    return start_study(Session(parsed, progress, functions), design, planned, parsed)


def studies() -> dict[str, str]:
    """The titles of the studies that ship, by name."""
    return {name: read_study(name).title for name in shipped()}


@with_options
def resume(
    run: RunLike, player: Function | None = None, *, progress: Progress | None = None, **options: Any
) -> RunResult | AuditResult | StudyResult:
    """Finish a run, an audit or a study that stopped.

    Args:
        run: A result, its id, its name or "last".
        player: The function that played it, if its player was passed in as one.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The result, as if it had never stopped.

    Example:
        result = playproof.resume("last", max_cost=2)
    """
    run, parsed = ref_of(run), parse_options(ResumeOptions, options)

    def session(runs: Iterable[Run]) -> Session:
        names = {
            player_spec.name
            for each in runs
            for player_spec in each.spec.models()
            if player_spec.name.startswith("function:")
        }
        if player is None and names:
            again = f"playproof.resume({run!r}, player=...)"
            raise BadInput(f"{min(names)} was passed in from Python: use {again}")
        return Session(parsed, progress, dict.fromkeys(names, player) if player else {})

    with Store() as store:
        if whole := store.study(run):
            return resume_study(session(store.arms(whole)), store, whole, parsed.on_invalid)
        found = store.find(run)
        found = store.parent(found) or found
        found.spec.require_sound()
        store.claim(found)
        found = store.find(found.ref)  # as the command that held it left it
        if found.spec.player == HUMAN:
            raise BadInput(f"{found.ref} is a person's play, which goes on in `playproof ui`")
        if parsed.on_invalid == "lose":
            require_worst_score(found.spec.load_game())
        if parsed.on_invalid == "rule" and found.spec.found_rule is None:
            found.spec = with_found_rule(found.spec, wants_rule=True)
        return (resume_audit if found.audit else resume_run)(
            session([found]), store, found, parsed.on_invalid
        )


@with_options
def solve(game: GameLike, *, progress: Progress | None = None, **options: Any) -> Solved:
    """Let the game's solver play each level, to learn what can be scored. Nothing is stored.

    Args:
        game: A name from `playproof games`, a Python file, "gym:ENV_ID", or what `playproof.game` made.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        For each of its `levels`, whether it was solved, the moves and the score.

    Example:
        print(playproof.solve("dino", set={"obstacles": 10}).levels)
    """
    parsed = parse_options(Options, options)
    return solve_levels(
        make_spec(games.find(game), PlayerSpec("perfect"), parsed), parsed.episodes or 1, progress
    )


def _named(player: PlayerLike) -> tuple[str | PlayerSpec, dict[str, Function]]:
    """The player's name as it is, or a spec for a function, with that function by its spec's name."""
    if isinstance(player, str):
        return player, {}
    if not callable(player):
        raise BadInput(f"a player is a name or a function of a question, not {player!r}")
    called = getattr(player, "__name__", type(player).__name__)
    player_spec = PlayerSpec(f"function:{called}", ModelConfig("python", called))
    return player_spec, {player_spec.name: player}


def _set_up(
    name: GameLike, player: PlayerLike, options: Options, progress: Progress | None
) -> tuple[Session, RunSpec]:
    game = games.find(name)
    named, functions = _named(player)
    player_spec = identify(named, game) if isinstance(named, str) else named
    session, spec = Session(options, progress, functions), make_spec(game, player_spec, options)
    audit = options if isinstance(options, AuditOptions) else None
    for model in () if options.dry_run else spec.models():  # a missing key should not wait for a search
        session.prepare(model)
    return session, with_found_rule(
        checked(spec), bool(audit), bool(audit and audit.deep), not options.dry_run
    )
