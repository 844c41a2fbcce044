"""`playproof check` on every game of OpenSpiel and TextArena: how many play, and why the others do not.

It prints a line for each game as it goes. Name games, such as openspiel:go, to check only those. Of
TextArena's many ids for one environment, the shortest stands for them all. Wrappers of OpenSpiel's that need
another game as a parameter are left out.
"""

import json
import os
import resource
import signal
import subprocess
import sys
from collections import Counter

from measuring import PLAYPROOF, empty_store, print_table

CPU_SECONDS = 20  # for each game


def catalogues():
    import open_spiel.python.games  # noqa: F401  (it registers those that are written in Python)
    import pyspiel
    from textarena.envs.registration import ENV_REGISTRY

    shortest = {ENV_REGISTRY[env_id].entry_point: env_id for env_id in sorted(ENV_REGISTRY, key=len)[::-1]}
    names = [f"openspiel:{kind.short_name}" for kind in pyspiel.registered_games() if kind.default_loadable]
    return sorted([*names, *(f"textarena:{env_id}" for env_id in shortest.values())])


def limit():
    os.nice(5)
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 5))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def checked(game):
    """How the check of a game ended, and the reason if it did not pass."""
    env = os.environ | {"PLAYPROOF_PATIENCE": "0"}  # the limit is on CPU time, so a busy machine is no fault
    done = subprocess.run(
        [PLAYPROOF, "check", game, "--json"], capture_output=True, text=True, env=env, preexec_fn=limit
    )
    if done.returncode == 0:
        return "passes", ""
    if done.returncode == -signal.SIGXCPU:
        return "out of time", ""
    if done.returncode == 1 and done.stdout:
        return "fails", json.loads(done.stdout)["findings"][0]
    return "refused" if done.returncode == 2 else "crashes", " ".join(done.stderr.split())[-300:]


if __name__ == "__main__":
    counts = Counter()
    with empty_store():
        for game in sys.argv[1:] or catalogues():
            end, why = checked(game)
            counts[game.partition(":")[0], end] += 1
            print(game, end, why, flush=True)
    print_table(["Library", "Check", "Games"], ((*key, count) for key, count in sorted(counts.items())))
