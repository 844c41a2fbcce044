"""The people: where they stand, what they say, and how they move the story on."""

from msgspec import Struct

from playproof.agents.adventure.atlas import Calling

STARTER, LENS_FETCHED, LAMP_MENDED = "got a starter", "fetched the lens", "mended the lamp"
KILN_OPEN, BEACON_OPEN = "opened the Kiln Hall", "opened the Beacon Hall"
EVENTS = (STARTER, LENS_FETCHED, LAMP_MENDED, KILN_OPEN, BEACON_OPEN)
KILN_BADGE, BEACON_BADGE = BADGES = ("Kiln Badge", "Beacon Badge")
VAULT_EVENTS = (
    "got a scroll",
    "borrowed the whistle",
    "woke the ox",
    "found the key",
    "found the salts",
    "climbed to the nest",
)
VAULT_BADGE, LEVERS_ON = "Vault Badge", "levers on"


class Favour(Struct, frozen=True):
    """What someone does once, when the time has come."""

    event: str
    words: str
    after: str | None = None  # an event
    gives: str | None = None
    takes: str | None = None
    needs: str | None = None  # an item, used on them


class Character(Struct, frozen=True):
    name: str
    words: str  # when there is no favour to do and no battle to fight
    kind: Calling = "person"
    wanders: bool = False
    until: str | None = None  # the event or badge with which they go away
    favours: tuple[Favour, ...] = ()
    sells: tuple[str, ...] = ()
    team: tuple[tuple[str, int], ...] = ()  # species and level. The seed picks from "one/another"
    watches: str | None = None  # a trainer challenges whoever passes in this direction
    badge: str | None = None
    flips: str = ""  # a key, for a lever


def _trainer(name: str, words: str, watches: str, *team: tuple[str, int]) -> Character:
    return Character(name, words, "trainer", team=team, watches=watches)


def _find(name: str, item: str) -> Character:
    found = f"emptied the {name}"
    return Character(
        name, "", "item", until=found, favours=(Favour(found, f"A {item} is inside.", gives=item),)
    )


_ODILE = (
    Favour(STARTER, "This one has chosen you! Now, would you fetch my lens from Millbrook's Glassworks?"),
    Favour(
        LAMP_MENDED, "My lens! The quarry's lamp is lit, so its gate is open.", LENS_FETCHED, takes="Lens"
    ),
)
_PIM = Favour(LENS_FETCHED, "Odile's lens, freshly ground. Carry it to her Workshop.", STARTER, gives="Lens")
_BRANN = Favour(KILN_OPEN, "You came all this way? Then the Kiln Hall will see you. Rest first.")
_ISOLDE = Favour(BEACON_OPEN, "I will signal the Beacon Hall to let you in. Take tonics.")
_ANY_OF_THREE = "Sootle/Hailfin/Reedle"

# By map, and by their letter on it.
CAST = {
    "Hearthwick": {
        "a": Character("Neighbour Wren", "Not without a creature! Ask in the Workshop.", until=STARTER),
        "b": Character("Gardener Moss", "Tall grass hides wild creatures. Roads are quiet.", wanders=True),
    },
    "Cottage": {"a": Character("Aunt Marl", "Soup and a nap. There, good as new.", "healer")},
    "Workshop": {"a": Character("Tinker Odile", "Two badges make a wayfarer.", favours=_ODILE)},
    "Reed Way": {
        "a": _trainer("Angler Tobit", "Nothing bites today but us!", "up", ("Reedle/Burrbit", 4)),
        "b": Character("Walker Fenn", "The reed bed goes on for ever, and teaches nothing.", wanders=True),
        "c": _find("Basket", "Tonic"),
    },
    "Millbrook": {
        "a": Character("Warden Holt", "The quarry is shut until Odile mends its lamp.", until=LAMP_MENDED),
        "b": Character("Toll Keeper Ames", "The toll is one look at a Kiln Badge.", until=KILN_BADGE),
        "c": Character("Miller Dot", "Ember beats frost, frost beats tide, tide beats ember.", wanders=True),
    },
    "Millbrook Clinic": {"a": Character("Healer Sorrel", "All mended. Go gently.", "healer")},
    "Millbrook Shop": {"a": Character("Grocer Tull", "Come again!", "shop", sells=("Tonic", "Snare"))},
    "Glassworks": {"a": Character("Glazier Pim", "Mind the shelves.", favours=(_PIM,))},
    "Kiln Hall": {
        "a": Character(
            "Master Terra",
            "Clay is only mud until it has been through the fire.",
            "trainer",
            team=(("Cobblin", 8), (_ANY_OF_THREE, 9), ("Kilnox", 12)),
            badge=KILN_BADGE,
        ),
        "b": _trainer("Potter Jude", "Let me see what you are made of.", "right", ("Cobblin", 7)),
        "c": Character(
            "Porter Gale", "Foreman Brann, in the Old Quarry, must vouch for you.", until=KILN_OPEN
        ),
    },
    "Old Quarry": {
        "a": Character("Foreman Brann", "Level 12 should do for the Kiln Hall.", favours=(_BRANN,)),
        "b": _trainer("Mason Edda", "Time for my break!", "right", ("Cobblin/Sootle", 6)),
        "c": _find("Lunch Tin", "Tonic"),
    },
    "Heather Moor": {
        "a": _trainer(
            "Shepherd Ulla", "You have scattered my flock!", "down", ("Burrbit", 9), ("Burrbit", 9)
        ),
        "b": _trainer("Kite Flyer Rook", "The wind is on my side.", "down", ("Zephit/Mothball", 11)),
        "c": Character(
            "Rambler Quill", "Clay beats storm, storm beats shade, shade beats clay.", wanders=True
        ),
        "d": _find("Knapsack", "Strong Tonic"),
    },
    "Stormhaven": {
        "a": Character("Skipper Noor", "No boats today. Gull Cliffs is the place to train."),
        "b": Character("Net Mender Ivo", "A black-out costs half your purse, and hours.", wanders=True),
    },
    "Stormhaven Clinic": {"a": Character("Healer Yarrow", "Shipshape again.", "healer")},
    "Stormhaven Shop": {
        "a": Character("Chandler Bex", "Fair winds!", "shop", sells=("Tonic", "Strong Tonic", "Snare"))
    },
    "Beacon Hall": {
        "a": Character(
            "Master Corvin",
            "A beacon is measured by the storm that it outlasts.",
            "trainer",
            team=(("Zephit", 14), (_ANY_OF_THREE, 15), ("Albatrove", 18)),
            badge=BEACON_BADGE,
        ),
        "b": _trainer("Lamplighter Sef", "Mind the sparks.", "left", ("Zephit/Mothball", 13)),
        "c": Character("Porter Finch", "We wait on Lookout Isolde, up on Gull Cliffs.", until=BEACON_OPEN),
    },
    "Gull Cliffs": {
        "a": Character("Lookout Isolde", "Level 18 should do for the Beacon Hall.", favours=(_ISOLDE,)),
        "b": _trainer("Climber Dace", "The only way is up!", "left", ("Hailfin/Cobblin", 12)),
        "c": _find("Sea Chest", "Strong Tonic"),
    },
}

_SCROLL, _WHISTLE, _WOKEN, _KEY_FOUND, _SALTS_FOUND, _NEST = VAULT_EVENTS
_LIND = Favour(_SCROLL, "A Hailfin could learn to wade the ford from this.", gives="Wading Scroll")
_EYRIE = Favour(_NEST, "A Soaring Scroll lines it.", gives="Soaring Scroll")
_MAUD = Favour(_WHISTLE, "My ox is asleep at the Vault's door. Blow this.", gives="Whistle")
_OX = Favour(_WOKEN, "It ambles off. It had lain on a scroll.", gives="Heaving Scroll", needs="Whistle")


def _urn(name: str, *favours: Favour) -> Character:
    return Character(name, "Only dust.", "hiding place", favours=favours)


WHOLE_CAST = CAST | {
    "Causeway": {
        "a": Character("Ferrier Lind", "The ferry leaves when you do.", favours=(_LIND,)),
        "b": Character("Sleeping Ox", "It snores.", until=_WOKEN, favours=(_OX,)),
        "c": Character("Drover Maud", "Keep the whistle.", favours=(_MAUD,)),
        "d": Character("Lodge", "It looks after items and creatures.", "storage"),
    },
    "Sanctuary": {"a": Character("Nest", "Only twigs.", "item", favours=(_EYRIE,))},
    "Vault Hall": {
        "a": _urn("Tall Urn", Favour(_KEY_FOUND, "A Brass Key is inside.", gives="Brass Key")),
        "b": _urn("Round Urn", Favour(_SALTS_FOUND, "Sharp Salts are inside.", gives="Sharp Salts")),
        "c": _urn("Cracked Urn"),
        "d": Character("Near Lever", "Shutters rattle.", "switch", flips=LEVERS_ON),
        "e": Character("Far Lever", "Shutters rattle.", "switch", flips=LEVERS_ON),
    },
    "Hoist": {},
    "Cellar": {
        "a": Character("Boulder", "It would take a heave.", "boulder"),
        "b": Character(
            "Master Sable",
            "Few find the way down.",
            "trainer",
            team=(("Mothball", 15), (_ANY_OF_THREE, 16), ("Mothball", 18)),
            badge=VAULT_BADGE,
        ),
    },
}
