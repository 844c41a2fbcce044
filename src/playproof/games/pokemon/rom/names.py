"""Names for what the ROM leaves unnamed: buildings and people."""

from collections import Counter
from collections.abc import Iterable, Mapping

from playproof.games.pokemon.rom.maps import FIRST_INDOORS, Map, Sprite
from playproof.games.pokemon.rom.tables import Tables

MOTHER, BALL, FOSSIL, BOULDER = 51, 61, 62, 63  # pictures

_OWN_MAPS = {
    81: "Route 10 Pokemon Center",
    140: "Celadon City Hotel",
    37: "Home",
    38: "Bedroom",
    40: "Oak's Lab",
    66: "Cerulean City Bike Shop",
}
LATER_MAPS = {  # for the goals after the second badge
    101: "S.S.Anne Captain's Room",
    113: "Lance's Room",
    118: "Hall of Fame",
    120: "Champion's Room",
    126: "Celadon City Store Roof",
    127: "Celadon City Store Lift",
    135: "Game Corner",
    149: "Mr.Fuji's House",
    155: "Warden's House",
    166: "Cinnabar Island Gym",
    174: "Indigo Plateau Pokemon Center",
    178: "Saffron City Gym",
    203: "Rocket Hideout Lift",
    216: "Mansion B1F",
    219: "Safari Zone West",
    222: "Safari Zone Secret House",
    188: "Route 16 Retreat",
    236: "Silph Co. Lift",
    245: "Lorelei's Room",
    246: "Bruno's Room",
    247: "Agatha's Room",
    **{number: f"Rocket Hideout B{floor}F" for floor, number in enumerate(range(199, 203), 1)},
    **{
        number: f"Silph Co. {floor}F"
        for floor, number in enumerate((181, *range(207, 214), 233, 234, 235), 1)
    },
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
_LATER_PEOPLE = {
    (23, 1): "Snorlax",
    (27, 7): "Snorlax",
    (83, 9): "Zapdos",
    (88, 1): "Bill as a creature",
    (88, 2): "Bill",
    (101, 1): "Captain",
    (126, 2): "Thirsty girl",
    (148, 4): "Mr.Fuji",
    (149, 5): "Mr.Fuji",
    (155, 1): "Warden",
    (188, 1): "Girl",
    (222, 1): "Attendant",
    (235, 1): "President",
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
    BOULDER: "Boulder",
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


def in_the_later_game(here: Map, tables: Tables) -> list[str]:
    """The names of a map's people for the goals after the second badge. A ball is named for what it holds."""
    plain = of_people(here, tables.trainer_names)
    return numbered(
        _LATER_PEOPLE.get((here.number, slot)) or (tables.item_names[sprite.item] if sprite.item else name)
        for slot, (sprite, name) in enumerate(zip(here.sprites, plain, strict=True), 1)
    )


def numbered(names: Iterable[str]) -> list[str]:
    """The `names`, with a number after each that comes again."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return distinct
