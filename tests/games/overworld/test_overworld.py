import subprocess
import sys
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import playproof
from playproof.agents.adventure import paths
from playproof.agents.adventure.atlas import STEPS, beside
from playproof.core.episode import ConfiguredGame
from playproof.execution.roles import StopEpisode, play_by_code
from playproof.games.overworld import GAME, creatures
from playproof.games.overworld.combat import Combat
from playproof.games.overworld.content import characters
from playproof.games.overworld.content.atlas import ATLAS
from playproof.games.overworld.content.bestiary import KINDS, USES
from playproof.games.overworld.content.maps import MAPS
from playproof.games.overworld.world import BLACKOUT_STEPS, Overworld

pytestmark = pytest.mark.usefixtures("one_process")

LEVEL = "two-badges"
FRESH = 7000  # the world was tuned on seeds below 100
seeds = st.integers(0, 10**6)


def run(player, episodes=20, **options):
    return playproof.run("overworld", player, episodes=episodes, seed=FRESH, **options)


def watched(watch, seed=0, player="rule", **settings):
    return play_by_code(ConfiguredGame(GAME, GAME.settings(**settings)), player, LEVEL, seed, watch)


def world_when(wanted, seed=0):
    """The world at the first decision of the baselines at which its view is as wanted."""
    found = []

    def watch(number, turn, answers):
        if wanted(turn.state.world.view()):
            found.append(turn.state.world)
            raise StopEpisode

    with pytest.raises(StopEpisode):
        watched(watch, seed)
    return found[0]


def walk(world, goals):
    """Until it is there, or a battle starts."""
    while (view := world.view()).cell not in goals and not view.battle:
        taken = frozenset(person.cell for person in view.people)
        path = paths.way(ATLAS.areas[view.area], view.cell, frozenset(goals), taken, "preserve_health")
        world.step(path[0][0])


def talk_to(world, name, buy=None):
    view = world.view()
    spots = paths.talking_spots(ATLAS.areas[view.area], next(p.cell for p in view.people if p.name == name))
    walk(world, spots)
    world.talk(spots[world.view().cell], buy or {})
    return world.view()


def test_the_baselines_finish_and_each_fixed_policy_is_clearly_worse():
    rule = run("rule")
    assert rule.ends["won"] >= 19
    for player in ("always:shortest", "always:preserve_health", "always:farm_experience", "random"):
        assert run(player).score.mean < rule.score.mean - 0.08, player


def test_going_round_the_grass_when_hurt_saves_black_outs():
    def reckless(question):
        return GAME.rules["rule"](question, None).replace("preserve_health", "shortest")

    assert run(reckless, 30).counts["blackouts"] > 1.5 * run("rule", 30).counts["blackouts"]


def test_dropped_history_is_gone_from_the_full_context_too():
    result = run("rule", 1, set={"context": "full", "steps": 60}, drop=["history"])
    contexts = [each.facts["context"] for each in playproof.decisions(result.run) if each.role == "policy"]
    assert contexts and all("ascii" in context and "recent" not in context for context in contexts)


def test_the_default_run_shops_catches_heals_and_fights_trainers():
    views, trainers = [], set()

    def watch(number, turn, answers):
        views.append(view := turn.state.world.view())
        if view.battle and not view.battle.wild:
            trainers.add(view.area)

    assert watched(watch).outcome.won
    assert {"Snare", "Tonic", "Strong Tonic", "Lens"} <= {item for view in views for item in view.bag}
    assert len(views[-1].party) == 2 and "Lens" not in views[-1].bag
    assert any(view.said.startswith("Healer") for view in views)
    assert {"Reed Way", "Heather Moor", "Kiln Hall", "Beacon Hall"} <= trainers
    assert "Bowl Over" in views[-1].party[0].moves


@pytest.mark.parametrize(
    "options",
    [
        {"set": {"routing": "steps"}},
        {"set": {"context": "full"}},
        {"set": {"knowledge": "reference"}},
        {"set": {"knowledge": "reference"}, "drop": ["signals"]},
        *({"drop": [group]} for group in ("signals", "summary", "history", "distances", "damage")),
    ],
    ids=str,
)
def test_the_baselines_win_under_other_conditions(options):
    assert run("rule", 6, **options).ends == {"won": 6}


def test_going_out_and_in_again_is_no_short_cut_round_a_trainer():
    """Angler Tobit lengthens the way across Reed Way, which only those on that map can see."""
    listed = []

    def watch(number, turn, answers):
        facts = turn.questions[0].facts
        if "waypoint" in answers and facts["map"] == "Reed Way" and facts["quest"]["map"] == "Glassworks":
            listed.append({way_out["to"]: way_out["steps_to_quest"] for way_out in facts["exits"]})

    watched(watch, steps=60)
    assert listed[0]["Hearthwick"] == listed[0]["Millbrook"] + 2


def test_a_milestone_is_worth_something_even_at_the_last_step_and_the_limit_changes_no_mark():
    whole = watched(None).outcome
    assert watched(None, steps=whole.counts["steps"]).outcome.score == whole.score
    cut = watched(None, steps=whole.counts["steps"] - 1).outcome
    assert cut.end == "out of steps" and 0 < cut.score < whole.score < 1
    assert watched(None, steps=1).outcome.score == 0


def test_the_seed_picks_the_starter():
    starters = {world_when(lambda view: view.party, seed).view().party[0].species for seed in range(12)}
    assert starters == {"Wickit", "Flurrow", "Puddock"}


@pytest.mark.parametrize("name", MAPS)
def test_every_map_is_whole_and_no_ledge_strands_the_party(name):
    area = ATLAS.areas[name]
    assert len({len(row) for row in area.rows}) == 1
    letters = Counter(symbol for row in MAPS[name].drawn for symbol in row if symbol.islower())
    assert {letter: n for letter, n in letters.items() if letter != "v"} == dict.fromkeys(
        characters.CAST[name], 1
    )
    stay = frozenset(
        p.cell for p, who in zip(area.people, characters.CAST[name].values(), strict=True) if not who.until
    )
    ways_out = {cell for cell, _ in area.exits}
    everywhere = paths.reach(area, min(ways_out), stay)
    assert all(everywhere.keys() & paths.talking_spots(area, person.cell) for person in area.people)
    assert all(ways_out <= paths.reach(area, cell, stay).keys() for cell in everywhere)


def test_gates_bar_the_story_until_they_open():
    def open_to(world):
        view, area = world.view(), ATLAS.areas[world.view().area]
        reached = paths.reach(area, view.cell, frozenset(person.cell for person in view.people))
        return {to for (cell, _), (to, _) in area.exits.items() if cell in reached}

    assert "Reed Way" not in open_to(Overworld(Random(0)))
    for stage, beyond in [(characters.STARTER, set()), (characters.LAMP_MENDED, {"Old Quarry"})]:
        world = world_when(lambda view, stage=stage: view.area == "Millbrook" and stage in view.events)
        assert open_to(world) & {"Old Quarry", "Heather Moor"} == beyond
    assert "Heather Moor" in open_to(world_when(lambda view: view.area == "Millbrook" and view.badges))


def test_a_ledge_is_hopped_one_way():
    world = world_when(lambda view: view.area == "Reed Way" and view.money > 250 and not view.battle)
    walk(world, {(23, 2)})
    world.step("down")
    assert world.view().cell == (23, 4)
    world.step("up")
    assert world.view().cell == (23, 4)


def test_a_shop_sells_only_its_own_goods_and_what_can_be_paid_for():
    world = world_when(lambda view: view.area == "Millbrook Shop")
    money = world.view().money
    view = talk_to(world, "Grocer Tull", {"Tonic": 99, "Lens": 1})
    assert (view.bag, view.money) == ({"Lens": 1, "Tonic": money // 60}, money % 60)


def test_a_black_out_costs_money_and_steps_and_the_trainer_is_still_unbeaten():
    world = world_when(lambda view: view.area == "Kiln Hall" and view.battle)
    before, turns = world.view(), 0
    while battle := (view := world.view()).battle:
        turns += 1
        if view.party[battle.active].hp:
            world.run()
        else:
            world.switch(next(number for number, member in enumerate(view.party) if member.hp))
    assert (view.area, view.money) == ("Millbrook Clinic", before.money // 2)
    assert (view.blackouts, view.steps) == (before.blackouts + 1, before.steps + turns + BLACKOUT_STEPS)
    assert all(member.hp == member.most_hp for member in view.party)
    for area in ("Millbrook", "Kiln Hall"):
        exits = ATLAS.areas[world.view().area].exits
        cell, direction = next(way_out for way_out, (to, _) in exits.items() if to == area)
        walk(world, {cell})
        world.step(direction)
    walk(world, {(5, 2)})
    assert world.view().battle.foe == before.battle.foe


def test_types_and_levels_decide_damage_and_experience():
    fox, flick = creatures.new_creature("Wickit", 10), ATLAS.moves["Cinder Flick"]
    harm = [
        creatures.damage(fox, flick, creatures.new_creature(foe, 10))
        for foe in ("Reedle", "Burrbit", "Hailfin")
    ]
    assert harm == pytest.approx([0.75 * harm[1], harm[1], 1.5 * harm[1]])
    weak, equal = (
        creatures.after_beating(fox, creatures.new_creature("Burrbit", n)).experience for n in (3, 10)
    )
    assert 0 < weak - fox.experience < (equal - fox.experience) / 20


@given(
    st.sampled_from(list(KINDS)), st.sampled_from(list(KINDS)), st.integers(2, 30), st.integers(2, 30), seeds
)
def test_a_fight_spends_uses_and_always_ends(own, foe, own_level, foe_level, seed):
    party, told = [creatures.new_creature(own, own_level)], []
    combat = Combat(party, [creatures.new_creature(foe, foe_level)], True, Random(seed), told.append)
    move = combat.view().usable[-1]
    for _ in range(200):
        if not combat.end:
            combat.fight(move if move in combat.view().usable else None)
    assert combat.end == ("won" if party[0].hp else "lost")
    assert (combat.view().foe.hp == 0) == (combat.end == "won")
    if own != foe and move in party[0].moves:
        uses = sum(words.startswith(own) and move in words and "learns" not in words for words in told)
        assert party[0].moves[move] == USES[move] - uses


@given(seeds, st.sampled_from(["Reed Way", "Millbrook", "Old Quarry"]))
def test_any_play_keeps_the_world_sound(seed, start):
    world, rng = world_when(lambda view: view.area == start), Random(seed)
    for _ in range(400):
        before = world.view()
        if battle := before.battle:
            able = [number for number, member in enumerate(before.party) if member.hp]
            potions = [name for name in before.bag if ATLAS.items[name].heals]
            if battle.active not in able or rng.random() < 0.1:
                world.switch(rng.choice(able))
            elif potions and rng.random() < 0.2:
                world.use(rng.choice(potions))
            else:
                world.fight(rng.choice(battle.usable or [None]))
        elif rng.random() < 0.1:
            world.talk(rng.choice(list(STEPS)), {"Tonic": 2})
        else:
            world.step(way := rng.choice(list(STEPS)))
            if world.view().area == before.area:
                assert world.view().cell in [beside(before.cell, way, cells) for cells in (0, 1, 2)]
        view = world.view()
        cells = [view.cell, *(person.cell for person in view.people)]
        assert view.steps > before.steps and view.money >= 0 and all(view.bag.values())
        assert len(set(cells)) == len(cells) and view.cell in ATLAS.areas[view.area].moves
        assert all(0 <= c.hp <= c.most_hp and min(c.moves.values()) >= 0 for c in view.party)
        assert any(member.hp for member in view.party)


def test_some_people_wander_but_not_far():
    world, seen = Overworld(Random(0)), set()
    for _ in range(300):
        world.step(None)
        seen |= {(person.name, person.cell) for person in world.view().people}
    assert Counter(name for name, _ in seen) == {"Neighbour Wren": 1, "Gardener Moss": 9}


def test_filming_starts_when_pictures_are_first_asked_for():
    world = Overworld(Random(0))
    for direction in ("up", "up"):
        world.step(direction)
    assert len(list(world.pictures())) == 1
    for direction in ("left", "left", "up"):
        world.step(direction)
    assert len({picture.tobytes() for picture in world.pictures()}) == 3
    assert len(list(world.pictures())) == 1


def test_every_picture_of_a_whole_game_has_one_size_and_filming_changes_nothing():
    shapes = set()

    def watch(number, turn, answers):
        shapes.update((picture.shape, picture.dtype.name) for picture in GAME.draw(turn.state))

    assert watched(watch).fingerprint == watched(None).fingerprint
    assert shapes == {((306, 448, 3), "uint8")}


def test_an_episode_replays_as_a_gif(cli):
    cli("run", "overworld", "--player", "rule", "--episodes", 1, "--set", "steps=70")
    cli("replay", "last", "--episode", 0, "--gif", "episode.gif")
    assert Image.open("episode.gif").n_frames >= 70


def test_playing_loads_neither_numpy_nor_pillow():
    script = (
        "import sys; from playproof.games.overworld import GAME;"
        "from playproof.core.episode import ConfiguredGame;"
        "from playproof.execution.roles import play_by_code;"
        "play_by_code(ConfiguredGame(GAME, GAME.settings()), 'rule', 'two-badges', 0);"
        "sys.exit(bool({'numpy', 'PIL'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
