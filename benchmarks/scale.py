"""Two processes against one, memory over a million episodes, and where the single store becomes the limit."""

from pathlib import Path
from statistics import median
from time import perf_counter

from measuring import PLAYPROOF, cost_of, empty_store, print_table

import playproof
from playproof.storage.records import RunProgress
from playproof.storage.store import Store

MINIMAL = Path(__file__).resolve().parents[1] / "examples" / "minimal.py"
RUNS = {"dino": 50_000, "room": 12_000, "overworld": 1000, "miner": 60, MINIMAL: 300_000}  # episodes a level


def run(game, episodes, *more):
    return cost_of(
        PLAYPROOF, "run", game, "--player", "rule", "--seed", 50_000, "--episodes", episodes, *more
    )


def speed_ups():
    for game, episodes in RUNS.items():
        for size, repeats in ((1, 5), (episodes, 1)):
            pairs = [(run(game, size, "--workers", 1).wall, run(game, size).wall) for _ in range(repeats)]
            one, default = map(median, zip(*pairs, strict=True))
            yield Path(game).name, f"{size:,}", f"{one:.2f} s", f"{default:.2f} s", f"{one / default:.2f}"


def store_limit(game):
    """What the coordinator spends on an episode that a worker played, and what playing it takes."""
    began = perf_counter()
    result = playproof.run(game, "rule", episodes=RUNS[game] // 10, workers=1)
    playing = perf_counter() - began
    with Store() as store:
        played = store.find(result.run)
        rows, copy = (
            list(store.episodes(played)),
            store.create(played.plan, RunProgress(played.progress.rounds)),
        )
        began = perf_counter()
        for first in range(0, len(rows), 100):
            store.add_episodes(copy, rows[first : first + 100])
    playproof.show(copy.ref)
    storing = perf_counter() - began
    each = 1e6 / len(rows)
    return (
        Path(game).name,
        f"{playing * each:,.0f} µs",
        f"{storing * each:,.0f} µs",
        f"{playing / storing:,.0f}",
    )


if __name__ == "__main__":
    print_table(["Game", "Episodes a level", "One process", "By default", "Times as fast"], speed_ups())
    sizes = ((size, run(MINIMAL, size)) for size in (10_000, 100_000, 1_000_000))
    print_table(
        ["Episodes", "Time", "Peak memory"],
        ((f"{n:,}", f"{c.wall:.1f} s", f"{c.megabytes:.0f} MB") for n, c in sizes),
    )
    with empty_store():
        print_table(
            ["Game", "Playing", "Storing and scoring", "Workers that it can feed"], map(store_limit, RUNS)
        )
