"""What a result says about the search that found its player."""

from msgspec import Struct

from playproof.core.text import counted
from playproof.players.found import FITTED
from playproof.players.found.result import Ending, SearchResult

_ENDINGS: dict[Ending, str] = {
    "best score": "until it reached the best score",
    "no better move": "until no decision could be improved",
    "settled": "until it stopped improving",
    "effort": "until its effort was spent",
    "time": "until its time ran out",
    "no choices": "and met no choice to make",
}


class SearchSummary(Struct, frozen=True, kw_only=True):
    """How far the search for a rule got."""

    episodes: int
    cpu_seconds: float
    effort: float
    ending: Ending
    still_improving: bool  # then more effort may find a stronger baseline
    fitted: str | None  # what rule:fitted is, with its size, if it beats rule:auto
    leak: str | None  # the one fact from which rule:auto makes the solver's choices
    summary: str  # all this in a sentence or two


def summary_of(search: SearchResult, of_a_program: bool) -> SearchSummary:
    """The figures of a stored `search`, and the same in words. `of_a_program` says what the game is."""
    said = (
        f"The search played {counted(search.episodes, 'episode')} in {search.cpu_seconds:,.0f} s of CPU, "
        f"with no model, {_ENDINGS[search.ending]}."
    )
    if of_a_program:
        said = (
            f"Each episode is a process, so the search could afford {counted(search.episodes, 'episode')}, "
            f"which took {search.cpu_seconds:,.0f} s in all. It ran with no model, {_ENDINGS[search.ending]}."
        )
        if search.ending in ("effort", "time"):
            said += " A stronger rule may exist: raise --search-effort, or add --set rule=FILE.py:FUNCTION."
    elif search.still_improving:
        said += f" It was still improving: --search-effort {4 * search.effort:g} may find a stronger rule."
    fitted = search.fitted.rule.fitted_size if search.fitted else None
    if fitted:
        said += f" No few lines did as well as {FITTED}, {fitted}."
    return SearchSummary(
        episodes=search.episodes,
        cpu_seconds=search.cpu_seconds,
        effort=search.effort,
        ending=search.ending,
        still_improving=search.still_improving,
        fitted=fitted,
        leak=search.leak.fact if search.leak else None,
        summary=said,
    )
