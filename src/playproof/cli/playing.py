"""The commands that play: run, audit, study and resume."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Annotated, Any

from click.exceptions import Exit

from playproof.cli.options import AsJson, Command, GameName, PlayerName, PlayerNames, RunName
from playproof.cli.parameters import Argument
from playproof.cli.requirements import Require, enforce, enforce_for_each, parse_required


def run(game: GameName, player: PlayerName, as_json: AsJson = False, **options: Any) -> None:
    """Play episodes and store them."""
    from playproof import api

    play(lambda progress: api.run(game, player, progress=progress, **options), as_json)


def audit(
    game: GameName,
    player: PlayerNames = None,
    require: Require = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Does a player add anything over simple code? Which of several is best?"""
    from playproof import api

    required = parse_required(require)
    result = play(lambda progress: api.audit(game, player or "local", progress=progress, **options), as_json)
    if options.get("dry_run"):
        return
    if player and len(player) > 1:
        enforce_for_each(required, result.ranking)
    else:
        enforce(required, result)


def study(
    which: Annotated[
        str | None, Argument(metavar="[NAME|FILE.toml]", help="Without one, those that ship are listed.")
    ] = None,
    player: PlayerName = "local",
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Play several arms, and compare them in one table."""
    from playproof import api
    from playproof.cli.output import emit
    from playproof.report.study import print_shipped

    if which is None:
        emit(api.studies(), as_json, print_shipped)
    else:
        play(lambda progress: api.study(which, player, progress=progress, **options), as_json)


def resume(run: RunName, as_json: AsJson = False, **options: Any) -> None:
    """Finish a run, an audit or a study that stopped."""
    from playproof import api

    play(lambda progress: api.resume(run, progress=progress, **options), as_json)


def print_result(result: object, as_json: bool, brief: bool = False) -> None:
    """Print a result or an estimate, and how to go on if it stopped. `brief` shortens an audit."""
    from playproof.api.naming import StoredResult
    from playproof.cli.output import emit, message

    emit(result, as_json, lambda _: _print_text(result, brief))
    if not isinstance(result, StoredResult):
        return
    if result.status == "running":
        message("")
        message("Running: another command is playing it, and this is the result so far.")
    if result.stopped:
        from playproof.cli.next_steps import program

        message("")
        message(f"Stopped: {result.stopped}.")
        message(f"All that was answered is kept. To go on: {program()} resume {result.run}")


def _print_text(result: object, brief: bool) -> None:
    """Print a result for people to read. JSON needs none of these imports."""
    from playproof import api
    from playproof.analysis.run_result import RunResult
    from playproof.cli.next_steps import print_after_improving, print_next_steps
    from playproof.experiments.audit.result import AuditResult
    from playproof.experiments.improve.result import ImproveResult
    from playproof.experiments.leaderboard.result import LeaderboardResult
    from playproof.experiments.study.result import StudyResult
    from playproof.report.console import say
    from playproof.report.decisions import print_writings
    from playproof.report.improve import print_improvement
    from playproof.report.leaderboard import print_leaderboard
    from playproof.report.results import print_audit, print_run
    from playproof.report.study import print_study

    if isinstance(result, RunResult):
        print_run(result)
    elif isinstance(result, AuditResult):
        print_audit(result, brief)
    elif isinstance(result, LeaderboardResult):
        print_leaderboard(result, brief)
    elif isinstance(result, ImproveResult):
        print_improvement(result)
        print_after_improving(result)
    elif isinstance(result, StudyResult):
        print_study(result)
    else:
        say(result)
    if isinstance(result, RunResult | AuditResult) and not brief:
        print_writings(api.first_writings(result.run))
    if isinstance(result, AuditResult) and result.status == "finished":
        print_next_steps(result, brief)


def play(start: Callable[[Any], Any], as_json: bool) -> Any:
    """Play with a display of progress, print the result, and exit with 3 if it stopped early."""
    from playproof.cli.output import progress
    from playproof.execution.runner import Interrupted

    try:
        with progress() as report, redirect_stdout(sys.stderr):  # a user's function may print
            result = start(report)
    except Interrupted as interrupt:
        result = interrupt.result
    print_result(result, as_json, brief=True)
    if getattr(result, "stopped", None):
        raise Exit(3)
    return result


COMMANDS: tuple[Command, ...] = (audit, run, study, resume)
