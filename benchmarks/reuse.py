"""What a second audit of a game costs beside the first, and how long a dry run takes. Name some games."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import PLAYPROOF, cost_of, print_table

SNAKE = Path(__file__).resolve().parents[1] / "examples" / "snake.py"
GAMES = ("dino", "platformer", "room", "overworld", "miner", "arcade", SNAKE)


def row(game):
    with TemporaryDirectory() as folder:
        dry_run = cost_of(PLAYPROOF, "audit", game, "--player", "jev", "--dry-run", folder=folder)
        first, second = (cost_of(PLAYPROOF, "audit", game, "--seed", 7000, folder=folder) for _ in range(2))
    share = f"{second.cpu / first.cpu:.0%}"
    return Path(game).name, f"{first.cpu:.1f}", f"{second.cpu:.1f}", share, f"{dry_run.wall:.1f}"


if __name__ == "__main__":
    chosen = sys.argv[1:] or GAMES
    if "miner" in chosen:
        cost_of(PLAYPROOF, "solve", "miner", "--levels", 1)  # which compiles its engine, once for an install
    print_table(["Game", "First audit, CPU s", "Second", "Share", "Dry run, s"], map(row, chosen))
