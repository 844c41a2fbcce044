"""The command that deletes."""

from typing import TYPE_CHECKING, Annotated

from playproof.cli.options import AsJson
from playproof.cli.parameters import Argument, Option

if TYPE_CHECKING:
    from playproof.api import Deleted


def delete(
    runs: Annotated[
        list[str] | None,
        Argument(metavar="[RUN]...", help="Runs, audits or studies: an id, a --name, or last."),
    ] = None,
    cache: Annotated[
        str | None, Option(metavar="all|PLAYER", help="Delete cached answers. They may have been paid for.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would go, and change nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete stored results, or cached answers."""
    from playproof import api
    from playproof.cli.output import emit

    emit(api.delete(*runs or (), cache=cache, dry_run=dry_run), as_json, _print_deleted)


def _print_deleted(result: "Deleted") -> None:
    from playproof.core.text import counted
    from playproof.report.console import say

    verb = "Would delete" if result.dry_run else "Deleted"
    if result.deleted:
        say(f"{verb} {', '.join(result.deleted)}, with {counted(result.episodes, 'episode')}.")
    if result.cached_answers or not result.deleted:
        say(f"{verb} {counted(result.cached_answers, 'cached answer')}.")
    for ref, why in result.kept_arms.items():
        say(f"The arm {ref} stays: {why}.")
    if result.kept_answers:
        say(f"The cache keeps {counted(result.kept_answers, 'answer')} of deleted runs (see --cache).")
    if result.not_shrunk:
        say(f"The file keeps its size until the next delete, since {result.not_shrunk}.")
    elif not result.dry_run:
        say(f"Freed {result.freed_bytes / 1e6:,.2f} MB.")
