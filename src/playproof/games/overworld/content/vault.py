"""The story beyond the second badge, with a small case of each thing that field play adds."""

from dataclasses import replace

from msgspec import structs

from playproof.agents.adventure.atlas import Area, Cell, Condition, Place, beside
from playproof.agents.adventure.paths import WayOut
from playproof.agents.adventure.quests import Criteria, Quest
from playproof.games.overworld.content import characters
from playproof.games.overworld.content.atlas import ATLAS, area_of
from playproof.games.overworld.content.bestiary import HEAVE, ITEMS, KINDS, MOVES, SOAR, STARTERS, WADE
from playproof.games.overworld.content.characters import LEVERS_ON, VAULT_BADGE, VAULT_EVENTS
from playproof.games.overworld.content.maps import ALL_MAPS, VAULT_MAPS, Map

_WEIGHED_DOWN = "plate weighed down"
_GATES: dict[str, Condition] = {
    "W": (WADE, True),
    "+": ("Brass Key", True),
    "[": (LEVERS_ON, True),
    "]": (LEVERS_ON, False),
    "!": (_WEIGHED_DOWN, True),
}
_LIFT, _WADER = "Hoist", "Hailfin"
_PIER, _LANDING = ("Stormhaven", (12, 13)), ("Causeway", VAULT_MAPS["Causeway"].find("@"))
_FERRY = {_PIER: ("down", _LANDING), _LANDING: ("left", _PIER)}
_PERCHES = (
    _LANDING,
    ("Millbrook", ALL_MAPS["Millbrook"].way_to("Millbrook Clinic")[0]),
    ("Stormhaven", ALL_MAPS["Stormhaven"].way_to("Stormhaven Clinic")[0]),
)
_BAG_SLOTS = 7
LIMITED_VISITS = {"Sanctuary": 24}  # in steps


def _area(drawn: Map) -> Area:
    area, cast = area_of(drawn), characters.WHOLE_CAST[drawn.name].values()
    people = tuple(
        structs.replace(person, there_if=(who.until, False) if who.until else None, flips=who.flips)
        for person, who in zip(area.people, cast, strict=True)
    )
    return replace(
        area,
        exits=_exits(drawn),
        people=people,
        gates={cell: (opens,) for symbol, opens in _GATES.items() for cell in drawn.find_all(symbol)},
        slides={cell: _end_of_slide(drawn, cell) for cell in drawn.find_all("}")},
        plates=dict.fromkeys(drawn.find_all("P"), _WEIGHED_DOWN),
        open_air=bool(drawn.find_all(".")),
    )


def _exits(drawn: Map) -> dict[WayOut, Place]:
    if drawn.name == _LIFT:
        return {(drawn.find("1"), to): (to, ALL_MAPS[to].way_to(_LIFT)[0]) for to in drawn.links}
    exits, pads = drawn.exits(), drawn.find_all("U")
    for pad, other in zip(pads, reversed(pads), strict=True):
        for way in ("up", "right", "down", "left"):
            exits[beside(pad, way, -1), way] = (drawn.name, other)
    return exits | {(cell, way): to for (name, cell), (way, to) in _FERRY.items() if name == drawn.name}


def _end_of_slide(drawn: Map, cell: Cell) -> Cell:
    while cell in drawn.find_all("}"):
        cell = beside(cell, "right")
    return cell


def _teachable(species: str) -> frozenset[str]:
    return frozenset([WADE, SOAR] if species == _WADER else [HEAVE] if species in STARTERS else [])


def _step(words: str, area: str, person: str | None, done_when: Criteria, use: str | None = None) -> Quest:
    return Quest(quest=words, map=area, talk_to=person, use=use, done_when=done_when)


_SCROLL, _WHISTLE, _WOKEN, _KEY_FOUND, _, _NEST = (Criteria(event=event) for event in VAULT_EVENTS)
_GUIDE = (
    _step("Rest before the ferry", "Stormhaven Clinic", "Healer Yarrow", Criteria(healed=True)),
    _step("Ask the ferrier how to cross the ford", "Causeway", "Ferrier Lind", _SCROLL),
    _step("Buy 8 Snares", "Stormhaven Shop", "Chandler Bex", Criteria(has_item="Snare", item_count=8)),
    _step(f"Catch a {_WADER}, which can learn to wade", "Causeway", None, Criteria(has_species=_WADER)),
    _step(f"Teach {WADE}", "Causeway", None, Criteria(knows=WADE), use="Wading Scroll"),
    _step("Throw away the spare Snares", "Causeway", None, Criteria(no_item="Snare")),
    _step("Reach the nest before time is up", "Sanctuary", "Nest", _NEST),
    _step(f"Teach {SOAR}", "Sanctuary", None, Criteria(knows=SOAR), use="Soaring Scroll"),
    _step("Leave the used scroll at the lodge", "Causeway", "Lodge", Criteria(no_item="Wading Scroll")),
    _step(f"Rest the {_WADER}", "Stormhaven Clinic", "Healer Yarrow", Criteria(healed=True)),
    _step(f"Train the {_WADER}", "Causeway", None, Criteria(leader=_WADER, leader_level=12)),
    _step("Borrow the drover's whistle", "Causeway", "Drover Maud", _WHISTLE),
    _step("Wake the ox at the Vault's door", "Causeway", "Sleeping Ox", _WOKEN, use="Whistle"),
    _step(f"Teach {HEAVE}", "Causeway", None, Criteria(knows=HEAVE), use="Heaving Scroll"),
    _step("Rest before the Vault", "Stormhaven Clinic", "Healer Yarrow", Criteria(healed=True)),
    _step("Search the urns for a key", "Vault Hall", None, _KEY_FOUND),
    _step("Win the Vault Badge", "Cellar", "Master Sable", Criteria(badge=VAULT_BADGE)),
)

VAULT_ATLAS = replace(
    ATLAS,
    areas={name: _area(drawn) for name, drawn in ALL_MAPS.items()},
    species={name: structs.replace(ATLAS.species[name], teachable=_teachable(name)) for name in KINDS},
    moves=MOVES,
    items=ITEMS,
    badges=(*ATLAS.badges, VAULT_BADGE),
    events=ATLAS.events + VAULT_EVENTS,
    milestones={**ATLAS.milestones, "third badge": Criteria(badge=VAULT_BADGE)},
    par={**ATLAS.par, "third badge": 1450},
    guide=ATLAS.guide + _GUIDE,
    field_play=True,
    push_key=HEAVE,
    fly_key=SOAR,
    perches={perch: perch[0] for perch in _PERCHES},
    bag_slots=_BAG_SLOTS,
)
