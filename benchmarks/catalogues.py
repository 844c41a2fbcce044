"""`playproof check` on every game of OpenSpiel and TextArena: how many play, and why the others do not.

It prints a line for each game as it goes. Name games, such as openspiel:go, to check only those. Of
TextArena's many ids for one environment, the shortest stands for them all. Wrappers of OpenSpiel's that need
another game as a parameter are left out.
"""

import multiprocessing
import os
import resource
import signal
import sys
from collections import Counter

import open_spiel.python.games  # noqa: F401  (it registers those that are written in Python)
import pyspiel
from measuring import empty_store, print_table
from textarena.envs.registration import ENV_REGISTRY

from playproof import BadInput, check

CPU_SECONDS = 10  # for each game
FORKS = multiprocessing.get_context("fork")  # so that the libraries are imported once


def catalogues():
    shortest = {ENV_REGISTRY[env_id].entry_point: env_id for env_id in sorted(ENV_REGISTRY, key=len)[::-1]}
    names = [f"openspiel:{kind.short_name}" for kind in pyspiel.registered_games() if kind.default_loadable]
    return sorted([*names, *(f"textarena:{env_id}" for env_id in shortest.values())])


def tell(game, pipe):
    """Check a game within the limit, in a process of its own."""
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 5))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # some games print
    try:
        findings = check(game)
    except BadInput as refusal:
        pipe.send(("refused", f"{refusal!s:.400}"))
    else:
        pipe.send(("fails", f"{findings[0]:.400}") if findings else ("passes", ""))


def checked(game):
    """How the check of a game ended, and the reason if it did not pass."""
    reading, writing = FORKS.Pipe(duplex=False)
    process = FORKS.Process(target=tell, args=(game, writing))
    process.start()
    process.join()
    if reading.poll():
        return reading.recv()
    return ("out of time", "") if process.exitcode == -signal.SIGXCPU else ("crashes", process.exitcode)


if __name__ == "__main__":
    os.environ["PLAYPROOF_PATIENCE"] = "0"  # the limit is on CPU time, so a busy machine is no fault
    counts = Counter()
    with empty_store():
        for game in sys.argv[1:] or catalogues():
            end, why = checked(game)
            counts[game.partition(":")[0], end] += 1
            print(game, end, why, flush=True)
    print_table(["Library", "Check", "Games"], ((*key, count) for key, count in sorted(counts.items())))
