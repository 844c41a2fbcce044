"""An improvement in the terminal, and the details that its page shares."""

from collections.abc import Iterator

from playproof.analysis.run_result import RunResult
from playproof.core.text import counted
from playproof.experiments.improve.record import EDITED, START, UNGATED
from playproof.experiments.improve.result import ImproveResult, Seen
from playproof.report.console import grid, paragraph, say, section
from playproof.report.details import difference_rows, money
from playproof.report.results import print_verdict
from playproof.report.tables import print_scores

_DIFF_STYLES = {"-": "red", "+": "green"}
_ABOUT_RUNGS = {
    START: "before the search",
    EDITED: "without the sentences that were written for it",
    UNGATED: "the winner without its gate",
    "overlap, changed": "word matching, on the winner's questions",
}


def print_improvement(result: ImproveResult) -> None:
    """Print the changes, the test's ladder and the details, and then the verdict."""
    name = f" ({result.name})" if result.name else ""
    say(f"Improve {result.run}{name}: {result.player} on {result.game}", "bold")
    section("What changed", ((f"{number}.", each.about) for number, each in enumerate(result.edits, 1)))
    if result.diff:
        paragraph("The instructions", "bold")
    for line in result.diff:
        say(f"  {line}", _DIFF_STYLES.get(line[0], "dim"))
    say()
    if audit := result.versus_code:
        marks = {"winner" if result.edits else audit.player: "under test", audit.baseline: "best simple code"}
        print_scores("player", ladder(result), audit.scale, marks)
        say()
    grid(details(result))
    for note in result.notes:
        paragraph(note)
    print_verdict(result, so_far=result.status != "finished")
    if audit:
        paragraph(f"{standing(result)}: {audit.verdict}", "bold")
        say(audit.summary)


def standing(result: ImproveResult) -> str:
    """The heading of the verdict against simple code."""
    return f"The {'winner' if result.edits else 'start'} beside simple code"


def ladder(result: ImproveResult) -> dict[str, RunResult]:
    """The test's players, lowest score first, with the winner under that name."""
    audit = result.versus_code
    rungs = audit.ladder.items() if audit else ()
    return {
        "winner" if audit and name == audit.player and result.edits else name: each for name, each in rungs
    }


def about_rungs(result: ImproveResult) -> dict[str, str]:
    """A few words on the rungs that only an improvement has."""
    return _ABOUT_RUNGS | {"winner": f"{result.player}, after the search"}


def details(result: ImproveResult) -> Iterator[tuple[str, str]]:
    """Who played, what the search and the test each saw, and what was gained and spent."""
    for model in result.provenance:
        yield "Planner" if model.player == result.planner != result.player else "Model", str(model)
    yield "Search", f"{counted(result.tried, 'change')} tried, on {_seen(result.search)}"
    if result.versus_code:
        yield "Test", f"{counted(result.episodes, 'episode')} for each player, on {_seen(result.test)}"
    if result.edits:
        places = result.scale.places
        yield from difference_rows(
            "Winner minus start", result.difference, result.across_levels, places=places
        )
        for source in result.sources if len(result.sources) > 1 else ():
            yield from difference_rows(f"From: {source.kind}", source.difference, places=places)
    if result.tokens and result.edits:
        yield "Tokens", f"about {result.tokens.winner:,} a decision, and {result.tokens.start:,} at the start"
    if result.calls:
        cost = "at no known price" if result.cost_usd is None else f"for {money(result.cost_usd)}"
        planner = f", {result.planner_calls:,} of them the planner's" if result.planner else ""
        yield "In all", f"{counted(result.calls, 'call')}{planner}, {cost}"


def _seen(seen: Seen) -> str:
    levels = f" of levels {', '.join(seen.levels)}" if len(seen.levels) > 1 else ""
    calls = f" ({counted(seen.calls, 'call')})" if seen.calls else ""
    return f"seeds {seen.first_seed} to {seen.last_seed}{levels}{calls}"
