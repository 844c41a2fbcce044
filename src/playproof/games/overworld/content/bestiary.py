"""The types, moves, creatures and items, and what lives where."""

from msgspec import Struct

from playproof.agents.adventure.atlas import Item, Move

# Two rings, in which each type beats the next.
_RINGS = (("ember", "frost", "tide"), ("clay", "storm", "shade"))
_BEATS = [(ring[n - 1], ring[n]) for ring in _RINGS for n in range(len(ring))]
TYPE_CHART = dict.fromkeys(_BEATS, 1.5) | {(loser, winner): 0.75 for winner, loser in _BEATS}

WADE, HEAVE, SOAR = TAUGHT = ("Wade", "Heave", "Soar")  # which only scrolls teach
_MOVES_AND_USES = {
    "Nudge": (Move("plain", 30), 25),
    "Bowl Over": (Move("plain", 65, 0.9), 12),
    "Cinder Flick": (Move("ember", 35), 18),
    "Hearth Roar": (Move("ember", 55, 0.95), 12),
    "Rime Nip": (Move("frost", 35), 18),
    "Sleet Volley": (Move("frost", 55, 0.95), 12),
    "Spindrift": (Move("tide", 35), 18),
    "Undertow": (Move("tide", 55, 0.95), 12),
    "Clod Toss": (Move("clay", 35, 0.95), 18),
    "Brick Drop": (Move("clay", 55, 0.85), 12),
    "Crackle": (Move("storm", 35), 18),
    "Squall Line": (Move("storm", 55, 0.9), 12),
    "Dusk Pounce": (Move("shade", 35), 18),
    "Long Shadow": (Move("shade", 55, 0.9), 12),
    WADE: (Move("tide", 40), 12),
    HEAVE: (Move("plain", 50), 12),
    SOAR: (Move("storm", 40), 12),
}
MOVES = {name: move for name, (move, _) in _MOVES_AND_USES.items()}
USES = {name: uses for name, (_, uses) in _MOVES_AND_USES.items()}
STRUGGLE = Move("plain", 20)


class Kind(Struct, frozen=True):
    """A species, with its type and strengths."""

    type: str
    bulk: float  # scales its hit points
    might: float  # and its damage
    learns: dict[int, str]  # by level
    about: str


def _starter(type_: str, first: str, second: str, about: str) -> Kind:
    return Kind(type_, 1.2, 1.1, {1: "Nudge", 4: first, 9: "Bowl Over", 12: second, 16: "Clod Toss"}, about)


KINDS = {
    "Wickit": _starter("ember", "Cinder Flick", "Hearth Roar", "A kit whose tail burns like a candle."),
    "Flurrow": _starter("frost", "Rime Nip", "Sleet Volley", "A hare that leaves frost where it sits."),
    "Puddock": _starter("tide", "Spindrift", "Undertow", "A toad that carries its own pond."),
    "Burrbit": Kind("plain", 1.0, 0.7, {1: "Nudge", 12: "Bowl Over"}, "A ball of fluff and burrs."),
    "Reedle": Kind("tide", 0.9, 0.7, {1: "Nudge", 5: "Spindrift"}, "A wader that pretends to be a reed."),
    "Mothball": Kind("shade", 0.9, 0.8, {1: "Nudge", 5: "Dusk Pounce", 16: "Long Shadow"}, "A round moth."),
    "Cobblin": Kind("clay", 1.1, 0.7, {1: "Nudge", 6: "Clod Toss"}, "Often mistaken for a cobble."),
    "Sootle": Kind("ember", 0.9, 0.8, {1: "Nudge", 6: "Cinder Flick"}, "A beetle that nests in chimneys."),
    "Hailfin": Kind("frost", 0.9, 0.8, {1: "Nudge", 6: "Rime Nip"}, "A fish that swims through sleet."),
    "Zephit": Kind("storm", 0.9, 0.8, {1: "Nudge", 6: "Crackle"}, "A small bird with a static charge."),
    "Kilnox": Kind("clay", 1.3, 0.9, {1: "Clod Toss", 10: "Brick Drop"}, "An ox of fired brick."),
    "Albatrove": Kind("storm", 1.3, 1.0, {1: "Crackle", 10: "Squall Line"}, "A sea bird as wide as a sail."),
}
STARTERS = ("Wickit", "Flurrow", "Puddock")

VAULT_ITEMS = {
    "Wading Scroll": Item(teaches=WADE, kept=True, about="Teaches Wade, which crosses fords."),
    "Heaving Scroll": Item(teaches=HEAVE, kept=True, about="Teaches Heave, which pushes boulders."),
    "Soaring Scroll": Item(teaches=SOAR, kept=True, about="Teaches Soar, which flies to a known place."),
    "Whistle": Item(kept=True, about="Wakes an ox."),
    "Brass Key": Item(kept=True, about="Opens the Vault's inner door."),
    "Sharp Salts": Item(revives=True, about="Revives a member that has fainted."),
}
ITEMS = {
    "Tonic": Item(price=60, heals=25, about="Restores 25 hit points."),
    "Strong Tonic": Item(price=150, heals=50, about="Restores 50 hit points."),
    "Snare": Item(price=30, catches=True, about="Catches a wild creature, more surely when it is hurt."),
    "Lens": Item(about="Tinker Odile needs it for the quarry's lamp."),
    **VAULT_ITEMS,
}


class Habitat(Struct, frozen=True):
    """The wild creatures of one map's grass."""

    species: tuple[str, ...]
    levels: range
    rate: float  # the chance of a battle, for each step in tall grass


HABITATS = {
    "Reed Way": Habitat(("Burrbit", "Reedle", "Mothball"), range(2, 4), 0.14),
    "Old Quarry": Habitat(("Cobblin", "Sootle", "Mothball", "Burrbit"), range(5, 9), 0.25),
    "Heather Moor": Habitat(("Burrbit", "Zephit", "Mothball"), range(5, 8), 0.18),
    "Gull Cliffs": Habitat(("Zephit", "Hailfin", "Reedle", "Cobblin"), range(11, 14), 0.25),
    "Causeway": Habitat(("Hailfin", "Reedle"), range(9, 12), 0.25),
    "Sanctuary": Habitat(("Zephit", "Burrbit"), range(6, 9), 0.05),
}
