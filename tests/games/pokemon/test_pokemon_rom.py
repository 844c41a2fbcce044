"""Pokemon on the real game, when PLAYPROOF_POKEMON_ROM names a ROM. Only these tests write to its RAM."""

import os
import shutil
from io import BytesIO
from pathlib import Path
from random import Random

import pytest

from playproof import games
from playproof.agents.adventure import criteria, paths
from playproof.agents.adventure.atlas import STEPS
from playproof.core.episode import ConfiguredGame
from playproof.execution.roles import play_by_code
from playproof.experiments.conformance import findings
from playproof.games.pokemon.atlas import Cartridge
from playproof.games.pokemon.control import ram, screen
from playproof.games.pokemon.control.emulator import Emulator
from playproof.games.pokemon.rom.file import read_rom
from playproof.games.pokemon.world import Red, power_on
from playproof.spec.player import PlayerSpec

FILE = os.environ.get("PLAYPROOF_POKEMON_ROM")
ROM = FILE and str(Path(FILE).expanduser().resolve())
pytestmark = pytest.mark.skipif(not ROM, reason="set PLAYPROOF_POKEMON_ROM to a ROM of Pokemon Red")

GAME = games.find("pokemon")
WARP_NUMBER, WARP_MAP, WARP_NOW, ENCOUNTER_RATE = 0xD42F, 0xFF8B, 0xD72D, 0xD887
ON_A_WARP, LAST_OUTDOORS, ROUTE_2 = 0xD736, 0xD365, 13
HP, MOVES, EXPERIENCE, USES, MOST_HP = (ram.PARTY + n for n in (1, 8, 14, 29, 34))


def match(**values):
    return ConfiguredGame(GAME, GAME.settings(rom=ROM, **values))


@pytest.fixture(scope="module")
def cartridge():
    return Cartridge(read_rom(ROM))


@pytest.fixture(scope="module")
def won():
    """A whole episode, and the emulator's state on reaching Cerulean City, with two creatures."""
    states = []

    def watch(number, turn, answers):
        if not states and turn.state.world.view().area == "Cerulean City":
            turn.state.world.emulator._machine.save_state(state := BytesIO())
            states.append(state.getvalue())

    return play_by_code(match(), "rule", "red", 0, watch).outcome, states[0]


class Staged(Red):
    """A world in which a test can set the scene."""

    def view(self):
        assert self._steps < 600, "the scene goes on for ever"
        return super().view()

    def put(self, at, *values):
        self.emulator.memory[at : at + len(values)] = values

    def warp(self, area, number=0):
        self.put(WARP_NUMBER, number)
        self.put(WARP_MAP, next(n for n, each in self._areas.items() if each.name == area))
        self.put(WARP_NOW, self.emulator.memory[WARP_NOW] | 8)
        self.step(None)
        self.put(ENCOUNTER_RATE, 0)
        self.put(ON_A_WARP, 4)  # as after coming through a gate

    def walk_to(self, goals):
        while (view := self.view()).cell not in goals:
            taken = frozenset(person.cell for person in view.people)
            way = paths.way(self.atlas.areas[view.area], view.cell, frozenset(goals), taken, "shortest")
            self.step(way[0][0] if way else None)
            self.fight_out()

    def visit(self, name, buy=None):
        view = self.view()
        person = next(person for person in view.people if person.name == name)
        self.walk_to(spots := paths.talking_spots(self.atlas.areas[view.area], person.cell))
        self.talk(spots[self.view().cell], buy or {})
        return self.view()

    def meet_wildlife(self):
        self.warp("Mt.Moon")
        self.put(ENCOUNTER_RATE, 255)
        while not self.view().battle:
            self.step("up")

    def fight_out(self, pick=max):
        while battle := self.view().battle:
            self.fight(pick(battle.usable, key=lambda move: self.atlas.moves[move].power, default=None))


@pytest.fixture
def world(cartridge, won):
    world = Staged(cartridge, Emulator(read_rom(ROM)))
    world.emulator._machine.load_state(BytesIO(won[1]))
    world.put(HP, 3, 0, 0, 0)
    world.put(MOST_HP, 3, 1)
    world.put(USES, 30, 30, 30, 30)
    world.put(ram.BAG, 2, 4, 50, 20, 3, 0xFF)
    yield world
    world.close()


def test_the_baselines_win_from_power_on(won):
    assert won[0].won and won[0].state.world.view().badges == ("Boulder Badge", "Cascade Badge")


def test_the_baselines_reach_the_hall_of_fame():
    outcome = play_by_code(match(until="champion"), "rule", "red", 1).outcome
    assert outcome.end == "won" and len(outcome.state.view.badges) == 8


@pytest.mark.parametrize("goal", ["badge2", "champion"])
def test_the_guide_and_the_exits_name_what_exists(cartridge, goal):
    atlas = cartridge.atlas_until(goal)
    assert all(criteria.spelled_right(step, atlas) == step for step in atlas.guide)
    assert len(atlas.areas) == len(cartridge.areas) and len(atlas.species) == 151
    assert all(to in atlas.areas for area in atlas.areas.values() for to, _ in area.exits.values())


def test_it_conforms():
    assert findings(match(steps=60)) == []


def test_a_run_is_silent_leaves_the_rom_alone_and_replays_while_filmed(cli):
    Path("roms").mkdir()
    shutil.copy(ROM, "roms/red.gb")
    run = cli(
        "run", "pokemon", "--player", "rule", "--episodes", 1, "--set=rom=roms/red.gb", "--set=steps=60"
    )
    assert "SDL" not in run.stdout + run.stderr
    cli("replay", "last", "--episode", 0, "--gif", "episode.gif")
    assert [file.name for file in Path("roms").iterdir()] == ["red.gb"]


def test_pictures_change_nothing_and_outlive_the_world():
    filmed, unseen, other = (power_on(ROM, Random(seed)) for seed in (1, 1, 2))
    assert len(list(filmed.pictures())) == 1
    for world in (filmed, unseen, other):
        world.step("left")
        world.step("left")
    memories = [world.emulator.memory[0xC000:0xE000] for world in (filmed, unseen, other)]
    assert memories[0] == memories[1] != memories[2]
    for world in (filmed, unseen, other):
        world.close()
    film, (still,) = list(filmed.pictures()), unseen.pictures()
    assert len(film) > 2 and still.shape == (432, 480, 3) and (still == film[-1]).mean() > 0.98


@pytest.mark.parametrize(
    ("values", "others"),
    [({}, {"battle": PlayerSpec("random")}), ({"routing": "steps"}, {}), ({"knowledge": "reference"}, {})],
)
def test_bad_play_never_sticks(values, others):
    assert (
        "stuck" not in play_by_code(match(steps=1200, **values), "random", "red", 1, None, others).outcome.end
    )


@pytest.mark.parametrize("area", ["Pewter City", "Route 2", "Route 4", "Viridian Forest", "Mt.Moon 3"])
def test_steps_end_where_the_atlas_says(world, area):
    world.warp("Pewter City Gym")  # a warp moves the player only between tilesets
    world.warp(area, 1)
    world.put(LAST_OUTDOORS, ROUTE_2)  # where the gates of the forest lead
    rng = Random(area)
    for _ in range(60):
        before, way = world.view(), rng.choice(list(STEPS))
        here = world.atlas.areas[before.area]
        for _ in range(rng.randrange(1, 5)):
            exit_ = here.exits.get((before.cell, way))
            to = exit_ or (here.name, dict(here.moves[before.cell]).get(way, before.cell))
            world.step(way)
            after = world.view()
            held_up = after.battle or any(p.cell == to[1] or p.wanders for p in before.people)
            assert (after.area, after.cell) == to or after.said or (held_up and after.cell == before.cell)
            world.fight_out()
            before = world.view()
            here = world.atlas.areas[before.area]


@pytest.mark.parametrize(
    "area",
    [
        "Pewter City Pokemon Center",  # a PC, and the cable club
        "Viridian City House",  # a blackboard
        "Route 2 House",  # a trade, and a wall map that only the watchdog can leave
        "Cerulean City House 3",  # a list of badges
        "Celadon City Store 5",  # vending machines
        "Route 5 House",  # day care
        "Lavender Town House 3",  # nicknames
    ],
)
def test_everything_can_be_talked_to(world, area):
    world.warp(area)
    here, heard = world.atlas.areas[area], set()
    party = [member.species for member in world.view().party]
    for cell in paths.reach(here, world.view().cell, frozenset(p.cell for p in world.view().people)):
        if "up" not in dict(here.moves[cell]) and (cell, "up") not in here.exits:
            world.walk_to({cell})
            world.talk("up", {})
            heard.add(world.view().said)
    heard |= {world.visit(person.name).said for person in world.view().people}
    assert len(heard) > 1 and [member.species for member in world.view().party] == party


def test_shopping_stops_at_the_money(world):
    world.warp("Pewter City Mart")
    world.put(ram.MONEY, 0, 0x14, 0x50)
    view = world.visit("Clerk", {"Parlyz Heal": 2, "Potion": 9, "Nugget": 1})
    assert (view.bag["Parlyz Heal"], view.bag["Potion"], view.money) == (2, 6, 150)
    assert view.said.endswith("(Bought only 3 of 9 Potion, 0 of 1 Nugget.)")


def test_potions_switches_and_a_catch(world):
    size = len(world.view().party)
    world.put(HP, 2, 0)
    world.meet_wildlife()
    world.use("Potion")
    assert world.view().bag["Potion"] == 2 and world.view().party[0].hp > 512
    world.switch(1)
    assert world.view().battle.active == 1
    world.put(ram.FIGHTER + 1, 0, 1, 0, 8)  # poisoned, at 1 HP
    world.put(ram.FOE + 1, 0, world.view().battle.foe.most_hp)
    world.fight(None)
    assert world.view().party[1].hp == 0
    world.switch(0)
    assert world.view().battle.active == 0
    while world.view().battle:
        world.use("Poke Ball")
    assert len(world.view().party) == size + 1


def test_struggle_disable_and_running(world):
    world.put(USES, 0, 0, 0, 1)
    world.meet_wildlife()
    assert len(world.view().battle.usable) == 1
    world.put(ram.DISABLED_MOVE, 0x47)
    world.put(ram.FOE + 1, 0, 200)
    assert world.view().battle.usable == ()
    world.fight(None)
    assert world.view().battle.foe.hp < 200
    world.run()
    assert world.view().battle is None


@pytest.mark.parametrize("move", ["Thrash", "Wrap", "Bide", "Dig", "Rage", "Mimic", "Transform", "Metronome"])
def test_moves_that_take_over(world, cartridge, move):
    world.put(MOVES, next(n for n, name in cartridge.tables.move_names.items() if name == move))
    world.meet_wildlife()
    world.fight(move)
    assert world.view().party[0].moves.get(move) != 30
    world.fight_out()


def test_a_fifth_move_replaces_the_least_useful_and_evolution_goes_ahead(world):
    for level in (24, 36):
        world.put(ram.PARTY + 33, level - 1)
        world.put(EXPERIENCE, *(6 * level**3 // 5 - 15 * level**2 + 100 * level - 141).to_bytes(3, "big"))
        world.meet_wildlife()
        world.fight_out()
    leader = world.view().party[0]
    assert (leader.species, set(leader.moves)) == ("Blastoise", {"Tackle", "Bite", "Bubble", "Water Gun"})


@pytest.fixture
def later(cartridge, won):
    """The same scene, with field play."""
    world = Staged(cartridge, Emulator(read_rom(ROM)), "champion")
    world.emulator._machine.load_state(BytesIO(won[1]))
    yield world
    world.close()


def test_the_pc_takes_and_gives_items_and_creatures(later):
    later.put(ram.BAG, 2, 4, 50, 70, 1, 0xFF)
    later.warp("Cerulean City Pokemon Center")
    later.walk_to({(13, 4)})
    before = later.view()
    for what in ("Poke Ball", "Oak's Parcel", 1):
        later.deposit("up", what)
    view = later.view()
    assert view.stored == {**before.stored, **before.bag} and not view.bag
    assert (view.party, view.boarded) == (before.party[:1], (before.party[1].species,))
    for what in ("Oak's Parcel", "Poke Ball", 0):
        later.withdraw("up", what)
    later.lead(1)
    view = later.view()
    assert (view.bag, view.stored, view.boarded) == (before.bag, before.stored, ())
    assert [each.species for each in view.party] == [each.species for each in reversed(before.party)]


def test_a_flight_ends_where_the_atlas_says(later, cartridge):
    later.put(MOVES, next(n for n, name in cartridge.tables.move_names.items() if name == "Fly"))
    later.put(ram.BADGES, 7)
    flights = later.atlas.flights(later.view().keys)
    assert [town for town, _ in flights] == ["Pallet Town", "Viridian City", "Pewter City", "Cerulean City"]
    for town, cell in reversed(flights):
        later.fly(town)
        assert (later.view().area, later.view().cell) == (town, cell)


def test_a_restored_game_goes_on_exactly_as_it_would_have(later, cartridge):
    later.meet_wildlife()
    copy = Staged(cartridge, Emulator(read_rom(ROM)), "champion")
    copy.load(later.save())
    for world in (later, copy):
        world.fight_out()
        world.step("down")
    assert copy.view() == later.view()
    assert copy.emulator.memory[0xC000:0xE000] == later.emulator.memory[0xC000:0xE000]


def test_poison_blacks_out(world):
    world.warp("Pewter City Gym")
    world.put(ram.PARTY_SIZE, 1)
    world.put(HP, 0, 1, 0, 8)
    for way in ("up", "up", "up", "down"):
        world.step(way)
    assert world.view().blackouts == 1 and world.view().party[0].hp > 1


def test_a_black_out_in_sight_of_a_trainer_leaves_the_player_free(world):
    world.warp("Mt.Moon")
    world.put(0xD7F5, 0)  # its trainers are unbeaten
    world.walk_to({(14, 25)})
    world.step("right")
    world.put(ram.PARTY_SIZE, 1)
    world.put(HP, 0, 1)
    world.put(ENCOUNTER_RATE, 255)
    world.step("right")
    world.fight_out(min)
    before = world.view()
    world.step("down")
    assert before.blackouts == 1 and world.view().cell != before.cell


def test_garbled_scenery_is_redrawn(world):
    world.put(screen.TILES, *[0xA0] * 256)
    world.step("down")
    assert not screen.garbled(world.emulator.memory)
