"""The functions that start play: `run`, `audit`, `study` and `solve`."""

import os
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from playproof import games
from playproof.analysis.run_result import RunResult
from playproof.api.naming import ref_of
from playproof.api.players import PlayerLike, named, named_one, with_opponent_named
from playproof.api.preparing import all_ready, ready, spec_for, start
from playproof.api.signatures import with_options
from playproof.core.errors import within
from playproof.core.seats import EACH
from playproof.execution.runner import Runner
from playproof.execution.scheduler import ProgressCallback
from playproof.experiments.audit.ladder import (
    build_audit,
    with_audit_settings,
)
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.leaderboard.experiment import (
    Leaderboard,
    build_leaderboard,
    require_plain_audit,
)
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.experiments.leaderboard.round_robin import (
    build_round_robin,
    require_even_sides,
)
from playproof.experiments.run import PlainRun
from playproof.experiments.solve import Solved, solve_levels
from playproof.experiments.study.design import SHAPING, plan_study
from playproof.experiments.study.experiment import StudyExperiment
from playproof.experiments.study.file import read_study, shipped
from playproof.experiments.study.result import StudyResult
from playproof.games import GameLike
from playproof.models.client.forecast import Forecast
from playproof.spec.options import AuditOptions, Options, parse_options
from playproof.spec.player import PlayerSpec
from playproof.spec.run import EPISODES, make_spec


@with_options
def run(
    game: GameLike, player: PlayerLike, *, progress: ProgressCallback | None = None, **options: Any
) -> RunResult | Forecast:
    """Play episodes and store them.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The score, with its interval, and what the run cost. With `dry_run`, only the estimate.

    Example:
        result = playproof.run("dino", "rule", episodes=20, set={"obstacles": 10})
        print(result.score.mean)
    """
    chosen, functions = named_one(player)
    parsed = parse_options(Options, with_opponent_named(options, functions))
    with Runner(parsed, progress, functions) as runner:
        spec = ready(runner, spec_for(game, chosen, parsed), parsed)
        return start(runner, PlainRun(spec, parsed.episodes or EPISODES), parsed)


@with_options
def audit(
    game: GameLike,
    player: PlayerLike | Sequence[PlayerLike] = "local",
    *,
    progress: ProgressCallback | None = None,
    **options: Any,
) -> AuditResult | LeaderboardResult | Forecast:
    """Find out whether a player adds anything over simple code, or over a stored run.

    The player and the game's baselines play the same episodes, until the verdict is clear.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each. A list of players
            makes a leaderboard.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The `verdict` (better, worse, same or unclear), its `summary` in a sentence, and each player's
        result in `ladder`. `not_worse` says whether a loss larger than the margin is ruled out.
        For several players, their `ranking` and the `pick`. With `dry_run`, only the estimate.

    Example:
        result = playproof.audit("dino", "overlap", episodes=20, max_cost=0.50)
        print(result.verdict, result.summary)
    """
    options["against"] = ref_of(options.get("against", "")) or None
    players, functions = named(player)
    parsed = parse_options(AuditOptions, with_opponent_named(options, functions))
    with Runner(parsed, progress, functions) as runner:
        parsed = with_audit_settings(runner.store, games.find(game), parsed)
        if len(players) > 1 or parsed.opponent == EACH:
            return start(runner, _leaderboard(runner, game, players, parsed), parsed)
        spec = ready(runner, spec_for(game, players[0], parsed), parsed)
        return start(runner, build_audit(runner, spec, parsed), parsed)


@with_options
def study(
    study: str | os.PathLike[str],
    /,
    player: PlayerLike = "local",
    *,
    progress: ProgressCallback | None = None,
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
    chosen, functions = named_one(player)
    parsed = parse_options(Options, with_opponent_named(options, functions))
    given = {option: getattr(parsed, option) for option in SHAPING if options.get(option) is not None}
    design, arms = plan_study(os.fspath(study), chosen, given)
    with Runner(parsed, progress, functions) as runner:
        for name, arm in arms.items():
            with within(f"arm {name!r}"):
                arms[name] = replace(arm, spec=ready(runner, arm.spec, parsed))
        return start(runner, StudyExperiment(design, arms, parsed.name), parsed)


def studies() -> dict[str, str]:
    """The titles of the studies that ship, by name."""
    return {name: read_study(name).title for name in shipped()}


@with_options
def solve(game: GameLike, *, progress: ProgressCallback | None = None, **options: Any) -> Solved:
    """Let the game's solver play each level, to learn what can be scored. Nothing is stored.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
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


def _leaderboard(
    runner: Runner, game: GameLike, players: Sequence[str | PlayerSpec], options: AuditOptions
) -> Leaderboard:
    require_plain_audit(options)
    if options.opponent != EACH:
        specs = [spec_for(game, each, options) for each in players]
        return build_leaderboard(runner, all_ready(runner, specs, options), options)
    specs = [spec_for(game, each, replace(options, opponent=None)) for each in players]
    require_even_sides(specs[0], [spec.player.name for spec in specs], options)
    return build_round_robin(runner, all_ready(runner, specs, options), options)
