"""A leaderboard in the terminal."""

from playproof.core.text import counted
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.report.console import grid, paragraph, say, section
from playproof.report.details import leaderboard_details, matches_of, ranking_legend
from playproof.report.ranking import print_ranking


def print_leaderboard(result: LeaderboardResult, brief: bool) -> None:
    """Print the ranking, then details, then the pick. If `brief`, the verdicts get no sentences."""
    name = f" ({result.name})" if result.name else ""
    say(f"Leaderboard {result.run}{name}: {counted(len(result.players), 'player')} on {result.game}", "bold")
    say()
    print_ranking(result.ranking, result.scale, result.pick, ranking_legend(result))
    say()
    grid(leaderboard_details(result))
    if brief:
        say(f"  For each verdict in full: playproof show {result.run}", "dim")
    else:
        section("Against simple code", ([row.summary] for row in result.ranking if row.summary))
        section("The matches", matches_of(result))
        section("What the game could add", ([line] for line in result.missing))
    for note in result.notes:
        paragraph(note)
    paragraph(result.summary if result.status == "finished" else f"So far: {result.summary}", "bold")
