"""Every command, by the clock, on seeds that nothing was tuned to: on each game, and then small and large."""

import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import PLAYPROOF, cost_of, print_table

GAMES = ("dino", "platformer", "room", "overworld", "miner", "arcade")
COMMANDS = {
    "run": "run GAME --player rule --seed 7000",
    "audit": "audit GAME --seed 7000",
    "show": "show last",
    "report": "export last --to report.html",
    "one episode as .csv": "export last --to decisions.csv --episode 0",
    "as .gif": "replay last --episode 0 --gif episode.gif",
    "solve": "solve GAME",
    "questions": "questions GAME --episodes 1",
    "check": "check GAME",
}

EXAMPLES = shlex.quote(str(Path(__file__).resolve().parents[1] / "examples"))
PROGRAM = shlex.quote(f"program:{shlex.quote(sys.executable)} {EXAMPLES}/mine_cart.py --seed {{seed}}")
TWO = "--player local --player overlap"
SMALL_AND_LARGE = {
    "Your game": (f"audit {EXAMPLES}/minimal.py", f"audit {EXAMPLES}/snake.py"),
    "A program": (
        rf"run {PROGRAM} --set 'score=score=(\d+)' --player random",
        rf"audit {PROGRAM} --set 'score=score=(\d+)'",
    ),
    "A leaderboard": (f"audit dino {TWO}", f"audit miner {TWO}"),
    "Opponents": (f"audit {EXAMPLES}/nim.py", f"audit {EXAMPLES}/nim.py {TWO} --opponent each"),
    "A deep audit": ("audit dino --deep", "audit room --deep"),
    "A study": ("study dino", "study routing"),
}


def row(game):
    with TemporaryDirectory() as folder:
        costs = [
            cost_of(PLAYPROOF, *words.replace("GAME", game).split(), folder=folder)
            for words in COMMANDS.values()
        ]
    return game, *(f"{cost.wall:.1f}" for cost in costs), f"{max(cost.megabytes for cost in costs):,.0f} MB"


def sized_row(kind):
    costs = [cost_of(PLAYPROOF, *shlex.split(words), "--seed", 7000) for words in SMALL_AND_LARGE[kind]]
    return kind, *(f"{cost.wall:.1f}" for cost in costs), f"{max(cost.megabytes for cost in costs):,.0f} MB"


if __name__ == "__main__":
    cost_of(PLAYPROOF, "audit", "miner", "--episodes", 1)  # which downloads and compiles, once for an install
    print_table(["Seconds", *COMMANDS, "Peak memory"], map(row, GAMES))
    print_table(["Seconds", "Small", "Large", "Peak memory"], map(sized_row, SMALL_AND_LARGE))
