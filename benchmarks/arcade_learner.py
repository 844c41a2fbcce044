"""The learner's score and time on hidden sets, beside itself with its memory wiped between levels.

Usage: arcade_learner.py [MECHANIC...], where names narrow the pool, and leave the wiped play out.
"""

import sys
from statistics import fmean, stdev
from time import process_time

from playproof.games.arcade import Arcade, Learner

SEEDS = range(5000, 5020)  # none was played while the learner was being built


def sit(seed: int, mechanics: list[str] | None, wiped: bool) -> dict[str, float]:
    with Arcade(seed, mechanics) as env:
        agent, result, obs = Learner(), None, env.reset()
        began = process_time()
        while not obs["done"]:
            if wiped and result:
                agent, result = Learner(), None
            obs, result = env.step(agent(obs, result))
        return env.score() | {"seconds": process_time() - began}


def main() -> None:
    mechanics = sys.argv[1:] or None
    kept, wiped = [], []
    for seed in SEEDS:
        kept.append(sit(seed, mechanics, wiped=False))
        wiped += [] if mechanics else [sit(seed, None, wiped=True)]
        print(f"seed {seed}: {kept[-1]['score']:.3f} in {kept[-1]['seconds']:.0f} s", flush=True)
    for name in kept[0]:
        values = [session[name] for session in kept]
        line = f"{name}: {fmean(values):.3f} (from {min(values):.2f} to {max(values):.2f})"
        if wiped:
            leads = [value - session[name] for value, session in zip(values, wiped, strict=True)]
            error = stdev(leads) / len(leads) ** 0.5
            line += f"; lead over wiped {fmean(leads):+.3f}, standard error {error:.3f}"
        print(line)


if __name__ == "__main__":
    main()
