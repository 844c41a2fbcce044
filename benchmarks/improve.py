"""The targets of `playproof improve`: two shipped games, planted cures, and false gains.

Usage: improve.py [games] [cures] [false-gains], or improve.py planner PLAYER
"""

import json
import os
import sys
from statistics import fmean

from measuring import PLAYPROOF, cost_of, empty_store, print_table
from planted import Planted, express, yard

import playproof
from playproof.storage.store import Store

TARGETS = {"miner": 0.25, "dino": 0.5}
CURES = {
    "misled": lambda found: "keep left" not in found.instructions,
    "distracted": lambda found: "rumour" in found.drop,
    "unhinted": lambda found: "lamp" in found.instructions and found.sources[-1].from_code,
    "doubtful": lambda found: found.gate is not None and found.sources[-1].from_code,
}
GAME_TRIALS, CURE_TRIALS, HOPELESS_TRIALS = 2, 10, 50
_SHORT_SEARCH = "0.05"  # the planted games' rule is found at once


def games():
    os.environ.pop("PLAYPROOF_SEARCH_EFFORT", None)
    rows = []
    for game, target in GAME_TRIALS * list(TARGETS.items()):
        with empty_store() as folder:
            cost_of(PLAYPROOF, "run", game, "--player", "local", "--episodes", 1)  # to compile and download
            cost = cost_of(PLAYPROOF, "improve", game, "--workers", 1, folder=folder)
            found = playproof.show("last")
        gain, code = found.difference, found.versus_code
        said = f"{gain.mean:+.2f} ({gain.low:+.2f} to {gain.high:+.2f})"
        standing = f"{code.verdict} beside {code.baseline}"
        times = [f"{cost.cpu:.0f} s", f"{cost.wall:.0f} s"]
        rows.append([game, said, target, json.dumps(found.gate), standing, f"{found.calls:,}", *times])
    print_table(["Game", "Gain", "Target", "Gate", "The winner is", "Calls", "CPU", "Clock"], rows)


def _trials(game, fault, count):
    os.environ["PLAYPROOF_SEARCH_EFFORT"] = _SHORT_SEARCH
    with empty_store():
        for trial in range(count):
            yield playproof.improve(game, Planted(fault, trial), seed=1000 * trial, workers=1)


def cures():
    rows = []
    for fault, is_cured in CURES.items():
        for game in (yard, express):
            found = list(_trials(game, fault, CURE_TRIALS))
            cured = sum(each.verdict == "better" and is_cured(each) for each in found)
            gain, calls = fmean(each.difference.mean for each in found), fmean(each.calls for each in found)
            rows.append([fault, game.name, f"{cured} of {len(found)}", f"{gain:+.2f}", f"{calls:,.0f}"])
    print_table(["Player", "Game", "Cured", "Mean gain", "Mean calls"], rows)


def false_gains():
    rows = []
    for fault in ("hopeless", "lucky"):
        for game in (yard, express):
            found = list(_trials(game, fault, HOPELESS_TRIALS))
            tested, better = (
                sum(bool(each.edits) for each in found),
                [each.verdict for each in found].count("better"),
            )
            rows.append([fault, game.name, len(found), tested, better])
    print_table(["Player", "Game", "Searches", "With a winner to test", "Called better"], rows)


def planner(name):
    """What a real model, behind OpenAI's chat protocol, makes of two planted players' mistakes."""
    os.environ["PLAYPROOF_SEARCH_EFFORT"] = _SHORT_SEARCH
    for fault in ("misled", "unhinted"):
        with empty_store():
            found = playproof.improve(express, Planted(fault), planner=name, timeout=3600)
            with Store() as store:
                bodies = store.db.execute("SELECT reply FROM calls WHERE role = 'planner'").fetchall()
        replies = [repr(json.loads(body)["choices"][0]["message"]["content"]) for (body,) in bodies if body]
        print(f"{fault}: {found.summary}", *found.edits, *replies, sep="\n  ", flush=True)


if __name__ == "__main__":
    parts = {"games": games, "cures": cures, "false-gains": false_gains}
    if sys.argv[1:2] == ["planner"]:
        planner(sys.argv[2])
    else:
        for name in sys.argv[1:] or parts:
            parts[name]()
