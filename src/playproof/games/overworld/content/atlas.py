"""The maps, people, creatures and guide, put together as the agent knows them."""

from playproof.agents.adventure.atlas import Area, Atlas, Person, Species
from playproof.agents.adventure.quests import Criteria
from playproof.games.overworld.content import characters
from playproof.games.overworld.content.bestiary import (
    HABITATS,
    ITEMS,
    KINDS,
    MOVES,
    TAUGHT,
    TYPE_CHART,
    VAULT_ITEMS,
)
from playproof.games.overworld.content.guide import GUIDE
from playproof.games.overworld.content.maps import MAPS, Map


def area_of(drawn: Map) -> Area:
    """The `drawn` map, with its people and wildlife."""
    people = tuple(
        Person(who.name, drawn.find(letter), who.kind, who.wanders, who.sells)
        for letter, who in characters.WHOLE_CAST[drawn.name].items()
    )
    about = drawn.about
    if wild := HABITATS.get(drawn.name):
        about += f" In its grass: {', '.join(wild.species)}, at levels {wild.levels[0]} to {wild.levels[-1]}."
    return Area(drawn.name, drawn.rows(), drawn.exits(), people, about=about)


ATLAS = Atlas(
    areas={name: area_of(drawn) for name, drawn in MAPS.items()},
    species={name: Species((kind.type,), kind.about) for name, kind in KINDS.items()},
    moves={name: move for name, move in MOVES.items() if name not in TAUGHT},
    items={name: item for name, item in ITEMS.items() if name not in VAULT_ITEMS},
    type_chart=TYPE_CHART,
    badges=characters.BADGES,
    events=characters.EVENTS,
    milestones={
        "lens fetched": Criteria(event=characters.LENS_FETCHED),
        "lamp mended": Criteria(event=characters.LAMP_MENDED),
        "first badge": Criteria(badge=characters.KILN_BADGE),
        "second badge": Criteria(badge=characters.BEACON_BADGE),
    },
    par={"lens fetched": 80, "lamp mended": 160, "first badge": 600, "second badge": 900},
    guide=GUIDE,
)
