"""A program that asks a decision model which track a mine cart should take. It knows nothing of playproof.

playproof audit "program:python examples/mine_cart.py --seed {seed}" --set score='score=(\\d+)'
"""

import argparse
import json
import os
import random
from urllib.request import Request, urlopen

TRACKS = ["left", "middle", "right"]
WORTH = {"gold": 3, "coal": 1, "nothing": 0, "rockfall": -2}


def ask(state, ahead):
    tracks = {track: {"ahead": what} for track, what in ahead.items()}
    question = {"type": "choice", "instructions": "Take the track with gold.", "criteria": tracks}
    body = {"model": "jev-latest", "state": state, "questions": {"track": question}}
    headers = {
        "Authorization": f"Bearer {os.environ['TYPESAFE_API_KEY']}",
        "Content-Type": "application/json",
    }
    request = Request(f"{os.environ['TYPESAFE_BASE_URL']}/v1/systemone", json.dumps(body).encode(), headers)
    with urlopen(request, timeout=10) as response:
        return json.load(response)["answers"]["track"]["choice"]


def play(seed):
    rng, load = random.Random(seed), 0
    for junctions_left in range(12, 0, -1):
        ahead = dict(zip(TRACKS, rng.sample(list(WORTH), 3), strict=True))
        try:
            track = ask({"load": load, "junctions_left": junctions_left}, ahead)
        except OSError:  # with no answer, it keeps clear of rockfalls
            track = next(track for track in TRACKS if ahead[track] != "rockfall")
        load = max(0, load + WORTH[ahead[track]])
    return load


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int)
    print(f"score={play(parser.parse_args().seed)}")
