"""The ROM's tables of species, moves, items and types."""

from collections.abc import Iterator
from functools import cached_property

from playproof.agents.adventure.atlas import Item, Move, Species
from playproof.games.pokemon.rom import text
from playproof.games.pokemon.rom.reader import Rom

SPECIES_NAMES, POKEDEX_NUMBERS, BASE_STATS, MEW_STATS, GROWTH = 0x1C21E, 0x41024, 0x383DE, 0x0425B, 0x3B05C
MOVE_NAMES, MOVE_DATA, MACHINE_MOVES = 0xB0000, 0x38000, 0x13773
TYPE_NAMES, TYPE_CHART = 0x27DAE, 0x3E474
ITEM_NAMES, ITEM_PRICES, MACHINE_PRICES = 0x0472B, 0x04608, 0x7BFA7
TRAINER_NAMES, KEY_ITEMS = 0x399FF, 0x0E799

SPECIES, MOVES, ITEMS, TRAINER_CLASSES, TMS, HMS = 190, 165, 83, 47, 50, 5
_MEW, _FIRST_BADGE, _FIRST_HM, _FIRST_TM = 151, 21, 196, 201
_BY_LEVEL, _BY_ITEM = 1, 2
_SLOW_EFFECTS = (0x27, 0x2B, 0x50)  # of moves that take two turns
_FIRST_SPECIAL_TYPE = 20

# What an item does is program code in the ROM, so these go by item id.
_BALLS = range(1, 5)
_REVIVES, _CURES, _REFILLS = (53, 54), (16, 52), (82, 83)
_HEALS = {16: 999, 17: 999, 18: 200, 19: 50, 20: 20, 60: 50, 61: 60, 62: 80}


class Tables:
    """The ROM's tables, with names by the ids that RAM holds."""

    def __init__(self, rom: Rom) -> None:
        self._rom = rom
        self._pokedex = {n: number for n, number in enumerate(rom[POKEDEX_NUMBERS:][:SPECIES], 1) if number}
        names = rom.records(SPECIES_NAMES, 10, SPECIES)
        self.species_names = {n: text.name(names[n - 1]) for n in self._pokedex}
        self.move_names = rom.names(MOVE_NAMES, MOVES)
        self.trainer_names = rom.names(TRAINER_NAMES, TRAINER_CLASSES)
        self.item_names = rom.names(ITEM_NAMES, ITEMS)
        self.item_names |= {_FIRST_HM + n: f"HM{n + 1:02}" for n in range(HMS)}
        self.item_names |= {_FIRST_TM + n: f"TM{n + 1:02}" for n in range(TMS)}
        self.badges = tuple(self.item_names[_FIRST_BADGE + n].replace("badge", " Badge") for n in range(8))
        self.unforgettable = frozenset(rom[MACHINE_MOVES + TMS : MACHINE_MOVES + TMS + HMS])
        self.slow_moves = frozenset(
            number for number, effect, *_ in rom.records(MOVE_DATA, 6, MOVES) if effect in _SLOW_EFFECTS
        )
        self.special_moves = frozenset(
            number
            for number, _, _, kind, *_ in rom.records(MOVE_DATA, 6, MOVES)
            if kind >= _FIRST_SPECIAL_TYPE
        )

    @cached_property
    def moves(self) -> dict[str, Move]:
        records = zip(self.move_names.values(), self._rom.records(MOVE_DATA, 6, MOVES), strict=True)
        return {
            name: Move(self._type(kind), power, round(accuracy / 255, 2))
            for name, (_, _, power, kind, accuracy, _) in records
        }

    @cached_property
    def type_chart(self) -> dict[tuple[str, str], float]:
        chart = self._rom.listed(TYPE_CHART, 3)
        return {(self._type(attacker), self._type(defender)): n / 10 for attacker, defender, n in chart}

    @cached_property
    def species(self) -> dict[str, Species]:
        return {name: self._species(number) for number, name in self.species_names.items()}

    @cached_property
    def items(self) -> dict[str, Item]:
        return {name: self._item(number) for number, name in self.item_names.items() if name.strip("?")}

    def _type(self, number: int) -> str:
        return self._rom.name(self._rom.pointer(TYPE_NAMES + 2 * number))

    def _species(self, number: int) -> Species:
        entry = self._pokedex[number]
        at = MEW_STATS if entry == _MEW else BASE_STATS + 28 * (entry - 1)
        stats = self._rom[at : at + 28]
        about = [
            "Base HP {}, attack {}, defence {}, speed {}, special {}.".format(*stats[1:6]),
            f"Starts with {', '.join(self.move_names[move] for move in stats[15:19] if move)}.",
            *self._growth(number),
        ]
        machines = int.from_bytes(stats[20:27], "little")
        moves = self._rom[MACHINE_MOVES : MACHINE_MOVES + TMS + HMS]
        teachable = frozenset(self.move_names[move] for bit, move in enumerate(moves) if machines >> bit & 1)
        return Species(tuple(dict.fromkeys(map(self._type, stats[6:8]))), " ".join(about), teachable)

    def _growth(self, number: int) -> Iterator[str]:
        rom = self._rom
        at = rom.pointer(GROWTH + 2 * (number - 1))
        while way := rom[at]:
            if way == _BY_ITEM:
                when = f"with a {self.item_names[rom[at + 1]]}"
            else:
                when = f"at level {rom[at + 1]}" if way == _BY_LEVEL else "when traded"
            at += 4 if way == _BY_ITEM else 3
            yield f"Evolves into {self.species_names[rom[at - 1]]} {when}."
        if learned := [f"{self.move_names[move]} at {level}" for level, move in rom.listed(at + 1, 2, 0)]:
            yield f"Learns {', '.join(learned)}."

    def _item(self, number: int) -> Item:
        rom = self._rom
        if number >= _FIRST_HM:
            machine = (number - _FIRST_TM) % (TMS + HMS)  # the ROM lists HMs after TMs
            both = rom[MACHINE_PRICES + machine // 2] if machine < TMS else 0
            thousands = both & 15 if machine % 2 else both >> 4
            move = self.move_names[rom[MACHINE_MOVES + machine]]
            return Item(1000 * thousands, about=f"Teaches {move}.", teaches=move, kept=machine >= TMS)
        at = ITEM_PRICES + 3 * (number - 1)
        heals, catches = _HEALS.get(number, 0), number in _BALLS
        about = "Catches a wild creature." if catches else ""
        if heals:
            about = f"Restores up to {heals} HP."
        kept = bool(rom[KEY_ITEMS + (number - 1) // 8] >> (number - 1) % 8 & 1)
        price = text.decimal(rom[at : at + 3])
        return Item(
            price,
            heals,
            catches,
            about,
            revives=number in _REVIVES,
            cures=number in _CURES,
            refills=number in _REFILLS,
            kept=kept,
        )
