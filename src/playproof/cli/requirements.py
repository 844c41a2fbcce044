"""`--require`: an exit status that says whether a result is good enough, for CI."""

from typing import TYPE_CHECKING, Annotated, get_args

from click.exceptions import Exit

from playproof.cli.parameters import Option
from playproof.core.errors import require_known

if TYPE_CHECKING:
    from playproof.analysis.compare import Comparison
    from playproof.analysis.compare_several import RankedComparison
    from playproof.analysis.ranking import Placing
    from playproof.experiments.audit.result import AuditResult
    from playproof.experiments.improve.result import ImproveResult

NOT_WORSE = "not-worse"

Require = Annotated[
    str | None,
    Option(
        "--require",
        metavar="A,B",
        help="Exit with 1 unless one of these holds: better, worse, same, unclear, or not-worse "
        "(the interval rules out a loss larger than the margin).",
    ),
]


def parse_required(text: str | None) -> list[str]:
    """The words of `--require`, checked before anything is played."""
    from playproof.analysis.stats.verdicts import Verdict

    words = [] if text is None else [word.strip() for word in text.split(",")]
    require_known("verdict", words, (*get_args(Verdict), NOT_WORSE))
    return words


def enforce(
    required: list[str], result: "AuditResult | Comparison | ImproveResult | RankedComparison"
) -> None:
    """End the command with status 1, and say why, unless the result meets one of the requirements."""
    from playproof.analysis.compare_several import RankedComparison
    from playproof.cli.output import message

    if not required or _meets(required, result):
        return
    whose = f" on {result.a}, the first player given," if isinstance(result, RankedComparison) else ""
    message(f"The verdict{whose} is {result.verdict}, and --require asks for {' or '.join(required)}.")
    if NOT_WORSE in required:
        hidden = result.difference and result.difference.low >= -result.margin
        rival = " to another of the simple players" if hidden else ""
        if hidden and whose:
            rival = " to another of the players"
        message(f"A loss{rival} larger than the margin of {result.margin:g} is not ruled out.")
        if result.verdict == "unclear":
            message("Play more episodes, or state the loss that you can accept with --margin.")
    raise Exit(1)


def enforce_for_each(required: list[str], ranking: "list[Placing]") -> None:
    """The same for a leaderboard, in which every player must meet one of the requirements."""
    from playproof.cli.output import message

    judged = [row for row in ranking if row.verdict and required]
    if failing := [row for row in judged if not _meets(required, row)]:
        verdicts = ", ".join(f"{row.verdict} for {row.player}" for row in failing)
        message(f"The verdict is {verdicts}, and --require asks for {' or '.join(required)}.")
        raise Exit(1)


def _meets(
    required: list[str], result: "AuditResult | Comparison | ImproveResult | RankedComparison | Placing"
) -> bool:
    return result.verdict in required or (NOT_WORSE in required and bool(result.not_worse))
