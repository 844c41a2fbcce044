"""A leaderboard in words, for the terminal and for pages."""

from playproof.core.text import counted
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.report.console import grid, paragraph, say, section
from playproof.report.details import ABOUT_RUNGS, about_rungs, calls_and_cost, sources
from playproof.report.ranking import print_ranking


def print_leaderboard(result: LeaderboardResult, brief: bool) -> None:
    """Print the ranking, then details, then the pick. If `brief`, only a `better` gets its sentence."""
    name = f" ({result.name})" if result.name else ""
    say(f"Leaderboard {result.run}{name}: {counted(len(result.players), 'player')} on {result.game}", "bold")
    say()
    print_ranking(result.ranking, result.scale, result.pick, ranking_legend(result))
    say()
    grid(leaderboard_details(result))
    if brief:
        say(f"  For each verdict in full: playproof show {result.run}", "dim")
        section("Better than simple code", ([said] for said in credited(result)))
    else:
        section("Against simple code", ([row.summary] for row in result.ranking if row.summary))
        section("The matches", matches_of(result))
        section("What the game could add", ([line] for line in result.missing))
    for note in result.notes:
        paragraph(note)
    paragraph(result.summary if result.status == "finished" else f"So far: {result.summary}", "bold")


def credited(result: LeaderboardResult) -> list[str]:
    """Each `better` in full. The word alone would hide what it rests on, such as a leak or a rare loss."""
    return [row.summary for row in result.ranking if row.verdict == "better" and row.summary]


def ranking_legend(result: LeaderboardResult) -> str:
    """What the columns and the baselines of a leaderboard's table are."""
    said = "Players that cannot be told apart share a rank. The verdict is against simple code."
    about = about_rungs(result)
    if result.round_robin:
        about = {row.player: ABOUT_RUNGS[row.player] for row in result.ranking if row.player in ABOUT_RUNGS}
        said += " Ratings are Bradley-Terry's, in Elo points."
        said += " A score is against all the others, and 0.5 is even."
    return f"{said} {'; '.join(f'{name}: {words}' for name, words in about.items())}."


def matches_of(result: LeaderboardResult) -> list[tuple[str, str]]:
    """Each match of a round robin, with the first player's wins, draws and losses."""
    matches = [(name, own) for name, own in result.ladder.items() if result.round_robin and own.finished]
    return [(name, f"{own.wins:,} won, {own.draws:,} drawn, {own.losses:,} lost") for name, own in matches]


def leaderboard_details(result: LeaderboardResult) -> list[tuple[str, str]]:
    """Which models played in a leaderboard, and what it took."""
    details = [("Model", f"{source.player}: {source}") for source in sources(result)]
    if (opponent := next(iter(result.ladder.values())).opponent) and not result.round_robin:
        details.append(("Opponent", opponent))
    saved = result.status == "finished" and result.episodes < result.most_episodes
    why = ", since play stops once a place is settled" if saved else ""
    details.append(("Episodes", f"{result.episodes:,} of at most {result.most_episodes:,}{why}"))
    if result.calls:
        details.append(("Calls", calls_and_cost(result.calls, result.cost_usd)))
    return details
