"""Makes the sample store of the installed version's format, with a record of what that version showed.

Once a format is released its sample never changes. For a new format:

    PYTHONPATH=tests python -m support.store_samples
"""

import json
import os
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

import playproof
from playproof.storage.database import FORMAT  # every release has it there
from support.loopback import Server, answer

FOLDER = Path(__file__).resolve().parents[1] / "storage" / "formats"
# A store holds its model's address, and the server's port changes. So the server is this address's proxy.
PLAYER = "systemone:m-1@http://model.invalid"
SHORT = {"set": {"obstacles": 3}}
STUDY = """
title = "Does a gate help?"
comparisons = [{ a = "gated", b = "alone" }]
defaults = { game = "dino", episodes = 3, seed = 40, set = { obstacles = 3 } }
arms = { alone = {}, gated = { gate = 0.5 } }
"""


def environment(server):
    return {"http_proxy": server.url, "no_proxy": "localhost"}


def fallible(seen):
    double = seen.body["state"]["obstacle"].get("group") == "double"
    return answer(seen, "duck" if double else None, top=0.6 if double else 0.99)


def play():
    playproof.run("dino", "random", episodes=3, name="code", **SHORT)
    playproof.run("dino", PLAYER, episodes=4, gate=0.5, name="model", **SHORT)
    playproof.audit("dino", "rule", episodes=4, against="model", name="audit", **SHORT)
    stopping = {"episodes": 5, "max_calls": 8, "concurrency": 1, **SHORT}
    playproof.run("dino", PLAYER, seed=10, name="stopped run", **stopping)
    playproof.audit("dino", PLAYER, seed=20, name="stopped audit", **stopping)
    if FORMAT > 1:
        Path("study.toml").write_text(STUDY)
        playproof.study("study.toml", PLAYER, name="study")
        playproof.study("study.toml", PLAYER, seed=50, name="stopped study", max_calls=4, concurrency=1)
    if FORMAT > 2:
        playproof.audit("dino", [PLAYER, "always:duck"], episodes=4, seed=60, name="leaderboard", **SHORT)
        playproof.improve("dino", PLAYER, episodes=4, seed=70, keep="facts", name="improve", **SHORT)


def record():
    kinds = {each.name: each.kind for each in playproof.stored()}
    runs = [name for name, kind in kinds.items() if kind in ("run", "audit")]
    return {
        "shown": {name: playproof.show(name) for name in kinds},
        "replayed": {name: playproof.replay(name).verified for name in kinds},
        "decisions": {name: list(playproof.decisions(name, 0)) for name in runs},
    }


if __name__ == "__main__":
    with Server() as server, TemporaryDirectory() as scratch, chdir(scratch):
        server.behave = fallible
        os.environ |= {"PLAYPROOF_HOME": ".playproof", **environment(server)}
        play()
        shutil.copy(".playproof/store.sqlite", FOLDER / f"format-{FORMAT}.sqlite")
        seen = record()
        seen["resumed"] = {name: playproof.resume(name) for name in seen["shown"]}
        (FOLDER / f"format-{FORMAT}.json").write_text(json.dumps(msgspec.to_builtins(seen)) + "\n")
