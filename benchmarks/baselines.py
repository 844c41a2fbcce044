"""How much of the few lines' lead over random play the automatic players reach, on fresh seeds.

    python benchmarks/baselines.py                   every set of games
    python benchmarks/baselines.py control pig       a set, or one of its games
    python benchmarks/baselines.py FILE.py:GAME=FILE.py:FUNCTION gym:Taxi-v4=FILE.py:FUNCTION room=rule

Each search has a process of its own, on one core.
"""

import argparse
import dataclasses
import resource
import runpy
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

from measuring import print_table

from playproof import games
from playproof.core.episode import ConfiguredGame, at_once
from playproof.experiments.rule_search.rounds import search
from playproof.players.code import code_player
from playproof.players.found.rules import as_player, in_words

FOLDER = Path(__file__).with_name("baseline_games")
OWN = ["dino", "platformer", "room", "miner", "overworld", "arcade"]


def sets():
    """By the name of each set, its games with the few lines for each."""
    found = {"own": {name: f"{name}=rule" for name in OWN}}
    for file in sorted(FOLDER.glob("*.py")):
        defined = runpy.run_path(str(file))
        names = [name.removesuffix("_lines") for name in defined if name.endswith("_lines")]
        addresses = defined.get("ENVIRONMENTS", {})
        found[file.stem] = {n: f"{addresses.get(n, f'{file}:{n}')}={file}:{n}_lines" for n in names}
    return found


def mean_score(configured, player, episodes, seconds):
    """The mean over the first seeds, and how many of them there was time for."""
    game, levels, scores, began = configured.game, configured.conditions.levels, [], time.process_time()
    while len(scores) < episodes and (len(scores) % len(levels) or time.process_time() - began < seconds):
        setup = configured.setup(levels[len(scores) % len(levels)], len(scores) // len(levels))
        cast = {
            name: code_player(role.default or player, game, setup.rng(f"player/{name}"))
            for name, role in game.roles.items()
        }
        scores.append(at_once(configured.play(setup, cast)).outcome.score)
    return fmean(scores), len(scores)


def measure(pair, effort, show):
    address, _, lines = pair.partition("=")
    game = games.find(address)
    configured = ConfiguredGame(game, game.settings())
    began = time.process_time()
    found = search(configured, configured.conditions.levels, effort=effort)
    seconds = time.process_time() - began
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (
        20 if sys.platform == "darwin" else 10
    )

    rules = {**game.rules, "auto": as_player(found.auto.rule)}
    if found.fitted:
        rules["fitted"] = as_player(found.fitted.rule)
    if lines not in rules:
        file, _, name = lines.rpartition(":")
        function = runpy.run_path(file)[name]
        rules[lines] = lambda question, rng: str(function(question))
    configured = ConfiguredGame(dataclasses.replace(game, rules=rules), configured.settings)
    written, episodes = mean_score(configured, lines, 4000, 6 if address in OWN else 1)
    chance, _ = mean_score(configured, "random", episodes, 1)
    auto, _ = mean_score(configured, "auto", episodes, 6)
    fitted = mean_score(configured, "fitted", episodes, 6)[0] if found.fitted else None
    share = ((auto if fitted is None else max(auto, fitted)) - chance) / (written - chance)
    row = [
        address.rpartition(":")[2],
        *(f"{score:.4g}" for score in (chance, written, auto)),
        f"{fitted:.4g}, {found.fitted.rule.fitted_size}" if found.fitted else "",
        f"{share:.0%}",
        f"{seconds:.1f}",
        f"{megabytes:.0f}",
        found.ending + ("" if found.repeatable or found.ending == "time" else ", cut by time"),
    ]
    if show:
        print(
            " | ".join(row), *in_words(found.auto.rule), *filter(None, [found.leak]), sep="\n    ", flush=True
        )
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("games", nargs="*")
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--rules", action="store_true", help="print each rule as it is found")
    given, known = parser.parse_args(), sets()
    single = {name: pair for each in known.values() for name, pair in each.items()}
    pairs = []
    for name in given.games or known:
        if name not in known and name not in single and "=" not in name:
            parser.error(f"{name} is no GAME=LINES pair, nor one of {', '.join([*known, *single])}")
        pairs += known[name].values() if name in known else [single.get(name, name)]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = [pool.submit(measure, pair, given.effort, given.rules).result() for pair in pairs]
    headings = ["Game", "random", "Few lines", "rule:auto", "rule:fitted", "Share", "CPU s", "MB", "Ended by"]
    print_table(headings, rows)


if __name__ == "__main__":
    main()
