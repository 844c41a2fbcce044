"""The agent's plans, for whoever is watching: the quest, its criteria, the waypoint and the path."""

from itertools import groupby

import msgspec

from playproof.agents.adventure import criteria, paths
from playproof.agents.adventure.atlas import DOOR, FLOOR, GRASS, WALL, Area, Cell
from playproof.agents.adventure.journey import Heading, Scene
from playproof.agents.adventure.quests import Criteria, Quest
from playproof.core.game import Picture
from playproof.core.staging import Card

_CELL = 6  # pixels
_TILES = {FLOOR: (222, 218, 204), WALL: (58, 63, 76), GRASS: (140, 192, 128), DOOR: (150, 108, 72)}
_OTHER_TILE, _PERSON, _PATH = (150, 150, 150), (150, 90, 170), (38, 128, 217)
_WAYPOINT, _PARTY = (232, 116, 0), (16, 24, 40)


def cards(scene: Scene) -> list[Card]:
    """The cards for the present quest and waypoint."""
    found = [_quest(scene, scene.quest)] if scene.quest else []
    if scene.heading and scene.heading.area == scene.view.area:
        found.append(_waypoint(scene, scene.heading))
    return found


def _quest(scene: Scene, quest: Quest) -> Card:
    wanted = msgspec.to_builtins(quest.done_when)
    count = wanted.pop("item_count", 1)
    lines = {"Quest": quest.quest, "Where": ", ".join(filter(None, (quest.map, quest.talk_to)))}
    for number, (name, value) in enumerate(wanted.items()):
        done = criteria.met(Criteria(item_count=count, **{name: value}), scene.view, scene.world.atlas)
        words = name.replace("_", " ")
        if value is not True:
            words += f" {value}"
        if name == "has_item" and count > 1:
            words += f", {count} of them"
        lines[f"and ({number + 1})" if number else "Done when"] = f"{words} ({'met' if done else 'not yet'})"
    return Card("The quest", lines)


def _waypoint(scene: Scene, heading: Heading) -> Card:
    view, area = scene.view, scene.world.atlas.given(scene.view.keys).areas[scene.view.area]
    standing = frozenset(person.cell for person in view.people if not person.wanders)
    path = paths.way(area, view.cell, scene.goals, standing, scene.policy) or ()
    legs = ", ".join(f"{len(list(steps))} {way}" for way, steps in groupby(way for way, _ in path))
    lines = {
        "Waypoint": f"{heading.action} at {heading.cell[0]},{heading.cell[1]}",
        "Path": f"{legs} (by {scene.policy})" if path else "none to walk",
    }
    marks = {cell: _PATH for _, cell in path} | {person.cell: _PERSON for person in view.people}
    return Card("The waypoint", lines, _chart(area, marks | {heading.cell: _WAYPOINT, view.cell: _PARTY}))


def _chart(area: Area, marks: dict[Cell, tuple[int, int, int]]) -> Picture:
    import numpy as np

    columns = range(max(map(len, area.rows)))
    colours = [
        [marks.get((x, y)) or _TILES.get(area.tile((x, y)), _OTHER_TILE) for x in columns]
        for y in range(len(area.rows))
    ]
    return np.array(colours, np.uint8).repeat(_CELL, 0).repeat(_CELL, 1)
