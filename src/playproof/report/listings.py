"""Games, stored runs and solved levels in the terminal."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.stats.scale import figure
from playproof.api import Stored
from playproof.core import settings
from playproof.core.game import Game, Group, Role
from playproof.core.seats import OPPONENT
from playproof.experiments.solve import Solved
from playproof.report.console import grid, paragraph, say, section, table
from playproof.spec.command_line import setting
from playproof.spec.run import opponent_name


class GameCard(Struct, frozen=True):
    """What `playproof games` says about a game."""

    name: str
    about: str
    version: int
    levels: Sequence[str]
    settings: list[settings.Described]
    seats: Sequence[str]  # none in a game of one seat
    roles: dict[str, Role]
    groups: dict[str, Group]
    baselines: Sequence[str]
    rules: list[str]


def card(game: Game[Any]) -> GameCard:
    roles = dict(game.roles)
    if game.seats:
        roles[OPPONENT] = replace(roles[OPPONENT], default=opponent_name(game, "rule"))
    return GameCard(
        name=game.name,
        about=game.about,
        version=game.version,
        levels=game.conditions(game.settings()).levels,
        settings=settings.describe(game.settings),
        seats=game.seats,
        roles=roles,
        groups=dict(game.groups),
        baselines=game.baselines,
        rules=list(game.rules),
    )


def print_games(cards: Sequence[GameCard]) -> None:
    grid((game.name, game.about) for game in cards)


def print_game(game: GameCard) -> None:
    say(f"{game.name}, version {game.version}: {game.about}", "bold")
    say()
    say(f"Levels (--levels): {', '.join(game.levels)}")
    if game.seats:
        say(f"Seats: {', '.join(game.seats)}")
    say(f"Baselines to beat: {', '.join(game.baselines) or 'rule:auto, which a search finds'}")
    section("Settings (--set KEY=VALUE)", map(_setting_row, game.settings))
    roles = ((name, role.default or "--player", role.about) for name, role in game.roles.items())
    section("Roles (--role ROLE=P)", roles)
    section("Fact groups (--drop GROUP)", ((name, g.gives, g.about) for name, g in game.groups.items()))


def _setting_row(described: settings.Described) -> tuple[str, str]:
    name = described.name if described.default is None else setting(described.name, described.default)
    about = f"{described.about}. " if described.about else ""
    return name, f"{about}It takes {described.takes}."


def print_findings(game: str, findings: Sequence[str]) -> None:
    say(f"{game} would give false results:" if findings else f"{game} passes every check.", "bold")
    if findings:
        grid(("-", finding) for finding in findings)


def print_stored(runs: Sequence[Stored]) -> None:
    if not runs:
        say("Nothing is stored yet.")
        return
    table(
        {
            "id": run.run,
            "name": run.name or "",
            "started (UTC)": run.created[:16].replace("T", " "),
            "game": run.game,
            "player": run.player,
            "episodes ": f"{'?' if run.finished is None else run.finished}/{run.episodes}",
            "score ": "" if run.score is None else figure(run.score),
            "kind": _kind(run),
        }
        for run in runs
    )


def _kind(run: Stored) -> str:
    said: str = run.kind
    if run.against:
        said += f" against {run.against}"
    if run.verdict:
        said += f": {run.verdict}"
    return said if run.status == "finished" else f"{said} ({run.status})"


def print_solved(result: Solved) -> None:
    levels = result.levels.items()
    if any(level.solved is None for _, level in levels):
        rows = ((name, figure(level.score), f"{level.seconds:.2f}") for name, level in levels)
        grid(rows, ("level", "score ", "seconds "))
        paragraph("The game called no episode a win, so only the scores are known.", "bold")
        return
    grid(
        ((name, "yes" if at.solved else "no", at.moves or "", f"{at.seconds:.2f}") for name, at in levels),
        ("level", "solved", "moves ", "seconds "),
    )
    paragraph(f"Solved {sum(bool(level.solved) for _, level in levels)} of {len(levels)} levels.", "bold")
