"""Our engine beside the original program, frame by frame.

Set PLAYPROOF_MINER_FILE to your own snapshot or tape, install skoolkit, and run with -s to see the counts.
"""

import os
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest

from playproof.games.miner.engine import cavern as c
from playproof.games.miner.engine.moves import MOVES, is_dead, play_move, tapes
from playproof.games.miner.engine.rules import cell_of, step
from playproof.games.miner.engine.solver import solve
from playproof.games.miner.files.original import read_original
from playproof.games.miner.files.spectrum_files import memory_of

if not os.environ.get("PLAYPROOF_MINER_FILE"):
    pytest.skip("PLAYPROOF_MINER_FILE does not name a copy of the original", allow_module_level=True)

from support.miner.spectrum import Spectrum

FILE = Path(os.environ["PLAYPROOF_MINER_FILE"]).expanduser().resolve()
CAVERNS = dict(enumerate(read_original(FILE), 1))
MEMORY = memory_of(FILE.read_bytes(), FILE.suffix)
FRAMES_EACH = int(os.environ.get("PLAYPROOF_MINER_FRAMES", 300_000)) // len(CAVERNS)
ENDINGS = {c.PLAYING: None, c.COMPLETED: "completed", c.OUT_OF_AIR: "out of air"}
IDLE = [1792, 1792, 69, 1761, 44, 1761, 1761, 28, 1761, 1791]
IDLE += [1761, 28, 1792, 1791, 1792, 104, 1761, 1761, 1773, 1792]

totals = Counter()


@pytest.fixture(scope="module", autouse=True)
def print_totals():
    yield
    print("\nCompared with the original:", ", ".join(f"{count:,} {what}" for what, count in totals.items()))


def slots(start, size, most):
    """The addresses of a list's entries."""
    return range(start, start + size * most, size)


class Pair:
    """Both games, which must agree after every frame."""

    def __init__(self, number):
        self.layout, self.state = CAVERNS[number].layout, c.copy_of(CAVERNS[number].start)
        self.number, self.spectrum = number, Spectrum(MEMORY, number)
        self.memory = np.frombuffer(self.spectrum.memory, np.uint8)
        self.played, self.seen = [], Counter()
        self.key_slots = self.used(slots(32885, 5, 5))
        self.horizontal_slots = self.used(slots(32958, 7, 4))
        self.vertical_slots = self.used(slots(32989, 7, 4)) if number >= 9 else []
        # Where each cell's eight lines of pixels are, in the empty cavern.
        cells = np.arange(c.CELLS)[:, None]
        self.pixels = 28672 + 2048 * (cells // 256) + cells % 256 + 256 * np.arange(8)
        self.kinds = np.full(256, c.FLOOR)
        for address, kind in {32818: c.CRUMBLING, 32827: c.WALL, 32836: c.CONVEYOR}.items():
            self.kinds[self.memory[address]] = kind
        self.kinds[self.memory[[32845, 32854]]] = c.NASTY
        self.kinds[self.memory[32800]] = c.EMPTY
        assert self.ours() == self.theirs()

    def used(self, addresses):
        firsts = [*self.memory[addresses], 255]
        return [address for address in addresses[: firsts.index(255)] if self.memory[address]]

    def put_willy(self, column, row):
        self.state.x, self.state.y, self.state.airborne = column, 8 * row, 0
        address = 23552 + c.COLUMNS * row + column
        self.memory[[32872, 32875, 32876, 32877]] = 16 * row, 0, address % 256, address // 256
        return self

    def play(self, inputs):
        for keys in inputs:
            if self.state.status != c.PLAYING:
                break
            air, goals = int(self.state.air), int(self.state.goals)
            step(self.layout, self.state, keys)
            self.spectrum.step(keys)
            self.played.append(keys)
            ours, theirs = self.ours(), self.theirs()
            if ours["ending"] in ("killed", "out of air"):
                # A lost life leaves the rest of the frame half done.
                ours, theirs = (
                    {k: s[k] for k in ("ending", "willy", "keys", "tiles")} for s in (ours, theirs)
                )
            assert ours == theirs, f"cavern {self.number}, after the keys {''.join(map(str, self.played))}"
            self.count(air - int(self.state.air), goals & ~int(self.state.goals))
        return self

    def count(self, air_used, reached):
        events = {
            "frames": True,
            "keys": reached & c.KEY_BITS,
            "first switches": reached >> c.FIRST_SWITCH & 1,
            "second switches": reached >> c.FIRST_SWITCH & 2,
            "frames in the beam": air_used > 1,
            "breaths past the end of the air": air_used < 0,
            "completions": self.state.status == c.COMPLETED,
            "deaths by guardian": self.state.status == c.HIT_GUARDIAN,
            "by nasty": self.state.status == c.HIT_NASTY,
            "by falling": self.state.status == c.FELL,
            "by lack of air": self.state.status == c.OUT_OF_AIR,
        }
        for counter in (self.seen, totals):
            counter.update({what: int(bool(happened)) for what, happened in events.items()})

    def ours(self):
        layout, state = self.layout, self.state
        h, v = layout.h_count, layout.v_count
        view = {
            "ending": ENDINGS.get(state.status, "killed"),
            "willy": (cell_of(state), state.y, state.frame, state.facing, state.moving),
            "airborne": (state.airborne, state.jump if state.airborne == 1 else 0),
            "air": state.air,
            "keys": [state.key_colour[i] if state.goals >> i & 1 else 0 for i in range(layout.key_count)],
            "horizontal": list(zip(state.h_column, state.h_frame, state.h_right, strict=True))[:h],
            "vertical": list(zip(state.v_frame, state.v_y, state.v_column, state.v_step % 256, strict=True))[
                :v
            ],
            "boss": (state.boss_y, state.boss_rising),
            "tiles": state.tiles[: c.CELLS].tobytes(),
        }
        if layout.boss == c.KONG:
            view["switches"] = [state.goals >> c.FIRST_SWITCH + i & 1 for i in range(2)]
        return view

    def theirs(self):
        memory = self.spectrum.memory
        twice_y, frame, flags, airborne = memory[32872:32876]
        facing = c.LEFT if flags & 1 else c.RIGHT
        tiles = self.kinds[self.memory[24064:24576]]
        crumbling = tiles == c.CRUMBLING
        tiles[crumbling] += (self.memory[self.pixels[crumbling]] != 0).argmax(axis=1)
        view = {
            "ending": self.spectrum.ending,
            "willy": (self.spectrum.word(32876) - 23552, twice_y / 2, frame, facing, flags >> 1),
            "airborne": (airborne, memory[32878] if airborne == 1 else 0),
            "air": 64 * (memory[32956] - 36) + memory[32957] / 4 + 1,
            "keys": [memory[at] for at in self.key_slots],
            "horizontal": [
                (memory[a + 1] % 32, memory[a + 4], memory[a + 6] % 32) for a in self.horizontal_slots
            ],
            "vertical": [tuple(memory[at + 1 : at + 5]) for at in self.vertical_slots],
            "boss": (memory[32988], memory[32987] if self.number == 5 else 0),
            "tiles": tiles.astype(np.uint8).tobytes(),
        }
        if self.number in (8, 12):
            view["switches"] = [memory[29952 + column] == memory[32869] for column in (6, 18)]
        return view


def keys_for(layout, state, moves):
    tape, keys = tapes(1)[0], []
    for move in moves:
        play_move(layout, state, move, tape)
        keys += tape.keys[: tape.frames].tolist()
    return keys


@cache
def solution(number):
    cavern = CAVERNS[number]
    return solve(cavern.layout, cavern.start) or []


def random_keys(random, frames):
    """Any keys, both directions at once too, each held for a while."""
    keys = []
    while len(keys) < frames:
        keys += [random.choice((0, 1, 1, 1, 2, 2, 2, 3, 4, 5, 5, 6, 6, 7))] * random.choice(
            (1, 1, 2, 3, 5, 8, 20)
        )
    return keys[:frames]


def wandering(random, layout, state, frames):
    """Random keys, taken back when they are fatal, so that he lives long and often only just."""
    keys = []
    for _ in range(frames // 10):
        tried, more = c.copy_of(state), random_keys(random, 20)
        for pressed in more:
            if tried.status == c.PLAYING:
                step(layout, tried, pressed)
        if not is_dead(tried):
            state, keys = tried, keys + more
    return keys


@pytest.mark.parametrize("number", CAVERNS)
def test_a_solution_completes_on_the_original(number):
    cavern = CAVERNS[number]
    assert solution(number), "the solver found none"
    pair = Pair(number).play(keys_for(cavern.layout, c.copy_of(cavern.start), solution(number)))
    assert pair.spectrum.ending == "completed"


@pytest.mark.parametrize("number", CAVERNS)
def test_random_play_from_points_along_a_solution(number):
    cavern, random, frames = CAVERNS[number], Random(number), 0
    while frames < FRAMES_EACH:
        moves = solution(number)[: random.choice((0, *[random.randint(0, len(solution(number)))] * 3))]
        pair = Pair(number).play(keys_for(cavern.layout, c.copy_of(cavern.start), moves))
        pair.play(wandering(random, pair.layout, pair.state, random.choice((0, 100, 600))))
        frames += len(pair.play(random_keys(random, 300)).played)


@pytest.mark.parametrize("number", CAVERNS)
def test_standing_still_dies_in_the_known_frame(number):
    assert len(Pair(number).play([0] * 2000).played) == IDLE[number - 1]


def test_the_published_moves_in_cavern_6():
    pair = Pair(6).play([0] * 5)
    log = []
    for name in ("walk_left", "jump_left", "jump_left", "walk_left", "jump_right"):
        keys = keys_for(pair.layout, c.copy_of(pair.state), [MOVES.index(name)])
        log.append((len(keys), pair.play(keys).state.x, pair.state.y // 8))
    assert log == [(7, 14, 3), (20, 9, 3), (22, 4, 4), (6, 3, 4), (18, 7, 3)]


@pytest.mark.parametrize("number", [8, 12])
def test_both_switches_and_the_fall_of_the_beast(number):
    """A solution has no need of the second switch, so he is put down near each, in either order."""
    seen, landings = Counter(), 0
    for seed in range(30):
        random, pair = Random(seed), Pair(number)
        for column in random.choice(((6, 18), (6, 18), (18, 6, 18))):
            pair.put_willy(column + random.randint(-2, 1), 0).play([0] * random.randint(1, 6))
        seen += (
            pair.put_willy(1, 13).play([0] * 15).play(wandering(random, pair.layout, pair.state, 300)).seen
        )
        landings += pair.state.boss_y == 100
    assert min(seen["first switches"], seen["second switches"], landings) > 0


def test_the_beam_burns_air_even_past_its_end():
    cavern, seen = CAVERNS[19], Counter()
    keys = keys_for(cavern.layout, c.copy_of(cavern.start), solution(19))
    for seed in range(40):
        random = Random(seed)
        pair = Pair(19).play(keys[: random.randrange(len(keys))])
        pair.memory[32956], pair.state.air = 36, (pair.state.air - 1) % 64 + 1  # the last of the air
        seen += pair.play(wandering(random, pair.layout, pair.state, 200) + [0] * 200).seen
    assert seen["frames in the beam"] > 100
    assert seen["breaths past the end of the air"] > 0
