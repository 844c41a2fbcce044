"""Items outside battle, gates and puzzles, on the overworld's third badge and on small maps drawn here."""

import json
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

import playproof
from playproof.agents.adventure import baselines, criteria, paths, puzzles
from playproof.agents.adventure.atlas import Area, beside
from playproof.agents.adventure.quests import Criteria, Quest
from playproof.core.episode import ConfiguredGame
from playproof.core.question import Answer
from playproof.execution.roles import play_by_code
from playproof.games.overworld import GAME, creatures
from playproof.games.overworld.content.vault import VAULT_ATLAS
from playproof.games.overworld.field import FieldOverworld
from playproof.search import distances

THIRD = ConfiguredGame(GAME, GAME.settings(until="badge3"))


class Played:
    """An episode that was played with each reply from `answer`, or else from plain code."""

    def __init__(self, answer=lambda question, scene: None, configured=THIRD, seed=1):
        self.turns, rng = [], Random(seed)
        episode = GAME.play(configured.setup(configured.conditions.levels[0], seed))
        try:
            turn = next(episode)
            while True:
                (question,) = turn.questions
                code = baselines.rule if question.options else baselines.write
                reply = answer(question, turn.state) or code(question, rng)
                self.turns.append((question, turn.state.view, reply))
                turn = episode.send({question.role: Answer(reply)})
        except StopIteration as end:
            self.outcome = end.value

    def asked(self, role):
        return [
            (question.facts, view, reply) for question, view, reply in self.turns if question.role == role
        ]

    def refusals(self):
        return [reason for question, *_ in self.turns for reason in question.facts.get("refused", ())]


def once(wanted, reply):
    """Gives `reply` to the first question that is as `wanted`."""
    replies = iter([json.dumps(reply)])
    return lambda question, scene: next(replies, None) if wanted(question, scene) else None


def waypoint_on(area):
    return lambda question, scene: question.role == "waypoint" and scene.view.area == area


@pytest.fixture(scope="module")
def played():
    return Played()


def test_the_baselines_win_the_third_badge_and_it_replays():
    result = playproof.run("overworld", "rule", episodes=4, seed=7000, set={"until": "badge3"})
    assert result.ends == {"won": 4}
    assert all(decision.facts for decision in playproof.decisions(result.run, episode=0))


def test_items_are_used_taught_and_thrown_away(played):
    view = played.outcome.state.view
    assert played.outcome.won and "woke the ox" in view.events and "Snare" not in view.bag
    assert [each.species for each in view.party if "Wade" in each.moves] == ["Hailfin"]
    assert [place for place, each in enumerate(view.party) if "Heave" in each.moves] == [0]


def test_the_vault_is_solved_by_search(played):
    hints = [(view.area, facts["puzzle"]) for facts, view, _ in played.asked("waypoint") if facts["puzzle"]]
    assert hints == [
        ("Vault Hall", {"x": 8, "y": 1, "action": "talk"}),
        ("Vault Hall", {"x": 12, "y": 1, "action": "talk"}),
        ("Vault Hall", {"x": 16, "y": 0, "action": "leave"}),
        ("Hoist", {"x": 2, "y": 3, "floor": "Cellar", "action": "leave"}),
        ("Cellar", {"x": 12, "y": 1, "action": "push"}),
    ]


def test_without_the_hint_the_run_says_where_it_failed():
    outcome = Played(configured=ConfiguredGame(GAME, GAME.settings(until="badge3"), ["puzzles"])).outcome
    assert not outcome.won and outcome.end.endswith('short of "Win the Vault Badge"')


def test_gates_open_only_to_their_keys():
    def way(area, *keys):
        atlas = VAULT_ATLAS.given(frozenset(keys))
        return ("Causeway", (1, 3)) in paths.remoteness(atlas, area, None)

    assert way("Vault Hall", "Wade", "woke the ox")
    assert not way("Vault Hall", "Wade") and not way("Vault Hall", "woke the ox")
    assert not way("Hoist", "Wade", "woke the ox", "Brass Key", "levers on")


@pytest.mark.parametrize(
    ("area", "reply", "reason"),
    [
        ("Hoist", {"x": 2, "y": 3, "action": "leave"}, "needs a floor: Vault Hall, Cellar"),
        ("Hoist", {"x": 2, "y": 3, "action": "leave", "floor": "Roof"}, "needs a floor"),
        ("Cellar", {"x": 9, "y": 1, "action": "push"}, "no plate at 9,1"),
        ("Causeway", {"x": 16, "y": 4}, "bar the way"),
    ],
)
def test_a_bad_waypoint_goes_back_with_the_reason(area, reply, reason):
    played = Played(once(waypoint_on(area), reply))
    assert played.outcome.won and any(reason in each for each in played.refusals())


@pytest.mark.parametrize(
    ("wanted", "more", "reason"),
    [
        (Criteria(knows="Wade"), {}, "need an item in use"),
        (Criteria(used=True), {"use": "Whistle"}, "the bag holds no Whistle"),
        (Criteria(knows="Wade"), {"use": "Wading Scroll"}, "would do nothing for any member"),
        (Criteria(used=True), {"use": "Tonic"}, "would do nothing for any member"),
        (Criteria(no_item="Wading Scroll"), {}, "cannot be thrown away"),
        (Criteria(has_species="Hailfin"), {}, "nothing to catch with"),
        (Criteria(talked=True), {"talk_to": "Sleeping Ox"}, "Sleeping Ox is not there"),
    ],
)
def test_an_impossible_quest_is_refused(wanted, more, reason):
    view = structs.replace(
        FieldOverworld(Random(0)).view(),
        party=(creatures.new_creature("Wickit", 9),),
        bag={"Wading Scroll": 1, "Tonic": 1},
        keys=frozenset(["woke the ox"]),
    )
    quest = Quest(quest="Try", map="Causeway", done_when=wanted, **more)
    assert reason in criteria.objection(quest, view, VAULT_ATLAS)


def test_the_first_two_badges_offer_a_model_none_of_it(played):
    quest = {"quest": "Try", "map": "Hearthwick", "use": "Tonic", "done_when": {"used": True}}
    plain = Played(once(lambda question, scene: True, quest), ConfiguredGame(GAME, GAME.settings(steps=30)))
    assert "not for this game" in plain.refusals()[0]
    for word, role in (("has_species", "quest"), ("push", "waypoint")):
        without, with_it = (next(q for q, *_ in each.turns if q.role == role) for each in (plain, played))
        assert word in json.dumps(with_it.form) and word in with_it.instructions
        assert word not in json.dumps(without.form) + without.instructions


def test_a_member_is_revived_far_from_a_healer():
    def knock_out(question, scene):
        if question.role == "waypoint" and scene.view.area == "Cellar" and not fallen:
            fallen.append(len(fallen))
            scene.world._party[0] = structs.replace(scene.world._party[0], hp=0)
            scene.world._bag = {**scene.world._bag, "Sharp Salts": 1}

    fallen = []
    quests = Played(knock_out).asked("quest")
    at = next(n for n, (facts, *_) in enumerate(quests) if facts["remedy"] == "Sharp Salts")
    assert json.loads(quests[at][2])["use"] == "Sharp Salts" and quests[at + 1][1].party[0].hp > 0


def test_the_strongest_member_is_revived_in_battle():
    def knock_out(question, scene):
        if question.role == "battle" and scene.view.area == "Cellar" and not fallen:
            fallen.append(len(fallen))
            scene.world._party[0] = structs.replace(scene.world._party[0], hp=0)
            scene.world._bag = {"Sharp Salts": 1}
            return "switch to 2"
        return None

    fallen = []
    turns = Played(knock_out).asked("battle")
    at = [reply for *_, reply in turns].index("use Sharp Salts")
    assert [view.party[0].hp > 0 for _, view, _ in turns[at : at + 2]] == [False, True]


def test_the_guide_is_read_again_after_a_setback():
    def lose_the_snares(question, scene):
        if question.role == "waypoint" and scene.quest.done_when.has_species and not lost:
            lost.append(scene.world.discard("Snare"))

    lost = []
    played = Played(lose_the_snares)
    purchases = [reply for *_, reply in played.asked("quest") if "Buy 8 Snares" in reply]
    assert played.outcome.won and len(purchases) == 2


def test_every_map_is_drawn():
    def draw(number, turn, answers):
        if turn.state.view.area not in seen:
            seen[turn.state.view.area] = next(iter(turn.state.world.pictures())).shape
            turn.state.world._recorder.rolling = False

    seen = {}
    play_by_code(THIRD, "rule", "three-badges", 1, draw)
    assert {"Causeway", "Vault Hall", "Hoist", "Cellar"} < seen.keys() and len(set(seen.values())) == 1


rooms = st.lists(st.text("...#", min_size=5, max_size=5), min_size=4, max_size=4)


@given(rooms, st.integers(0, 999))
def test_the_pushes_that_are_found_can_be_made(rows, seed):
    area = Area("Room", tuple(rows), {})
    if len(area.moves) < 3:
        return
    party, boulder, plate = Random(seed).sample(sorted(area.moves), 3)
    found = puzzles.pushes(area, party, frozenset([boulder]), frozenset([boulder]), plate)
    for cell, way in found or ():
        assert cell in paths.reach(area, party, frozenset([boulder])) and beside(cell, way) == boulder
        party, boulder = cell, beside(boulder, way)
        assert boulder in area.moves
    assert (boulder == plate) == bool(found)


def test_a_boulder_goes_round_corners_but_not_out_of_one_nor_onto_stairs():
    area, boulder = Area("Room", ("....", "....", "...."), {}), frozenset([(1, 1)])
    assert [way for _, way in puzzles.pushes(area, (0, 1), boulder, boulder, (2, 2))] == ["right", "down"]
    assert (
        puzzles.pushes(replace(area, stairs=frozenset([(2, 1), (1, 2)])), (0, 1), boulder, boulder, (2, 2))
        is None
    )
    cornered = frozenset([(0, 0)])
    assert puzzles.pushes(area, (2, 2), cornered, cornered, (1, 1)) is None


@given(st.sets(st.sampled_from(["Wade", "woke the ox", "Brass Key", "levers on", "plate weighed down"])))
def test_distances_across_maps_are_those_of_a_plain_search(keys):
    atlas = VAULT_ATLAS.given(frozenset(keys))

    def next_to(place):
        area, cell = atlas.areas[place[0]], place[1]
        yield from ((area.name, to) for _, to in area.moves.get(cell, ()) if to not in area.blocked)
        yield from (landing for (start, _), landing in area.exits.items() if start == cell)

    start = ("Causeway", (1, 3))
    plain = distances([start], next_to)
    for name in ("Stormhaven Clinic", "Vault Hall", "Hoist"):
        fewest = min((steps for (area, _), steps in plain.items() if area == name), default=None)
        assert paths.remoteness(atlas, name, None).get(start) == fewest
