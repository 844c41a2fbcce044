"""Names for what the ROM leaves unnamed: buildings and people."""

from collections import Counter
from collections.abc import Iterable, Mapping

from playproof.games.pokemon.rom.maps import FIRST_INDOORS, Map, Sprite

MOTHER, BALL, FOSSIL = 51, 61, 62  # pictures

_OWN_MAPS = {
    81: "Route 10 Pokemon Center",
    140: "Celadon City Hotel",
    37: "Home",
    38: "Bedroom",
    40: "Oak's Lab",
    66: "Cerulean City Bike Shop",
}
_BUILDINGS = {  # by tileset
    2: "Mart",
    6: "Pokemon Center",
    7: "Gym",
    9: "Gate",
    10: "Museum",
    12: "Gate",
    14: "Dock",
    17: "Cave",
    18: "Store",
    20: "Lab",
}
_OWN_PEOPLE = {  # by map and slot
    (40, 2): "Charmander's ball",
    (40, 3): "Squirtle's ball",
    (40, 4): "Bulbasaur's ball",
}
_LOOKS = {  # by picture
    2: "Rival",
    3: "Professor Oak",
    5: "Creature",
    9: "Creature",
    36: "Coach",
    38: "Clerk",
    41: "Nurse",
    42: "Receptionist",
    49: "Guard",
    MOTHER: "Mother",
    56: "Creature",
    60: "Creature",
    BALL: "Ball",
    FOSSIL: "Fossil",
    63: "Boulder",
    **dict.fromkeys(range(64, 70), "Thing"),
}


def of_maps(maps: Mapping[int, Map]) -> dict[int, str]:
    outdoors = {each.place for number, each in maps.items() if number < FIRST_INDOORS}

    def plain(each: Map) -> str:
        building = each.number >= FIRST_INDOORS and each.place in outdoors
        return f"{each.place} {_BUILDINGS.get(each.tileset.number, 'House')}" if building else each.place

    return dict(zip(maps, numbered(_OWN_MAPS.get(n) or plain(each) for n, each in maps.items()), strict=True))


def of_people(here: Map, trainer_classes: Mapping[int, str]) -> list[str]:
    def plain(slot: int, sprite: Sprite) -> str:
        own = _OWN_PEOPLE.get((here.number, slot)) or _LOOKS.get(sprite.picture)
        return own or trainer_classes.get(sprite.trainer_class, "Person")

    return numbered(plain(slot, sprite) for slot, sprite in enumerate(here.sprites, 1))


def numbered(names: Iterable[str]) -> list[str]:
    """The `names`, with a number after each that comes again."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return distinct
