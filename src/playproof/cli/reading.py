"""The commands that read the store: runs, show, compare, replay and export."""

from pathlib import Path
from typing import Annotated, Any, cast

from click.exceptions import Exit

from playproof.cli.deleting import delete
from playproof.cli.options import AsJson, Command, EpisodeNumber, RunName
from playproof.cli.parameters import Argument, Option
from playproof.cli.playing import print_result
from playproof.cli.requirements import Require, enforce, parse_required
from playproof.core.errors import BadInput


def runs(as_json: AsJson = False) -> None:
    """List what is stored."""
    from playproof import api
    from playproof.cli.output import emit
    from playproof.report.listings import print_stored

    emit(api.stored(), as_json, print_stored)


def show(
    run: RunName,
    episode: EpisodeNumber = None,
    turn: Annotated[
        int | None,
        Option(metavar="T", help="One turn in full: the question, the raw reply and the rule's choice."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a stored result, one episode's decisions, or one turn in full."""
    from playproof import api
    from playproof.cli.output import emit
    from playproof.report.decisions import print_decisions, print_turn

    if turn is not None:
        emit(api.show(run, episode or 0, turn=turn), as_json, print_turn)
    elif episode is not None:
        emit(api.show(run, episode), as_json, print_decisions)
    else:
        print_result(api.show(run), as_json)


def compare(
    given: Annotated[
        list[str],
        Argument(
            metavar="RUN...|FILE...",
            help="Runs or audits, the one to judge first. Or your own results: a table with the columns "
            "player and score, a file for each player, or logs of Inspect AI, lm-evaluation-harness or "
            "Stable-Baselines3.",
        ),
    ],
    require: Require = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Compare two stored results or players in your own files, or rank more."""
    from playproof import api
    from playproof.cli.output import emit
    from playproof.report.results import print_comparison

    required = parse_required(require)
    result = api.compare(given, **options)
    emit(result, as_json, print_comparison)
    enforce(required, result)


def replay(
    run: RunName,
    episode: EpisodeNumber = None,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Draw the episode (default: the first).")] = None,
    as_json: AsJson = False,
) -> None:
    """Rebuild episodes from their stored answers, and verify them."""
    from playproof import api
    from playproof.cli.output import emit, message
    from playproof.report.console import say

    result = api.replay(run, (episode or 0) if gif else episode)
    emit(result, as_json, lambda found: say(f"Verified {found.verified:,} of {found.episodes:,} episodes."))
    if result.mismatches:
        message(f"These no longer play as they did: {', '.join(result.mismatches[:10])}")
        raise Exit(1)
    if gif:
        from playproof.report.gif import write_gif

        write_gif(run, episode or 0, gif)
        message(f"Wrote {gif}.")


def export(
    run: RunName,
    to: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="A report as .html, a table as .jsonl or .csv, the found rule as .py, "
            "or the instructions from improve as .txt.",
        ),
    ],
    table: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="decisions (the default), episodes, scores (a row for each arm of a study, or rung of an "
            "audit), or a study's comparisons.",
        ),
    ] = None,
    rungs: Annotated[bool, Option("--rungs", help="For an audit, every player on its ladder.")] = False,
    episode: EpisodeNumber = None,
    as_json: AsJson = False,
) -> None:
    """Write a report as one page, a result as a table, or a found rule as Python."""
    from playproof.api.exporting import Table, export
    from playproof.cli.output import emit
    from playproof.core.text import counted
    from playproof.report.console import say

    if to.suffix.lower() in (".html", ".htm"):
        from playproof.report.html.page import write_report

        if table or rungs:
            raise BadInput("--table and --rungs are for a .csv or .jsonl file, and not for a report")
        write_report(run, to, episode)
        emit({"file": str(to)}, as_json, lambda _: say(f"Wrote the report to {to.resolve()}", wrap=False))
        return
    if to.suffix.lower() == ".py":
        from playproof.api.keeping import write_rule

        player = write_rule(run, to)
        said = f"Wrote {player} to {to}. It plays as --player python:{to}:rule"
        emit({"file": str(to), "player": player}, as_json, lambda _: say(said, wrap=False))
        return
    if to.suffix.lower() == ".txt":
        from playproof.api.improving import write_instructions

        write_instructions(run, to)
        emit({"file": str(to)}, as_json, lambda _: say(f"Wrote {to}, for --instructions.", wrap=False))
        return
    table = table or "decisions"
    count = export(run, to, cast(Table, table), episode=episode, rungs=rungs)
    said = f"Wrote {counted(count, table.removesuffix('s'))} to {to}."
    emit({"file": str(to), table: count}, as_json, lambda _: say(said))


COMMANDS: tuple[Command, ...] = (runs, show, compare, replay, export, delete)
