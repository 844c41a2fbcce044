"""Pokemon's decoders and errors, on a ROM and RAM that are made up here. PyBoy is not needed."""

import os
import subprocess
import sys
from pathlib import Path
from string import ascii_uppercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playproof.agents.adventure.atlas import Item, Move, Person
from playproof.agents.adventure.world import Battle, Creature, Stuck
from playproof.core.errors import BadInput
from playproof.games.pokemon import goals, settings, terrain
from playproof.games.pokemon.atlas import Cartridge
from playproof.games.pokemon.control import ram, screen
from playproof.games.pokemon.control.forgetting import least_missed, least_useful
from playproof.games.pokemon.control.joypad import Joypad
from playproof.games.pokemon.control.screen import Prompt
from playproof.games.pokemon.rom import doors, maps, names, tables, text
from playproof.games.pokemon.rom.file import RED_SIZE, read_rom
from playproof.games.pokemon.rom.reader import BANK, Rom

# Each mark's two bottom tiles. The `,` only looks like grass, and `^` is higher ground.
TILES = {
    ".": (1, 1),
    "#": (2, 2),
    '"': (3, 3),
    ",": (3, 1),
    "D": (4, 4),
    "v": (5, 5),
    "=": (6, 6),
    "^": (7, 7),
}
TOWN, FIELD, SHOP, CAVE = 0, 1, 41, 43
OUTDOORS, SHOPS, CAVES = 0, 2, 17
END = 0xFF


def spelled(words):
    others = {" ": 0x7F, "?": 0xE6, "'": 0xE0}
    return bytes(others.get(c) or (0xF6 + int(c) if c.isdigit() else 0x80 + ord(c) - ord("A")) for c in words)


def word(at):
    return (at if at < BANK else BANK + at % BANK).to_bytes(2, "little")


class Image(bytearray):
    """A ROM that is written table by table. What pointers point to goes at the start of a bank."""

    def __init__(self):
        super().__init__(RED_SIZE)
        self._free = {0: 0x3000}

    def put(self, at, *data):
        data = b"".join(bytes([each]) if isinstance(each, int) else bytes(each) for each in data)
        self[at : at + len(data)] = data
        return len(data)

    def add(self, bank, *data):
        at = self._free.get(bank, bank * BANK + 0x1800)
        self._free[bank] = at + self.put(at, *data)
        return word(at)

    def put_names(self, at, count, filler, named):
        self.put(at, *(spelled(named.get(n, f"{filler} {n}")) + b"\x50" for n in range(1, count + 1)))


def put_tables(rom):
    for number, name in enumerate(["PLAIN", "WET", "HOT"]):
        rom.put(tables.TYPE_NAMES + 2 * number, rom.add(9, spelled(name), 0x50))
    rom.put(tables.TYPE_CHART, 1, 2, 20, 2, 1, 5, END)
    rom.put_names(tables.MOVE_NAMES, tables.MOVES, "M", {1: "BONK", 2: "GLARE AT", 3: "DRIP", 4: "SNIP"})
    rom.put(tables.MOVE_DATA, 1, 0, 40, 0, 242, 35, 2, 0, 0, 0, 255, 30, 3, 0, 30, 1, 255, 20)
    rom.put(tables.MACHINE_MOVES, [1, 3] * 25, [4] * 5)
    rom.put(tables.MACHINE_PRICES, 0x35)
    rom.put_names(tables.ITEM_NAMES, tables.ITEMS, "I", {4: "NET", 7: "?????", 20: "GRAN'S TEA", 21: "TIN"})
    rom.put(tables.ITEM_PRICES + 3 * 19, 0, 0x12, 0x50)
    rom.put_names(tables.TRAINER_NAMES, tables.TRAINER_CLASSES, "C", {2: "ANGLER"})
    rom.put(tables.SPECIES_NAMES, *(spelled(name).ljust(10, b"\x50") for name in ["NEWT", "", "SALAMANDER"]))
    rom.put(tables.POKEDEX_NUMBERS, 2, 0, 1)
    rom.put(tables.BASE_STATS, 1, 60, 61, 62, 63, 64, 1, 2, bytes(7), 3)
    rom.put(tables.BASE_STATS + 28, 2, 10, 11, 12, 13, 14, 1, 1, bytes(7), 1, 2)
    rom.put(tables.GROWTH, rom.add(14, 2, 4, 1, 3, 1, 16, 3, 0, 8, 3, 0), 0, 0, rom.add(14, 0, 0))


def put_map(rom, number, tileset, rows, warps=(), sprites=(), texts=(), sides=0, links=()):
    corners = [(x, y) for y in range(0, len(rows), 2) for x in range(0, len(rows[0]), 2)]
    blocks = []
    for x, y in corners:
        upper, lower = ([*TILES[row[x]], *TILES[row[x + 1]]] for row in rows[y : y + 2])
        at = int.from_bytes(rom.add(32, bytes(4), upper, bytes(4), lower), "little")
        blocks.append((at - BANK - 0x1800) // 16)
    objects = rom.add(33, 0, len(warps), *warps, 1, 0, 0, 9, len(sprites), *sprites)
    pointers = rom.add(33, blocks), rom.add(33, *(rom.add(33, each) for each in texts)), bytes(2)
    header = rom.add(33, tileset, len(rows) // 2, len(rows[0]) // 2, *pointers, sides, *links, objects)
    rom.put(maps.HEADERS + 2 * number, header)
    rom.put(maps.HEADER_BANKS + number, 33)


def put_maps(rom):
    for number in (OUTDOORS, SHOPS, CAVES):
        rom.put(
            maps.TILESETS + 12 * number,
            32,
            word(BANK + 0x1800),
            0,
            0,
            rom.add(0, 1, 3, 4, 7, END),
            6,
            END,
            END,
            3,
        )
        rom.put(maps.WARP_TILES + 2 * number, rom.add(3, 4, END))
    rom.put(maps.DOOR_TILES, OUTDOORS, rom.add(6, 4, 0), END)
    rom.put(terrain.THRESHOLD_TILES, rom.add(3, END) * 4)
    rom.put(terrain.LEDGE_TILES, 0, 1, 5, 0x80, END)
    rom.put(terrain.TILE_PAIRS, CAVES, 1, 7, END)
    town, field, cave = (rom.add(28, spelled(name), 0x50) for name in ["OLD TOWN", "FIELD 9", "PIT"])
    rom.put(maps.OUTDOOR_PLACES, 0, town, 0, field)
    rom.put(maps.INDOOR_PLACES, CAVE, 0, town, END, 0, cave)
    wild = rom.add(3, 25, [3, 1] * 8, 5, 1, 9, 3)
    rom.put(maps.WILD, rom.add(3, 0) * 50)
    rom.put(maps.WILD + 2 * FIELD, wild)
    rom.put(maps.WILD + 2 * CAVE, wild)
    north, south = bytes([FIELD, *bytes(6), 3, 254, 0, 0]), bytes([TOWN, *bytes(6), 0, 2, 0, 0])
    doors = [(0, 0, 0, SHOP), (0, 5, 0, CAVE)]
    put_map(rom, TOWN, OUTDOORS, ["D#..#D", '...."#', "v.###v", "......"], doors, sides=8, links=[north])
    angler, stroller = (7, 4, 4, END, 0, 0x41, 202, 1), (8, 5, 5, 0xFE, 0, 2)
    ball = (names.BALL, 4, 7, END, 0, 0x83, 20)
    people = {"sprites": [angler, ball, stroller], "texts": [b"\x08"] * 3}
    put_map(rom, FIELD, OUTDOORS, ["....", '..",', "....", ".#.."], **people, sides=4, links=[south])
    staff = {
        "sprites": [(38, 4, 4, END, 0, 1), (41, 4, 7, END, 0, 2)],
        "texts": [(0xFE, 2, 4, 20, END), [END]],
    }
    put_map(rom, SHOP, SHOPS, [".=..", "#..."], [(1, 2, 0, maps.LAST_OUTDOORS)], **staff)
    put_map(rom, CAVE, CAVES, ["D.^#", "####"], [(0, 0, 1, maps.LAST_OUTDOORS)])


@pytest.fixture(scope="module")
def cartridge():
    rom = Image()
    put_tables(rom)
    put_maps(rom)
    return Cartridge(bytes(rom))


def test_tables(cartridge):
    atlas = cartridge.atlas
    assert atlas.type_chart == {("Wet", "Hot"): 2, ("Hot", "Wet"): 0.5}
    assert atlas.moves["Bonk"] == Move("Plain", 40, 0.95)
    assert {name: each.types for name, each in atlas.species.items()} == {
        "Newt": ("Wet",),
        "Salamander": ("Wet", "Hot"),
    }
    assert atlas.species["Newt"].about.endswith(
        "special 14. Starts with Bonk, Glare At. Evolves into Salamander with a Net. "
        "Evolves into Salamander at level 16. Learns Drip at 8."
    )
    assert (atlas.items["Gran's Tea"].price, atlas.items["Gran's Tea"].heals) == (1250, 20)
    assert atlas.items["Net"].catches and "?????" not in atlas.items
    assert atlas.items["TM02"] == Item(5000, about="Teaches Drip.", teaches="Drip")
    assert atlas.items["HM01"] == Item(0, about="Teaches Snip.", teaches="Snip", kept=True)


def test_grids(cartridge):
    town, field, shop, cave = cartridge.areas.values()
    assert town.rows == ("D#..#D", ".....#", "v.####", "......")  # no wildlife, and a cliff is no ledge
    assert ("down", (0, 3)) in town.moves[0, 1]
    assert field.grass == {(2, 1)}
    assert field.about == "Wild creatures: Newt (level 3 to 5, 99%), Salamander (level 9 to 9, 1%)."
    assert shop.rows == (".=..", "#.D.")
    assert cave.rows == ('D""#', "####")
    assert cave.barriers == {((1, 0), (2, 0)), ((2, 0), (1, 0))}


def test_exits(cartridge):
    town, field, shop, _ = cartridge.areas.values()
    assert town.exits == {
        ((2, 0), "up"): ("Field 9", (0, 3)),
        ((5, 0), "up"): ("Field 9", (3, 3)),
        ((0, 1), "up"): ("Old Town Mart", (2, 1)),
    }
    assert field.exits[(0, 3), "down"] == ("Old Town", (2, 0))
    assert shop.exits == {((2, 1), "down"): ("Old Town", (0, 1))}  # off the mat, and off the doorstep
    assert cartridge.areas[CAVE].exits == {((1, 0), "left"): ("Old Town", (5, 0))}


def test_people(cartridge):
    assert cartridge.areas[FIELD].people == (
        Person("Angler", (0, 0), "trainer"),
        Person("Ball", (3, 0), "item"),
        Person("Person", (1, 1), wanders=True),
    )
    assert cartridge.areas[SHOP].people == (
        Person("Clerk", (0, 0), "shop", sells=("Net", "Gran's Tea")),
        Person("Nurse", (3, 0), "healer"),
    )


@given(st.lists(st.sampled_from(["Gate", "House", "Pit"])))
def test_names_are_distinct(plain):
    distinct = names.numbered(plain)
    assert len(set(distinct)) == len(plain) and all(map(str.startswith, distinct, plain))


@given(st.lists(st.text(ascii_uppercase, min_size=1), max_size=4), st.integers(0, 999_999), st.binary())
def test_text_and_money(words, money, noise):
    assert text.name(spelled(" ".join(words))) == " ".join(words).title()
    assert text.decimal(bytes.fromhex(f"{money:06}")) == money
    assert "  " not in text.decoded(noise)


def test_the_weakest_move_is_forgotten_but_never_a_hidden_one(cartridge):
    assert least_useful(cartridge.tables, "Newt", [1, 4, 2, 3, 1]) == 2
    assert least_useful(cartridge.tables, "Newt", [3, 4, 3, 3, 1]) == 4


def test_in_the_later_game_a_move_is_kept_for_the_foes_that_only_it_can_hurt(cartridge):
    assert least_missed(cartridge.tables, "Newt", [3, 3, 3, 1, 2], keep_new=False) == 4
    assert least_missed(cartridge.tables, "Newt", [4, 1, 3, 1, 2], keep_new=True) == 1


def test_doors_are_found_by_running_the_start_of_a_script():
    rom, script, flag = Image(), 5 * BANK, 8 * 9 + 3
    test_flag = (0xFA, (doors.EVENT_FLAGS + 9).to_bytes(2, "little"), 0xCB, 0x47 + 8 * 3)
    replace_block = (0xEA, 0x9F, 0xD0, 0x01, 4, 2, 0x3E, 23, 0xC3, 0x6D, 0x3E)
    rom.put(script, 0xCD, word(script + 0x20), 0xCD, word(script + 0x30), 0x18, 0xFE)  # then loops for ever
    rom.put(script + 0x20, 0x76)  # no instruction that is known
    rom.put(script + 0x30, *test_flag, 0x3E, 7, 0x28, 2, 0x3E, 8, *replace_block)
    assert doors.replaced_blocks(Rom(rom), script) == ({(4, 2): 7}, {flag: {(4, 2): 8}})


def test_the_goal_sets_the_milestones_and_the_steps():
    assert [*goals.milestones("badge1")][-1] == "first badge" and len(goals.milestones("badge2")) == 9
    assert [*goals.milestones("badge8")][-1] == "eighth badge"
    assert settings.Settings().steps == 15_000 < settings.Settings(until="champion").steps
    assert settings.Settings(until="champion", steps=70).steps == 70


def member(species, level, hp, most_hp, status=0, experience=0):
    record = Image()
    record.put(0, species, hp.to_bytes(2, "big"), 99, status, bytes(3), 1, 2, 3, 0)
    record.put(14, experience.to_bytes(3, "big"))
    record.put(29, 0xC0 | 35, 0, 7, 0, level, most_hp.to_bytes(2, "big"))
    return record[: ram.MEMBER_SIZE]


@given(st.lists(st.tuples(st.integers(1, 100), st.integers(0, 999), st.integers(0, 1_250_000)), max_size=6))
def test_party(cartridge, members):
    memory = Image()
    state = ram.Ram(memory, cartridge.tables)
    assert state.party() == ()
    memory.put(ram.PARTY_SIZE, len(members))
    memory.put(ram.PARTY, *(member(1, level, hp, 999, 8, points) for level, hp, points in members))
    moves = {"Bonk": 35, "Glare At": 0, "Drip": 7}
    expected = (Creature("Newt", level, hp, 999, moves, points, "poisoned") for level, hp, points in members)
    assert state.party() == tuple(expected)


def test_belongings_and_people(cartridge):
    memory = Image()
    state = ram.Ram(memory, cartridge.tables)
    memory.put(ram.BAG, 3, 4, 99, 201, 1, 4, 2, END)
    memory.put(ram.MONEY, 0x01, 0x30, 0x75)
    memory.put(ram.BADGES, 0b101)
    memory.put(ram.EVENT_FLAGS + 2, 0b10)
    memory.put(ram.TOGGLED_SPRITES, 1, 8, 2, 9, END)
    memory.put(ram.ABSENT_FLAGS + 1, 0b10)
    memory.put(ram.SPRITE_CELLS + 16, 4, 4)
    memory.put(ram.SPRITE_CELLS + 48, 6, 7)
    assert (state.bag(), state.money(), state.badges()) == ({"Net": 101, "TM01": 1}, 13075, ("Tin", "I 23"))
    assert state.events({"either": (3, 17), "not yet": (16,)}) == {"either"}
    assert [person.cell for person in state.people(cartridge.areas[FIELD].people)] == [(0, 0), (3, 2)]


def test_battle(cartridge):
    memory = Image()
    state = ram.Ram(memory, cartridge.tables)
    memory.put(ram.PARTY_SIZE, 2)
    memory.put(ram.PARTY, member(1, 5, 0, 20), member(1, 6, 9, 22))
    memory.put(ram.FOE, 3, 1, 4, 0, 2, bytes(9), 12, 1, 44)
    memory.put(ram.FIGHTER + 8, 1, 2, 4, 0, bytes(13), 5, 0xC0, 9, 0)
    assert state.battle() is None
    memory.put(ram.IN_BATTLE, 2)
    memory.put(ram.ACTIVE_MEMBER, 1)
    memory.put(ram.DISABLED_MOVE, 0x13)
    assert state.battle() == Battle(
        False, Creature("Salamander", 12, 260, 300, status="asleep"), 1, ("Snip",)
    )
    assert state.party_in_battle()[1].moves == {"Bonk": 5, "Glare At": 0, "Snip": 9}


class Frozen:
    """An emulator whose game never goes on."""

    def __init__(self, *calls):
        self.memory, self.frames, self.pressed = Image(), 0, set()
        self.stack_pointer = screen.STACK_END - 2 * len(calls)
        self.memory.put(self.stack_pointer, *(call.to_bytes(2, "little") for call in calls))
        self.hold = self.release = self.pressed.add

    def tick(self, frames):
        self.frames += frames


def test_what_the_game_waits_for():
    assert Joypad(Frozen(0x20B3, 0x3886, 0x1234)).showing() is Prompt.TEXT
    assert Joypad(Frozen(0x8600, 0x0038)).showing() is Prompt.BUSY  # halves of two words are no address
    pad = Joypad(game := Frozen(0x20B3, 0x0402))
    assert pad.wait() is Prompt.OVERWORLD
    game.memory.put(ram.STEP_FRAMES_LEFT, 3)
    assert pad.showing() is Prompt.BUSY
    pad = Joypad(game := Frozen(0x3AEC, 0x1234))
    game.memory.put(screen.MENU_ROW, 8, 15)
    assert pad.showing() is Prompt.BUSY
    game.memory.put(screen.TILES + 175, screen.CURSOR_TILE)
    assert pad.wait() is Prompt.YES_OR_NO


def test_on_a_crowded_map_the_game_is_at_rest_though_every_third_frame_overruns():
    class Lagging(Frozen):
        def tick(self, frames):
            self.frames += frames
            self.memory.put(screen.OUTERMOST_CALL, 0x02 if self.frames % 3 else 0x55)

    assert Joypad(game := Lagging(0x20B3, 0x0402), crowded=True).wait() is Prompt.OVERWORLD
    assert game.frames < 10 and not game.pressed


@pytest.mark.parametrize(("call", "buttons"), [(0x1234, {"a", "b", "start"}), (0x3882, {"a"})])
def test_the_watchdog_tries_to_get_out_and_then_says_what_shows(call, buttons):
    game = Frozen(call, 0x1234)
    game.memory.put(screen.TILES + 41, spelled("NO WAY"), bytes(34), spelled("OUT"))
    with pytest.raises(Stuck, match="NO WAY / OUT"):
        Joypad(game).wait()
    assert game.pressed == buttons


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "is not Pokemon Red"),
        (b"PK\x03\x04", "unpack it"),
        (bytes(0x134) + b"POKEMON BLUE", "is Pokemon Blue"),
        (bytes(0x134) + b"POKEMON YELLOW", "is Pokemon Yellow"),
        (bytes(0x134) + b"POKEMON RED", "another language, or a patched"),
        (bytes(0xA0) + b"POKEMON FIRE", "Game Boy Advance"),
    ],
    ids=range(6),
)
def test_a_wrong_file_is_named_for_what_it_is(data, said):
    Path("game.gb").write_bytes(data)
    with pytest.raises(BadInput, match=said):
        settings.conditions(settings.Settings(rom="game.gb"))


def test_what_is_no_rom_at_all():
    Path("huge").touch()
    os.truncate("huge", 1 << 36)
    for file, said in {
        "huge": "larger than",
        "gone": "No such file",
        ".": "not a file",
        "a\0": "be read",
    }.items():
        with pytest.raises(BadInput, match=said):
            read_rom(file)


def test_what_is_lacking_is_said(monkeypatch):
    monkeypatch.setattr(settings, "find_spec", lambda name: name)
    assert "--set rom=FILE" in settings.conditions(settings.Settings()).limits.lacks
    monkeypatch.setattr(settings, "find_spec", lambda name: None)
    assert "pip install" in settings.conditions(settings.Settings()).limits.lacks


def test_listing_the_game_loads_no_emulator():
    code = "import sys; from playproof.games.pokemon import GAME; GAME.conditions(GAME.settings());"
    code += "assert not {'pyboy', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
