"""Every rule, in small caverns built here. The expected numbers are those of the 1983 game."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playproof.games.miner.engine import cavern as c
from playproof.games.miner.engine.cavern import JUMP, LEFT, RIGHT
from playproof.games.miner.engine.guardians import boss_sprite
from playproof.games.miner.engine.moves import MOVES, play_move, tapes, try_moves
from playproof.games.miner.engine.rules import shift_guardians, step

BLOCK = [0xFFFF] * 16
BACKGROUND = 32
GATE_SWITCH, TRAPDOOR_SWITCH = 1 << c.FIRST_SWITCH, 2 << c.FIRST_SWITCH


def cell(column, row):
    return 32 * row + column


def dot(x, y):
    return [0x8000 >> x if line == y else 0 for line in range(16)]


class Room:
    """Walls at the sides and a floor in row 15, with Willy facing right and the portal out of the way."""

    def __init__(self, column=10, row=13, **state):
        self.layout, self.state = c.blank_layout(), c.blank_state()
        self.layout.willy_sprites[:] = BLOCK
        self.layout.colours[:] = self.layout.background_colour = BACKGROUND
        self.layout.floor_colour, self.layout.wall_colour = 8 * c.FLOOR, 8 * c.WALL
        self.layout.portal_cell = cell(29, 0)
        self.put(c.FLOOR, range(32), 15).put(c.WALL, (0, 31), range(16))
        self.set(**{"x": column, "y": 8 * row, "air": 1000} | state)

    def set(self, **state):
        for name, value in state.items():
            self.state[name] = value
        return self

    def put(self, tile, columns, rows):
        cells = np.add.outer(32 * np.array(rows), np.array(columns))
        self.state.tiles[cells], self.layout.colours[cells] = (
            tile,
            8 * tile + 64 * (tile > c.WALL) or BACKGROUND,
        )
        return self

    def belt(self, way, columns=range(1, 31), row=15):
        self.layout.conveyor = way
        return self.put(c.CONVEYOR, columns, row)

    def key(self, column, row):
        i = self.layout.key_count
        self.layout.key_count, self.layout.key_cell[i], self.state.key_colour[i] = i + 1, cell(column, row), 3
        return self.set(goals=self.state.goals | 1 << i)

    def portal(self, column, row):
        self.layout.portal_cell = cell(column, row)
        return self

    def horizontal(self, column, row, left, right, frame=0, slow=False, sprite=BLOCK, colour=2):
        layout, state, i = self.layout, self.state, self.layout.h_count
        layout.h_count, layout.h_row[i], layout.h_left[i], layout.h_slow[i] = i + 1, row, left, slow
        layout.h_sprites[i], layout.h_colour[i] = sprite, colour
        state.h_column[i], state.h_frame[i], state.h_right[i] = column, frame, right
        return self

    def vertical(self, column, y, by, top, bottom, sprite=BLOCK, skylab=False):
        layout, state, i = self.layout, self.state, self.layout.v_count
        layout.v_count, layout.v_top[i], layout.v_bottom[i], layout.skylabs = i + 1, top, bottom, skylab
        layout.v_sprites[i], layout.v_colour[i] = sprite, 2
        state.v_column[i], state.v_y[i], state.v_step[i] = column, y, by
        return self

    def boss(self, kind, bottom):
        self.layout.boss, self.layout.boss_column, self.layout.boss_bottom = kind, 15, bottom
        self.layout.boss_sprites[:] = BLOCK
        return self

    def kong(self):
        layout = self.boss(c.KONG, 100).layout
        layout.switch_cell, layout.gate_cell = (6, 18), (cell(17, 11), cell(17, 12))
        layout.trapdoor_cell = cell(15, 2), cell(16, 2)
        self.put(c.FLOOR, range(1, 31), 2).put(c.WALL, 17, (11, 12))
        return self.set(goals=self.state.goals | GATE_SWITCH | TRAPDOOR_SWITCH)

    def beam(self, column):
        self.layout.beam_column = column
        return self

    def press(self, keys, frames=1):
        for _ in range(frames):
            assert self.state.status == c.PLAYING
            step(self.layout, self.state, keys)
        return self

    def trace(self, keys, frames, read):
        return [read(self.press(keys).state) for _ in range(frames)]

    def until_the_end(self, keys=0):
        """How it ends, and in which frame."""
        frames = 0
        while self.state.status == c.PLAYING:
            self.press(keys)
            frames += 1
        return self.state.status, frames

    def move(self, name):
        tape = tapes(1)[0]
        play_move(self.layout, self.state, MOVES.index(name), tape)
        return tape.keys[: tape.frames].tolist()

    def outlook(self):
        """The moves that kill, and those that are dead ends."""
        after, dead_end = c.states(8), np.zeros(8, bool)
        try_moves(self.layout, self.state, after, tapes(8), dead_end)
        return set(np.array(MOVES)[after.status > c.COMPLETED]), set(np.array(MOVES)[dead_end])

    def tile(self, column, row):
        return self.state.tiles[cell(column, row)]

    @property
    def pixel(self):
        return pixel_x(self.state), self.state.y


def pixel_x(state):
    return 8 * state.x + 2 * state.frame


def height(state):
    return state.y


def ledge(row, **state):
    """He stands at the very end of it, so one frame to the right takes him off."""
    return Room(10, row - 2, frame=3, **state).put(c.FLOOR, range(5, 11), row)


# Walking


def test_he_walks_two_pixels_a_frame_and_stops_at_once():
    room = Room()
    assert room.trace(RIGHT, 5, lambda s: (s.x, s.frame)) == [(10, 1), (10, 2), (10, 3), (11, 0), (11, 1)]
    assert room.press(0, 3).pixel == (90, 104)


def test_turning_takes_a_frame():
    assert Room().trace(LEFT, 3, lambda s: (s.facing, pixel_x(s))) == [(LEFT, 80), (LEFT, 78), (LEFT, 76)]


def test_both_directions_at_once_change_nothing():
    assert Room().press(LEFT | RIGHT, 3).pixel == (80, 104)
    assert Room().press(RIGHT).press(LEFT | RIGHT, 3).pixel == (88, 104)


@pytest.mark.parametrize("row", [13, 14])
def test_a_wall_at_his_head_or_feet_stops_him(row):
    assert Room().put(c.WALL, 13, row).press(RIGHT, 20).pixel == (94, 104)
    assert Room().put(c.WALL, 8, row).press(LEFT, 20).pixel == (72, 104)


@pytest.mark.parametrize("tile", [c.FLOOR, c.CRUMBLING, c.CONVEYOR])
def test_only_walls_block(tile):
    assert Room().put(tile, 13, (13, 14)).press(RIGHT, 20).pixel == (120, 104)


def test_the_edges_of_the_grid_stop_him_where_there_is_no_wall():
    room = Room().put(c.EMPTY, (0, 31), range(15))
    assert room.press(LEFT, 60).pixel == (0, 104)
    assert room.press(RIGHT, 200).pixel == (246, 104)


# Jumping and falling


def test_the_arc_of_a_jump():
    room = Room().press(RIGHT | JUMP)
    assert room.pixel == (82, 104)
    rise = [104 - y for y in room.trace(LEFT, 18, height)]  # no steering in the air
    assert rise == [4, 8, 11, 14, 16, 18, 19, 20, 20, 20, 19, 18, 16, 14, 11, 8, 4, 0]
    assert (room.pixel, room.state.airborne) == ((116, 104), 6)
    assert room.press(0).state.airborne == 0


def test_a_jump_in_the_frame_of_a_turn_is_vertical():
    assert Room().press(LEFT | JUMP).press(LEFT, 8).pixel == (80, 84)


@pytest.mark.parametrize(("row", "frames"), [(13, 13), (14, 16)])
def test_he_jumps_through_a_floor_lands_on_it_and_walks_in_the_same_frame(row, frames):
    room = Room().put(c.FLOOR, range(9, 14), row).press(JUMP).press(RIGHT, frames - 1)
    assert room.state.airborne == 1
    assert (room.press(RIGHT).pixel, room.state.airborne) == ((82, 8 * row - 16), 0)


def test_a_floor_three_rows_up_is_out_of_reach():
    assert Room().put(c.FLOOR, range(9, 14), 12).press(JUMP).press(0, 19).pixel == (80, 104)


@pytest.mark.parametrize("column", [10, 11])
def test_a_ceiling_ends_a_jump(column):
    room = Room().put(c.WALL, column, 11).press(RIGHT | JUMP)
    assert room.trace(0, 6, lambda s: (s.y, s.airborne)) == [
        (100, 1),
        (96, 1),
        (96, 2),
        (100, 3),
        (104, 4),
        (104, 0),
    ]
    assert room.pixel == (86, 104)


def test_a_blocked_jump_goes_on_sideways_once_clear():
    room = Room(frame=3).put(c.WALL, 12, 14).press(RIGHT | JUMP)
    assert room.trace(0, 3, pixel_x) == [86, 88, 90]


def test_a_fall_is_vertical_and_starts_after_a_frame():
    assert ledge(13).trace(RIGHT, 7, lambda s: (pixel_x(s), s.y)) == [
        *[(88, y) for y in (88, 88, 92, 96, 100, 104)],
        (90, 104),
    ]


@pytest.mark.parametrize(("rows", "status"), [(4, c.PLAYING), (5, c.FELL)])
def test_walking_off_an_edge_is_safe_down_to_four_rows(rows, status):
    assert ledge(15 - rows).press(RIGHT).press(0, 2 + 2 * rows).state.status == status


@pytest.mark.parametrize(("rows", "status"), [(2, c.PLAYING), (3, c.FELL)])
def test_jumping_off_an_edge_is_safe_down_to_two_rows(rows, status):
    assert ledge(15 - rows).press(RIGHT | JUMP).press(0, 19 + 2 * rows).state.status == status


# Conveyors and crumbling floors


def test_a_conveyor_turns_him_and_carries_him_and_then_no_key_stops_him():
    room = Room().belt(LEFT)
    assert room.trace(0, 3, pixel_x) == [80, 78, 76]
    assert room.trace(RIGHT, 2, pixel_x) == [74, 72]


@pytest.mark.parametrize("column", [10, 11])
def test_a_conveyor_under_one_foot_is_enough(column):
    assert Room().belt(RIGHT, column).press(0).pixel == (82, 104)


def test_he_walks_against_a_conveyor_until_he_lets_go():
    room = Room().belt(LEFT, range(12, 20))
    assert room.press(RIGHT, 12).pixel == (104, 104)
    assert room.press(0).trace(RIGHT, 3, pixel_x) == [104, 104, 104]
    assert room.press(0).trace(RIGHT, 2, pixel_x) == [100, 98]


def test_after_a_fall_he_can_only_stand_against_a_conveyor():
    assert ledge(13).belt(LEFT).press(RIGHT, 20).pixel == (88, 104)


def test_a_crumbling_floor_bears_him_for_eight_frames():
    room = Room(row=11).put(c.CRUMBLING, (10, 11), 13).press(0, 7)
    assert room.tile(10, 13) == room.tile(11, 13) == c.CRUMBLING + 7
    assert (room.press(0).tile(10, 13), room.state.airborne) == (c.EMPTY, 0)
    assert room.press(0).state.airborne == 2


def test_take_off_and_landing_wear_a_floor_and_the_wear_stays():
    room = Room(row=11).put(c.CRUMBLING, (10, 11), 13).press(JUMP).press(0, 18)
    assert room.tile(10, 13) == c.CRUMBLING + 1
    assert room.press(0).tile(10, 13) == c.CRUMBLING + 2


def test_a_nasty_under_his_left_foot_spares_the_floor_under_his_right():
    assert Room().put(c.NASTY, 10, 15).put(c.CRUMBLING, 11, 15).press(0).tile(11, 15) == c.CRUMBLING
    assert Room().put(c.NASTY, 11, 15).put(c.CRUMBLING, 10, 15).press(0).tile(10, 15) == c.CRUMBLING + 1


# Nasties, keys, the portal and air

AROUND_HIM = [(column, row) for row in range(9, 14) for column in range(9, 13)]


def on_a_shelf():
    return Room(row=10).put(c.FLOOR, range(5, 15), 12)


def test_a_nasty_kills_in_six_cells():
    deadly = [at for at in AROUND_HIM if on_a_shelf().put(c.NASTY, *at).press(0).state.status == c.HIT_NASTY]
    assert deadly == [(10, 10), (11, 10), (10, 11), (11, 11), (10, 12), (11, 12)]


def test_he_takes_keys_in_four_cells_when_aligned_and_six_when_not():
    def taken(room):
        return [at for at in AROUND_HIM if not room().key(*at).press(0).state.goals]

    four = [(10, 10), (11, 10), (10, 11), (11, 11)]
    assert taken(lambda: Room(row=10)) == four
    assert taken(lambda: Room(row=10, airborne=2)) == [*four, (10, 12), (11, 12)]


def test_each_key_has_its_own_bit():
    state = Room().key(20, 5).key(21, 5).key(22, 5).key(23, 5).key(11, 14).press(0).state
    assert (state.goals, state.touched) == (0b01111, 0b10000)


def test_a_key_in_a_tile_is_not_taken_unless_the_tile_is_white():
    room = Room().put(c.FLOOR, (11, 20), 14).key(11, 14).key(20, 14)
    assert room.press(0).state.goals == 0b11
    room.layout.colours[cell(20, 14)] = 7
    assert room.press(0).state.goals == 0b01


@pytest.mark.parametrize(("colour", "goals"), [(7, 0), (71, 0), (6, 1)])
def test_a_white_guardian_takes_a_key(colour, goals):
    assert Room().key(21, 6).horizontal(20, 5, 20, 25, colour=colour).press(0).state.goals == goals


def test_a_guardian_on_a_key_keeps_it_from_him():
    assert Room().key(11, 14).horizontal(11, 13, 11, 25, sprite=[0] * 16).press(0).state.goals == 1


def test_a_keys_ink_cycles():
    assert Room().key(20, 5).set(key_colour=35).trace(0, 5, lambda s: s.key_colour[0]) == [38, 37, 36, 35, 38]


def test_the_portal_takes_him_when_his_top_left_cell_is_its_own():
    assert Room().portal(12, 13).until_the_end(RIGHT) == (c.COMPLETED, 8)
    assert Room().portal(10, 11).until_the_end(JUMP) == (c.COMPLETED, 4)


def test_a_closed_portal_lets_him_pass():
    room = Room().portal(12, 13).key(20, 5).press(RIGHT, 16)
    assert (room.pixel, room.state.status, room.state.touched) == ((112, 104), c.PLAYING, 1 << c.PORTAL)


def test_the_portal_opens_in_the_frame_of_the_last_key():
    assert Room().portal(12, 13).key(13, 13).until_the_end(RIGHT) == (c.COMPLETED, 8)


def test_air_runs_out():
    assert Room(air=25).until_the_end() == (c.OUT_OF_AIR, 25)


def test_death_beats_the_portal_which_beats_the_air():
    assert Room(air=8).portal(12, 13).until_the_end(RIGHT) == (c.COMPLETED, 8)
    assert Room().portal(12, 13).put(c.NASTY, 13, 13).until_the_end(RIGHT) == (c.HIT_NASTY, 8)
    assert Room().portal(12, 13).vertical(13, 104, 0, 0, 112).until_the_end(RIGHT) == (c.HIT_GUARDIAN, 8)


# Guardians


def patrol(state):
    return state.h_column[0], state.h_frame[0]


def test_a_horizontal_guardian_turns_at_its_limits():
    assert Room().horizontal(20, 5, 20, 21).trace(0, 16, patrol) == [
        *[(20, 1), (20, 2), (20, 3), (21, 0), (21, 1), (21, 2), (21, 3)],
        *[(21, 7), (21, 6), (21, 5), (21, 4), (20, 7), (20, 6), (20, 5), (20, 4), (20, 0)],
    ]


@pytest.mark.parametrize(("air", "frames"), [(1792, [0, 1, 1, 2]), (1761, [1, 1, 2, 2])])
def test_a_slow_guardian_keeps_time_with_the_air(air, frames):
    assert Room(air=air).horizontal(20, 5, 20, 25, slow=True).trace(0, 4, lambda s: s.h_frame[0]) == frames


def test_a_vertical_guardian_pauses_to_turn_and_never_reaches_its_bottom():
    room = Room().vertical(20, 3, 3, 0, 9)
    seen = room.trace(0, 6, lambda s: (s.v_y[0], s.v_frame[0]))
    assert seen == [(6, 1), (6, 2), (3, 3), (0, 0), (0, 1), (3, 2)]


def test_guardians_of_both_kinds_kill():
    assert Room().horizontal(14, 13, 5, 20, frame=7).until_the_end() == (c.HIT_GUARDIAN, 12)
    assert Room().vertical(11, 80, 2, 0, 112).until_the_end() == (c.HIT_GUARDIAN, 5)


@pytest.mark.parametrize(
    ("willy", "column", "y", "guardian", "hit"),
    [
        ((12, 3), 10, 104, (12, 3), True),
        ((12, 3), 10, 104, (13, 3), False),
        ((12, 3), 10, 104, (12, 4), False),
        ((12, 3), 11, 104, (4, 3), True),
        ((12, 3), 11, 104, (12, 3), False),
        ((0, 0), 9, 89, (8, 15), True),
        ((0, 0), 9, 88, (8, 15), False),
        ((15, 15), 11, 109, (7, 10), True),
    ],
)
def test_only_a_pixel_on_a_pixel_is_a_collision(willy, column, y, guardian, hit):
    room = Room().vertical(column, y, 0, 0, 112, sprite=dot(*guardian))
    room.layout.willy_sprites[:] = dot(*willy)
    assert room.press(0).state.status == (c.HIT_GUARDIAN if hit else c.PLAYING)


@pytest.mark.parametrize(("facing", "sprite"), [(RIGHT, 2), (LEFT, 6)])
@pytest.mark.parametrize(("frame", "status"), [(0, c.HIT_GUARDIAN), (1, c.PLAYING)])
def test_a_collision_uses_the_sprites_of_this_frame(facing, sprite, frame, status):
    room = Room(frame=2, facing=facing).horizontal(10, 13, 5, 20, frame, sprite=[dot(i, 0) for i in range(8)])
    room.layout.willy_sprites[:] = 0
    room.layout.willy_sprites[sprite] = dot(1, 0)
    assert room.press(0).state.status == status


def test_guardians_can_be_switched_off():
    def room(guardians):
        return Room(15, 13, guardians=guardians, air=200).boss(c.EUGENE, 100).horizontal(15, 13, 5, 20)

    assert room(c.ALL_GUARDIANS).until_the_end() == (c.HIT_GUARDIAN, 1)
    assert room(c.BOSS_ONLY).until_the_end() == (c.HIT_GUARDIAN, 89)
    assert room(c.NO_GUARDIANS).until_the_end() == (c.OUT_OF_AIR, 200)


@pytest.mark.parametrize("frames", [1, 6, 37])
def test_shifting_the_guardians_is_like_waiting_but_costs_no_air(frames):
    def room():
        return Room().horizontal(20, 5, 20, 25, slow=True).vertical(3, 8, 3, 0, 50).boss(c.EUGENE, 20)

    shifted = room()
    shift_guardians(shifted.layout, shifted.state, frames)
    assert shifted.state.tobytes() == room().press(0, frames).set(air=1000).state.tobytes()


def test_a_skylab_falls_crashes_and_returns_eight_columns_on():
    room = Room().vertical(27, 2, 3, 2, 7, skylab=True)
    seen = room.trace(0, 10, lambda s: (s.v_column[0], s.v_y[0], s.v_frame[0]))
    assert seen == [(27, 5, 0), *[(27, 8, frame) for frame in range(8)], (3, 2, 0)]


def test_a_skylab_kills_while_it_explodes():
    room = Room().vertical(10, 104, 1, 0, 104, sprite=[[0] * 16] * 7 + [BLOCK], skylab=True)
    assert room.until_the_end() == (c.HIT_GUARDIAN, 7)


# Eugene and the Kong Beast


def test_eugene_goes_down_and_up_while_a_key_is_left():
    ys = Room().key(25, 5).boss(c.EUGENE, 88).trace(0, 177, lambda s: s.boss_y)
    assert ys == [*range(1, 88), *range(87, 0, -1), 1, 2, 3]


def test_eugene_sinks_and_stays_once_the_keys_are_gone():
    room = Room(boss_y=84, boss_rising=True).boss(c.EUGENE, 88)
    assert room.trace(0, 8, lambda s: s.boss_y) == [85, 86, 87, 87, 87, 87, 87, 87]


def test_the_first_switch_flips_from_two_cells():
    cells = [(column, row) for column in range(3, 9) for row in (0, 1)]
    assert [at for at in cells if Room(*at).kong().press(0).state.touched == GATE_SWITCH] == [(5, 0), (6, 0)]


def test_the_gate_opens_in_the_ninth_frame_and_frees_a_guardian():
    room = Room(5, 0).kong().horizontal(3, 13, 1, 9).horizontal(11, 11, 11, 15)
    room.layout.freed_guardian, room.layout.freed_right = 1, 18

    def gate():
        return room.tile(17, 11), room.tile(17, 12), *room.state.h_right[:2]

    room.press(0).set(x=2).press(0, 7)
    assert gate() == (c.WALL, c.WALL, 9, 15)
    room.press(0)
    assert gate() == (c.EMPTY, c.EMPTY, 9, 18)


def test_the_second_switch_works_only_after_the_first_and_drops_the_beast():
    room = Room(18, 0).kong().press(0, 3)
    assert (room.state.goals, room.state.boss_y, room.tile(15, 2)) == (
        GATE_SWITCH | TRAPDOOR_SWITCH,
        0,
        c.FLOOR,
    )
    room.set(x=6).press(0).set(x=17)
    assert room.trace(0, 27, lambda s: s.boss_y) == [*range(4, 101, 4), 100, 100]
    assert (room.state.goals, room.tile(15, 2), room.tile(16, 2)) == (0, c.EMPTY, c.EMPTY)


def test_the_beast_kills_while_it_sits_but_not_as_it_falls():
    assert Room(12, 0).kong().until_the_end(RIGHT) == (c.HIT_GUARDIAN, 8)
    assert Room(15, 13, air=50).kong().set(goals=0).until_the_end() == (c.OUT_OF_AIR, 50)


def test_the_beast_changes_pose_every_eight_frames():
    room = Room(air=1761).kong()
    assert room.trace(0, 17, lambda s: boss_sprite(room.layout, s)) == [1] * 8 + [0] * 8 + [1]


# The beam


def air_used(room):
    return 1000 - room.press(0).state.air


@pytest.mark.parametrize(("column", "used"), [(9, 1), (10, 9), (11, 9), (12, 1)])
def test_the_beam_burns_four_units_in_each_of_his_cells(column, used):
    assert air_used(Room().beam(column)) == used


def test_the_beam_burns_three_cells_when_he_is_not_aligned():
    assert air_used(Room(row=10, airborne=2).beam(10)) == 13


@pytest.mark.parametrize("tile", [c.FLOOR, c.WALL])
def test_floor_and_wall_stop_the_beam(tile):
    assert air_used(Room().beam(10).put(tile, 10, 5)) == 1


def test_anything_else_turns_the_beam():
    assert air_used(Room().beam(23).horizontal(23, 13, 20, 25)) == 9
    assert air_used(Room().beam(23).key(23, 14)) == 9
    assert air_used(Room().beam(23).key(23, 5)) == 1
    assert air_used(Room().beam(23).key(23, 5).put(c.CONVEYOR, 11, 5)) == 9


@pytest.mark.parametrize(("y", "used"), [(24, 9), (16, 1)])
def test_a_vertical_guardian_turns_the_beam_with_a_third_row(y, used):
    assert air_used(Room().beam(23).key(23, 5).vertical(9, y, 0, 0, 100)) == used


def test_air_that_runs_out_in_the_beam_wraps_and_he_lives():
    state = Room(air=3).beam(10).press(0).state
    assert (state.status, state.air) == (c.PLAYING, 58)


# Quirks


def test_the_ceiling_test_also_works_on_the_way_down():
    room = Room(y=100, airborne=1, jump=17).put(c.WALL, 10, 13).put(c.EMPTY, (10, 11), 15).press(0)
    assert (room.state.y, room.state.airborne) == (112, 2)


def test_he_can_sink_through_the_corner_of_a_wall_and_walk_inside_it():
    room = Room(11).put(c.WALL, 16, 14).press(RIGHT | JUMP).press(0, 19)
    assert room.pixel == (120, 96)  # from two pixels further on, he lands on top
    room = Room(frame=3).put(c.WALL, 16, 14).press(RIGHT | JUMP).press(0, 19)
    assert (room.pixel, room.state.airborne) == ((122, 104), 0)
    assert room.press(RIGHT, 8).pixel == (138, 104)


def test_a_nasty_under_one_foot_cancels_a_landing_and_he_may_drop_through():
    def landing(tile):
        room = Room(y=86, frame=3, moving=True, airborne=1, jump=12).put(c.FLOOR, range(11, 16), 13)
        return room.put(tile, 10, 13).press(0, 7).state

    assert (landing(c.EMPTY).y, landing(c.NASTY).y, landing(c.NASTY).status) == (88, 104, c.PLAYING)


# The moves


@pytest.mark.parametrize(
    ("name", "keys", "x"),
    [
        ("walk_right", [RIGHT] * 4, 88),
        ("walk_left", [LEFT] * 5, 72),
        ("jump_right", [RIGHT | JUMP] * 2 + [RIGHT] * 18, 118),
        ("jump_left", [LEFT] + [LEFT | JUMP] * 2 + [LEFT] * 18, 42),
        ("jump_up", [JUMP] * 2 + [0] * 18, 80),
        ("wait", [0] * 4, 80),
        ("step_right", [RIGHT] * 2, 84),
        ("step_left", [LEFT] * 3, 76),
    ],
)
def test_the_eight_moves(name, keys, x):
    room = Room()
    assert (room.move(name), room.pixel) == (keys, (x, 104))


def test_a_walk_gives_up_after_eight_frames():
    assert Room().put(c.WALL, 12, 13).move("walk_right") == [RIGHT] * 8


def test_waiting_on_a_conveyor_holds_against_it():
    room = Room().belt(LEFT)
    assert (room.move("wait"), room.pixel) == ([RIGHT] * 4, (80, 104))


def test_a_fall_holds_against_a_conveyor_below_unless_a_floor_is_between():
    assert ledge(13).move("step_right") == [RIGHT] * 2 + [0] * 5
    assert ledge(13).belt(RIGHT, 12).move("step_right") == [RIGHT] * 2 + [LEFT] * 5
    assert ledge(13).belt(RIGHT, 12).put(c.FLOOR, 12, 14).move("step_right") == [RIGHT] * 2 + [0] * 3


def test_death_or_completion_ends_a_move_at_once():
    assert len(Room(air=5).move("jump_right")) == 5
    assert len(Room().portal(10, 11).move("jump_up")) == 4


def test_a_move_that_only_puts_off_a_death_is_a_dead_end():
    def room():  # to his right is a closed shaft, with a worn floor over nasties
        room = ledge(8).put(c.WALL, (10, 13), range(9, 15)).put(c.WALL, 13, range(9))
        return room.put(c.CRUMBLING + 6, (11, 12), 12).put(c.NASTY, (11, 12), 15)

    assert room().outlook()[1] >= {"walk_right", "step_right"}
    assert not room().outlook()[1] & {"wait", "walk_left", "step_left", "jump_up"}


@pytest.mark.parametrize(("air", "dead_end"), [(12, True), (13, False)])
def test_the_look_ahead_is_four_moves(air, dead_end):
    """A wait takes four frames, and the shortest move two."""
    deadly, dead_ends = Room(air=air).outlook()
    assert (deadly, "wait" in dead_ends) == ({"jump_left", "jump_right", "jump_up"}, dead_end)


def test_completing_counts_as_surviving():
    assert "wait" not in Room(air=12).portal(11, 13).outlook()[1]


# Any cavern


def random_room(random):
    """Not even walled in."""
    room = Room(random.randrange(31), random.randrange(15), air=600).key(random.randrange(32), 5)
    room.put(c.EMPTY, range(32), range(16)).belt(random.choice((LEFT, RIGHT)), 5)
    for tile in random.choices((c.FLOOR, c.WALL, c.CONVEYOR, c.CRUMBLING, c.NASTY), (9, 6, 3, 6, 0.3), k=120):
        room.put(tile, random.randrange(32), random.randrange(16))
    return room.horizontal(3, 2, 1, 20, slow=True).vertical(25, 8, 3, 0, 40).beam(random.randrange(32))


@given(st.integers(), st.lists(st.sampled_from(MOVES), min_size=30, max_size=60))
def test_he_stays_on_the_grid_and_a_tape_replays_to_the_same_state(seed, moves):
    room, replay = random_room(Random(seed)), random_room(Random(seed))
    for name in moves:
        for keys in room.move(name):
            state = replay.press(keys).state
            assert 0 <= state.x <= 30
            assert 0 <= state.y <= 120
        assert room.state.tobytes() == replay.state.tobytes()
        replay.set(touched=0)
