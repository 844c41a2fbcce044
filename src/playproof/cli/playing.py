"""The commands that play: run, audit, study and resume."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Annotated, Any

from typer import Argument, Exit, Option

from playproof.cli.options import AsJson, Command, GameName, PlayerName, RunName


def run(game: GameName, player: PlayerName, as_json: AsJson = False, **options: Any) -> None:
    """Play episodes and store them."""
    from playproof import api

    _play(lambda progress: api.run(game, player, progress=progress, **options), as_json)


def audit(
    game: GameName,
    player: PlayerName = "local",
    require: Annotated[
        str | None, Option(metavar="VERDICT", help="Exit with 1 unless the verdict is this, or one of A,B.")
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Does a player add anything over simple code?"""
    from typing import get_args

    from playproof import api
    from playproof.analysis.stats.verdicts import Verdict
    from playproof.cli.output import message
    from playproof.core.errors import require_known

    required = (
        [word.strip() for word in require.split(",")] if require is not None else list(get_args(Verdict))
    )
    require_known("verdict", required, get_args(Verdict))
    result = _play(lambda progress: api.audit(game, player, progress=progress, **options), as_json)
    if not options.get("dry_run") and result.verdict not in required:
        message(f"The verdict is {result.verdict}, and --require asks for {' or '.join(required)}.")
        raise Exit(1)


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
        _play(lambda progress: api.study(which, player, progress=progress, **options), as_json)


def resume(run: RunName, as_json: AsJson = False, **options: Any) -> None:
    """Finish a run, an audit or a study that stopped."""
    from playproof import api

    _play(lambda progress: api.resume(run, progress=progress, **options), as_json)


def print_result(result: object, as_json: bool, print_more: Callable[[], None] = lambda: None) -> None:
    from playproof.analysis.run_result import RunResult
    from playproof.cli.next_steps import print_next_steps, program
    from playproof.cli.output import emit, message
    from playproof.experiments.audit.result import AuditResult
    from playproof.experiments.study.result import StudyResult
    from playproof.report.console import say
    from playproof.report.results import print_audit, print_run
    from playproof.report.study import print_study

    if isinstance(result, AuditResult):
        emit(result, as_json, print_audit)
    elif isinstance(result, RunResult):
        emit(result, as_json, print_run)
    elif isinstance(result, StudyResult):
        emit(result, as_json, print_study)
    else:
        emit(result, as_json, say)
        return
    if not as_json:
        print_more()
        if isinstance(result, AuditResult) and result.status == "finished":
            print_next_steps(result)
    if result.stopped:
        message("")
        message(f"Stopped: {result.stopped}.")
        message(f"All that was answered is kept. To go on: {program()} resume {result.run}")


def _play(start: Callable[[Any], Any], as_json: bool) -> Any:
    from playproof.cli.output import progress
    from playproof.execution.runner import Interrupted

    try:
        with progress() as report, redirect_stdout(sys.stderr):  # a user's function may print
            result = start(report)
    except Interrupted as interrupt:
        result = interrupt.result
    print_result(result, as_json)
    if getattr(result, "stopped", None):
        raise Exit(3)
    return result


COMMANDS: tuple[Command, ...] = (audit, run, study, resume)
