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
from playproof.agents.adventure.atlas import FLIGHT_STEPS, Area, beside
from playproof.agents.adventure.quests import Criteria, Quest
from playproof.core.episode import ConfiguredGame
from playproof.core.question import Answer, Question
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
    assert [each for each in view.party if "Heave" in each.moves] == [max(view.party, key=lambda m: m.level)]


def test_a_member_is_put_first_and_trained(played):
    views = [view for *_, view, reply in played.asked("quest") if "Train the Hailfin" in reply]
    leader = played.outcome.state.view.party[0]
    assert views[0].party[0].species != leader.species == "Hailfin"
    assert views[0].party[-1].level < 12 <= leader.level


def test_a_trainer_is_met_by_the_member_that_wins_soonest(played):
    (facts, view, reply), *_ = (each for each in played.asked("battle") if each[1].area == "Cellar")
    strongest = max(range(len(view.party)), key=lambda place: view.party[place].level)
    assert facts["yours"].startswith("Hailfin") and reply == f"switch to {strongest + 1}"


@pytest.mark.parametrize(
    ("turns", "more", "choice"),
    [
        ((1, 1), {}, "Plentiful"),
        ((2, 2), {}, "Strong"),
        ((1, 2), {}, "Strong"),
        ((1, 1), {"cannot_move": True}, "Cure"),
    ],
)
def test_the_rule_saves_scarce_attacks_and_cures_what_disables(turns, more, choice):
    facts = {"battle": "trainer", "quest_wants_a_catch": False, "party_worn_out": False, "your_health": 1}
    options = {
        "Strong": {"does": "attack", "uses_left": 3, "expected_power": 90, "turns_to_win": turns[0]},
        "Plentiful": {"does": "attack", "uses_left": 20, "expected_power": 50, "turns_to_win": turns[1]},
        "Cure": {"does": "cure", "cures": True},
    }
    assert baselines.rule(Question("battle", "", facts | more, options), Random(0)) == choice


def test_the_party_flies_only_where_that_is_shorter(played):
    flights = [(facts, json.loads(reply)) for facts, _, reply in played.asked("waypoint") if '"fly"' in reply]
    assert {reply["to"] for _, reply in flights} == {"Causeway", "Stormhaven"}
    for facts, reply in flights:
        flown = next(each["steps_to_quest"] for each in facts["flights"] if each["to"] == reply["to"])
        assert all(flown < each["steps_to_quest"] for each in facts["exits"] if "steps_to_quest" in each)


def avoid_grass_in_the_sanctuary(question, scene):
    return "preserve_health" if question.role == "policy" and scene.view.area == "Sanctuary" else None


def test_a_detour_never_uses_the_steps_that_a_limited_visit_needs():
    played = Played(avoid_grass_in_the_sanctuary)
    assert "preserve_health" in [reply for _, view, reply in played.asked("policy") if view.steps_left]
    assert played.outcome.won and not any("ran out" in note for note in played.outcome.notes.values())


def test_a_visit_that_runs_out_is_made_again():
    played = Played(once(waypoint_on("Sanctuary"), {"x": 15, "y": 6}))
    assert played.outcome.won and "the visit ran out of steps" in played.outcome.notes.values()


def test_items_and_creatures_go_into_storage_and_come_out():
    wishes = [
        {"no_species": "burrbit", "no_item": "Soaring Scroll"},
        {"has_species": "Burrbit", "has_item": "Wading Scroll"},
    ]
    seen = []

    def plan(question, scene):
        if question.role == "quest" and scene.view.stored and len(seen) <= len(wishes):
            seen.append(question.facts["in_storage"])
            for wanted in wishes[len(seen) - 1 : len(seen)]:
                return json.dumps(
                    {"quest": "Swap", "map": "Causeway", "talk_to": "Lodge", "done_when": wanted}
                )
        return None

    assert Played(plan).outcome.won
    assert seen == [
        {"items": {"Wading Scroll": 1}, "creatures": ()},
        {"items": {"Wading Scroll": 1, "Soaring Scroll": 1}, "creatures": ("Burrbit",)},
        {"items": {"Soaring Scroll": 1}, "creatures": ()},
    ]


def test_a_full_bag_loses_what_helps_least_and_the_story_goes_on():
    def fill(question, scene):
        if question.role == "waypoint" and scene.quest.talk_to == "Sleeping Ox" and not filled:
            filled.append(True)
            scene.world._bag = {
                **scene.world._bag,
                **dict.fromkeys(["Tonic", "Strong Tonic", "Snare", "Lens", "Sharp Salts"], 1),
            }

    filled = []
    played = Played(fill)
    thrown = [json.loads(reply)["done_when"] for *_, reply in played.asked("quest") if "Make room" in reply]
    assert played.outcome.won and thrown[:2] == [{"no_item": "Lens"}, {"no_item": "Snare"}]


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
        ("Causeway", {"x": 0, "y": 0, "action": "fly", "to": "Millbrook"}, "the party cannot fly"),
        ("Cellar", {"x": 0, "y": 0, "action": "fly", "to": "Millbrook"}, "only in the open air"),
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
        (Criteria(leader="Hailfin"), {}, "the party has no Hailfin"),
        (Criteria(no_species="Wickit"), {}, "talk_to is no storage"),
        (Criteria(no_species="Wickit"), {"talk_to": "Lodge"}, "the party could not fight"),
        (Criteria(has_species="Hailfin"), {"talk_to": "Lodge"}, "no Hailfin in storage"),
        (Criteria(has_item="Snare"), {"talk_to": "Lodge"}, "not enough Snare in storage"),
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
    quest = {"quest": "Try", "map": "Hearthwick", "use": "Tonic", "done_when": {"leader_level": 9}}
    plain = Played(once(lambda question, scene: True, quest), ConfiguredGame(GAME, GAME.settings(steps=30)))
    assert plain.refusals()[0] == "leave out use and leader_level: not for this game"
    for word, role in (
        ("no_species", "quest"),
        ("leader", "quest"),
        ("push", "waypoint"),
        ("fly", "waypoint"),
    ):
        without, with_it = (next(q for q, *_ in each.turns if q.role == role) for each in (plain, played))
        assert word in json.dumps(with_it.form) and word in with_it.instructions
        assert word not in json.dumps(without.form) + without.instructions


def test_a_member_is_revived_far_from_a_healer():
    def knock_out(question, scene):
        if question.role == "waypoint" and scene.view.area == "Cellar" and not fallen:
            fallen.append(len(fallen))
            scene.world._party[-1] = structs.replace(scene.world._party[-1], hp=0)
            scene.world._bag = {**scene.world._bag, "Sharp Salts": 1}

    fallen = []
    quests = Played(knock_out).asked("quest")
    at = next(n for n, (facts, *_) in enumerate(quests) if facts["remedy"] == "Sharp Salts")
    assert json.loads(quests[at][2])["use"] == "Sharp Salts" and quests[at + 1][1].party[-1].hp > 0


def test_the_strongest_member_is_revived_in_battle():
    def knock_out(question, scene):
        if question.role == "battle" and scene.view.area == "Cellar" and not fallen:
            fallen.append(len(fallen))
            scene.world._party[-1] = structs.replace(scene.world._party[-1], hp=0)
            scene.world._bag = {"Sharp Salts": 1}
            return "switch to 2"
        return None

    fallen = []
    turns = Played(knock_out).asked("battle")
    at = [reply for *_, reply in turns].index("use Sharp Salts")
    assert [view.party[-1].hp > 0 for _, view, _ in turns[at : at + 2]] == [False, True]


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
    assert {"Causeway", "Sanctuary", "Vault Hall", "Hoist", "Cellar"} < seen.keys() and len(
        set(seen.values())
    ) == 1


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


@given(
    st.sets(
        st.sampled_from(["Wade", "woke the ox", "Brass Key", "levers on", "Soar", "Millbrook", "Stormhaven"])
    )
)
def test_distances_across_maps_are_those_of_a_plain_search(keys):
    atlas, flights = VAULT_ATLAS.given(frozenset(keys)), VAULT_ATLAS.flights(frozenset(keys))

    def next_to(place):
        if isinstance(place, int):  # so many steps into a flight
            yield from flights if place == FLIGHT_STEPS - 1 else [place + 1]
            return
        area, cell = atlas.areas[place[0]], place[1]
        yield from ((area.name, to) for _, to in area.moves.get(cell, ()) if to not in area.blocked)
        yield from (landing for (start, _), landing in area.exits.items() if start == cell)
        if area.open_air:
            yield 1

    start = ("Causeway", (1, 3))
    plain = {place: n for place, n in distances([start], next_to).items() if not isinstance(place, int)}
    for name in ("Stormhaven Clinic", "Millbrook Shop", "Vault Hall", "Hoist"):
        fewest = min((steps for (area, _), steps in plain.items() if area == name), default=None)
        assert paths.remoteness(atlas, name, None, flights).get(start) == fewest
