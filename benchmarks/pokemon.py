"""The CPU time of a whole game of Pokemon, of resuming it at its very end, and of viewing it.

python benchmarks/pokemon.py ROM [SEED]
"""

import gc
import os
import resource
import subprocess
import sys
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time, thread_time

import playproof
from playproof.core.errors import Stop
from playproof.games.pokemon.control import emulator, ram
from playproof.games.pokemon.rom.fixtures import HALL_OF_FAME

JUMPS = 20


def megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def play(rom: str, seed: int) -> None:
    """Play until the Hall of Fame is entered, and stop before the episode is stored."""
    tick, emulating, memory = emulator.Emulator.tick, 0.0, {}

    def timed(self: emulator.Emulator, frames: int) -> None:
        nonlocal emulating
        began = thread_time()
        tick(self, frames)
        emulating += thread_time() - began
        if (badges := self.memory[ram.BADGES]) not in memory:
            memory[badges] = megabytes()
        if self.memory[ram.MAP] == HALL_OF_FAME:
            raise Stop("the game is won")

    emulator.Emulator.tick = timed
    playproof.run("pokemon", "rule", episodes=1, seed=seed, workers=1, set={"rom": rom, "until": "champion"})
    whole = process_time()
    files = list(Path(os.environ["PLAYPROOF_HOME"]).glob("snapshots/*/*"))
    print(f"game: {whole:.1f} s, of which {1 - emulating / whole:.0%} is not the emulator's")
    print(f"peak memory by badge: {list(memory.values())} MB")
    print(f"snapshots: {len(files)}, in {sum(file.stat().st_size for file in files) / 1e6:.1f} MB")


def view() -> None:
    from playproof.web.ui.episodes.scenes import SceneRequest, scenes
    from playproof.web.ui.episodes.stored import stored_episode

    began = process_time()
    episode = stored_episode("last", 0)
    print(f"opening in the web app: {process_time() - began:.1f} s, for {len(episode.turns)} turns")
    jumps = []
    for turn in Random(0).sample(range(len(episode.turns)), JUMPS):
        began = process_time()
        assert scenes(episode, SceneRequest(turn))[0].pictures
        jumps.append(process_time() - began)
    print(f"a jump: {median(jumps):.1f} s, and at most {max(jumps):.1f} s; peak memory {megabytes()} MB")


def children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main(rom: str, seed: str = "7000") -> None:
    with TemporaryDirectory() as os.environ["PLAYPROOF_HOME"]:
        subprocess.run([sys.executable, __file__, "--play", rom, seed], check=True)
        before = children_seconds()
        resume = [sys.executable, "-m", "playproof", "resume", "last", "--workers", "1"]
        subprocess.run(resume, check=True, capture_output=True)
        print(f"resume, from start-up to the result: {children_seconds() - before:.1f} s")
        view()


if __name__ == "__main__":
    gc.set_threshold(100_000)  # as in the command
    if sys.argv[1] == "--play":
        play(sys.argv[2], int(sys.argv[3]))
    else:
        main(*sys.argv[1:])
