"""The Manic Miner engine against the original program in SkoolKit's C simulator, in CPU time.

Needs skoolkit, and PLAYPROOF_MINER_FILE set to your own snapshot or tape.
"""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from time import process_time

import numba
import numpy as np
from measuring import PLAYPROOF, NotMeasured, Ratio, cost_of

from playproof.games.miner.engine.cavern import PLAYING, states
from playproof.games.miner.engine.rules import step
from playproof.games.miner.files.original import read_original
from playproof.games.miner.files.spectrum_files import memory_of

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
    """SkoolKit's time. Restarts after a death are left out of it, though not out of ours."""
    sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
    from support.miner.spectrum import Spectrum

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


def ratios():
    if not (os.environ.get("PLAYPROOF_MINER_FILE") and find_spec("skoolkit")):
        raise NotMeasured("SkoolKit: pip install skoolkit, and set PLAYPROOF_MINER_FILE to your Manic Miner")
    file = Path(os.environ["PLAYPROOF_MINER_FILE"]).expanduser().resolve()
    caverns = read_original(file)
    run = (
        PLAYPROOF,
        "run",
        "miner",
        "--player",
        "rule",
        "--set",
        f"source={file}",
        "--workers",
        1,
        "--episodes",
    )
    cost_of(*run, 1)  # so that compiling is not timed
    ours = cost_of(*run, 10).cpu
    simulator = simulator_seconds(memory_of(file.read_bytes(), file.suffix), caverns)
    frame = engine_seconds(caverns) / OUR_FRAMES
    yield Ratio(
        "SkoolKit", "A frame of Manic Miner", 1e6 * frame, 1e6 * simulator / SIMULATED_FRAMES, "µs", 200
    )
    yield Ratio(
        "SkoolKit", "200 stored episodes with look-ahead, against 100,000 frames", ours, simulator, "s", 1
    )
