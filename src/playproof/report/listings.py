"""Games, stored runs and solved levels in the terminal."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from playproof.analysis.stats.scale import figure
from playproof.api import Stored
from playproof.core import settings
from playproof.core.game import Game, Group, Role
from playproof.experiments.solve import Solved
from playproof.report.console import grid, say
from playproof.spec.command_line import setting


class GameCard(Struct, frozen=True):
    name: str
    about: str
    version: int
    levels: Sequence[str]
    settings: list[settings.Described]
    roles: dict[str, Role]
    groups: dict[str, Group]
    baselines: Sequence[str]
    rules: list[str]


def card(game: Game[Any]) -> GameCard:
    return GameCard(
        name=game.name,
        about=game.about,
        version=game.version,
        levels=game.conditions(game.settings()).levels,
        settings=settings.describe(game.settings),
        roles=dict(game.roles),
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
    say(f"Baselines to beat: {', '.join(game.baselines) or 'rule:auto, which a search finds'}")
    sections: dict[str, list[tuple[str, ...]]] = {
        "Settings (--set KEY=VALUE)": [
            (
                s.name if s.default is None else setting(s.name, s.default),
                f"{s.about}. " * bool(s.about) + f"It takes {s.takes}.",
            )
            for s in game.settings
        ],
        "Roles (--role ROLE=P)": [
            (name, role.default or "--player", role.about) for name, role in game.roles.items()
        ],
        "Fact groups (--drop GROUP)": [
            (name, group.gives, group.about) for name, group in game.groups.items()
        ],
    }
    for title, rows in sections.items():
        if rows:
            say()
            say(title, "bold")
            grid(rows)


def print_findings(game: str, findings: Sequence[str]) -> None:
    say(f"{game} would give false results:" if findings else f"{game} passes every check.", "bold")
    if findings:
        grid(("-", finding) for finding in findings)


def print_stored(runs: Sequence[Stored]) -> None:
    if not runs:
        say("Nothing is stored yet.")
        return
    grid(
        (
            (
                *(run.run, run.name or "", run.created[:16].replace("T", " "), run.game, run.player),
                f"{'?' if run.finished is None else run.finished}/{run.episodes}",
                "" if run.score is None else figure(run.score),
                (f"audit: {run.verdict or ''}" if run.kind == "audit" else run.kind) + " (stopped)" * stopped,
            )
            for run in runs
            for stopped in [run.status == "stopped"]
        ),
        ("id", "name", "started (UTC)", "game", "player", "episodes ", "score ", "kind"),
    )


def print_solved(result: Solved) -> None:
    if any(level.solved is None for level in result.levels.values()):
        rows = ((name, figure(level.score), f"{level.seconds:.2f}") for name, level in result.levels.items())
        grid(rows, ("level", "score ", "seconds "))
        say()
        say("The game called no episode a win, so only the scores are known.", "bold")
        return
    grid(
        (
            (name, "yes" if level.solved else "no", level.moves or "", f"{level.seconds:.2f}")
            for name, level in result.levels.items()
        ),
        ("level", "solved", "moves ", "seconds "),
    )
    say()
    solved = sum(bool(level.solved) for level in result.levels.values())
    say(f"Solved {solved} of {len(result.levels)} levels.", "bold")
