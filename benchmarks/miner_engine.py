"""The Manic Miner engine against the original program in SkoolKit's C simulator, in CPU time.

Needs skoolkit, and PLAYPROOF_MINER_FILE set to your own snapshot or tape.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numba
import numpy as np

from playproof.games.miner.cavern import PLAYING, states
from playproof.games.miner.original import read_original
from playproof.games.miner.rules import step
from playproof.games.miner.spectrum_files import memory_of

PLAYPROOF = Path(sys.executable).with_name("playproof")
SIMULATED_FRAMES, OUR_FRAMES = 100_000, 40_000_000
HELD_FOR = 4  # frames that each random input lasts


def random_keys(frames):
    return np.random.default_rng(0).integers(0, 8, frames // HELD_FOR, np.uint8).repeat(HELD_FOR)


@numba.njit
def play(layout, start, room, inputs):
    room[0] = start
    state = room[0]
    for keys in inputs:
        step(layout, state, np.int64(keys))
        if state.status != PLAYING:
            room[0] = start


def engine_seconds(caverns):
    inputs, room = random_keys(OUR_FRAMES // len(caverns)), states(1)
    play(caverns[0].layout, caverns[0].start, room, inputs[:1])
    began = process_time()
    for cavern in caverns:
        play(cavern.layout, cavern.start, room, inputs)
    return process_time() - began


def simulator_seconds(memory, caverns):
    """Restarts after a death are left out of its time, though not out of ours."""
    sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "miner"))
    from spectrum import Spectrum

    seconds = 0
    for number in range(1, len(caverns) + 1):
        spectrum = Spectrum(memory, number)
        seconds -= process_time()
        for keys in random_keys(SIMULATED_FRAMES // len(caverns)).tolist():
            spectrum.step(keys)
            if spectrum.ending:
                seconds += process_time()
                spectrum = Spectrum(memory, number)
                seconds -= process_time()
        seconds += process_time()
    return seconds


def measure(*words):
    """CPU seconds and peak megabytes of a command, run in an empty folder; None if it fails."""
    with TemporaryDirectory() as folder:
        child = subprocess.Popen([PLAYPROOF, *words], cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return None if child.returncode else (usage.ru_utime + usage.ru_stime, megabytes)


def main():
    if not os.environ.get("PLAYPROOF_MINER_FILE"):
        sys.exit("Set PLAYPROOF_MINER_FILE to your own snapshot or tape of Manic Miner.")
    file = Path(os.environ["PLAYPROOF_MINER_FILE"]).expanduser().resolve()
    caverns = read_original(file)

    # The commands go first, since a child's peak memory starts at that of its parent.
    source = ("--set", f"source={file}", "--json")
    measure("run", "miner", "--player", "rule", "--episodes", "1", *source)  # so that compiling is not timed
    run = measure("run", "miner", "--player", "rule", "--episodes", "10", *source)
    measure("solve", "miner", *source)
    solve = measure("solve", "miner", *source)

    simulator = simulator_seconds(memory_of(file.read_bytes(), file.suffix), caverns)
    ours, theirs = OUR_FRAMES / engine_seconds(caverns), SIMULATED_FRAMES / simulator
    print(f"simulator: {theirs:,.0f} frames a second, {simulator:.1f} s for {SIMULATED_FRAMES:,}")
    print(f"engine:    {ours:,.0f} frames a second, {ours / theirs:,.0f} times as many (target: 200)")
    if run:
        print(
            f"run:       {run[0]:.1f} s, {run[0] / simulator:.2f} of the simulator's time (target: under 1)"
        )
    if solve:
        print(f"solve:     {solve[0]:.1f} s and {solve[1]:.0f} MB (target: about 30 s, and under 1,000 MB)")
    if not (run and solve):
        sys.exit("A playproof command failed, so it was not timed.")


if __name__ == "__main__":
    main()
