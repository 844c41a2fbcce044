"""The commands that read the store: runs, show, compare, replay and export."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from playproof.cli.deleting import delete
from playproof.cli.options import AsJson, Command, EpisodeNumber, RunName
from playproof.cli.playing import print_result


def runs(as_json: AsJson = False) -> None:
    """List what is stored."""
    from playproof import api
    from playproof.cli.output import emit
    from playproof.report.listings import print_stored

    emit(api.stored(), as_json, print_stored)


def show(
    run: RunName,
    episode: EpisodeNumber = None,
    turn: Annotated[int | None, Option(metavar="N", help="Only this turn of the episode.")] = None,
    as_json: AsJson = False,
) -> None:
    """A stored result, or one episode's decisions."""
    from playproof import api
    from playproof.cli.output import emit
    from playproof.report.listings import print_decisions, print_writings

    if episode is None and turn is None:
        print_result(api.show(run), as_json, lambda: print_writings(api.first_writings(run)))
    else:
        made = [each for each in api.decisions(run, episode or 0) if turn in (None, each.turn)]
        emit(made, as_json, print_decisions)


def compare(
    a: Annotated[
        str,
        Argument(
            metavar="RUN|FILE",
            help="The run or audit to judge. Or your own results, as .csv, .tsv or .jsonl, "
            "with the columns player and score, and perhaps level and seed.",
        ),
    ],
    b: Annotated[str | None, Argument(metavar="RUN", help="The one to subtract from it.")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Compare two stored results, or two players in a file of your own results."""
    from playproof import api
    from playproof.cli.output import emit
    from playproof.report.results import print_comparison

    emit(api.compare(a, b, **options), as_json, print_comparison)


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
    to: Annotated[Path, Option(metavar="FILE", help="A report as .html, or decisions as .jsonl or .csv.")],
    episode: EpisodeNumber = None,
    as_json: AsJson = False,
) -> None:
    """Write a report as one page, or each decision with its question."""
    from playproof import api
    from playproof.cli.output import emit
    from playproof.report.console import say
    from playproof.report.export import export

    if to.suffix.lower() in (".html", ".htm"):
        from playproof.report.html.page import write_report

        write_report(run, to, episode)
        emit({"file": str(to)}, as_json, lambda _: say(f"Wrote the report to {to.resolve()}", wrap=False))
        return
    count = export(api.decisions(run, episode), to)
    emit({"file": str(to), "decisions": count}, as_json, lambda _: say(f"Wrote {count:,} decisions to {to}."))


COMMANDS: tuple[Command, ...] = (runs, show, compare, replay, export, delete)
