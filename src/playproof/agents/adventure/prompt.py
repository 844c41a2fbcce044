"""The agent's roles, fact groups and instructions."""

from typing import get_args

from playproof.agents.adventure.atlas import STEPS
from playproof.agents.adventure.world import Policy
from playproof.core.game import Group, Role

ROLES = {
    "policy": Role("how to route: shortest, preserve health or farm experience", get_args(Policy)),
    "direction": Role("routing=steps: each step towards the waypoint", tuple(STEPS)),
    "quest": Role("sets the next quest and its criteria (--planner)", default="code", writes=True),
    "waypoint": Role("picks a cell on this map, and what to do there", default="code", writes=True),
    "battle": Role("a move, an item, a switch, or running away", default="rule"),
}

GROUPS = {
    "signals": Group(
        "derived",
        "health, level, target and grass",
        ("party_health", "level", "target_level", "grass_nearby"),
    ),
    "summary": Group("derived", "the same signals in words", ("summary",)),
    "bearings": Group("derived", "routing=steps: where the waypoint lies", ("waypoint_lies",)),
    "bfs_hint": Group("route", "routing=steps: the first step of the shortest way", ("shortest_way",)),
    "context": Group("seen", "context=full: all that the waypoint layer sees", ("context",)),
    "history": Group(
        "memory", "the last quests, waypoints and dialogue", ("recent_quests", "recent", "heard")
    ),
    "distances": Group("route", "how far each exit leaves the party from its quest", ("steps_to_quest",)),
    "damage": Group(
        "derived", "each attack's worth against this foe", ("effectiveness", "expected_power", "turns_to_win")
    ),
    "field": Group(
        "derived",
        "later goals: moves, remedies, storage, plates and flights",
        (
            *("moves", "remedy", "bag_room", "spare_item", "in_storage", "steps_left", "plates", "flights"),
            *("saving_attacks", "strongest_is_down", "cannot_move", "member_health"),
        ),
    ),
    "puzzles": Group("route", "later goals: the next move in a puzzle of switches or boulders", ("puzzle",)),
}

PROMPT = """\
[policy]
A party of creatures is on its way to a waypoint. Choose how it should travel. Walking in grass starts
battles, which cost health and time, and earn the levels that the party needs for what lies ahead.
@signals: `level` is that of its strongest member, and `target_level` is what the present quest calls for.

[direction]
Choose the next step towards the waypoint.
@bearings: `waypoint_lies` says how far it is in each direction.
@bfs_hint: `shortest_way` is the first step of the shortest way there.

[quest]
You plan for an agent that plays a role-playing game, and wins by earning badges. Set its next quest.
Reply with one JSON object. To look something up first, reply {"search": "a few words"}. To set the quest:
{"quest": "in words", "map": "where to go", "talk_to": "who", "target_level": 12, "done_when": {...}}
talk_to and target_level may be left out. Code checks done_when, which must not be true yet, and holds
one or more of: "has_item": NAME (with "item_count": N; it is bought if talk_to sells it), "on_map": NAME,
"party_level": N, "party_size": N (wild creatures are caught), "badge": NAME, "event": NAME,
"healed": true, "talked": true. When the party is worn out, send it to a healer.
@field: A quest may have "use": ITEM, which is used on talk_to, or else at once on the party.
@field: done_when may also hold "used": true, "knows": MOVE (use the item that teaches it),
@field: "has_species": NAME (it is caught on that map) or "no_item": NAME (it is thrown away, for room).
@field: A move that a member knows is used by itself on trees, water and boulders, as a key is on doors.
@field: "leader": SPECIES puts that member first, so that it starts battles, and "leader_level": N trains it.
@field: If talk_to is a storage, no_item and "no_species": NAME leave things there, and has_item and
@field: has_species take them out. With no `bag_room` nothing new can be had: throw away the `spare_item`.
@field: `remedy` is an item that the strongest member needs now. After `steps_left` more, a visit is over.
`refused` says why earlier replies were sent back.

[waypoint]
You steer an agent that plays a role-playing game. Pick the next waypoint on this map for its quest.
Reply with one JSON object: {"x": 3, "y": 7, "action": "walk"}. x counts columns and y rows, both from 0.
The action is "walk" to go to that cell, "talk" for the person in it, or "leave" for a listed exit.
@distances: An exit's `steps_to_quest` is how long the whole way is through it.
@field: To leave a lift, add the exit's "floor". "push" gets a boulder onto one of the `plates`.
@field: A hiding place says how often it was `searched`. Talk to it to search it, and to a switch to work it.
@field: For one of the `flights`, reply with your own x and y, the action "fly", and its "to".
@puzzles: If switches or boulders shut the way, `puzzle` is the waypoint that begins to open it.
`refused` says why earlier replies were sent back.

[battle]
Choose what to do in this battle. Winning earns experience. If every member faints, the party blacks out.
@damage: Choose the attack with the highest expected power, unless health is low.
@field: `saving_attacks` means that few attacks are left, and trainers will need them.
@field: `turns_to_win` is how long an attack, or another member's best, would take to beat this foe.
"""
