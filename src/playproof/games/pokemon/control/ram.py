"""The game's state, decoded from its RAM. Nothing is ever written there."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, overload

from msgspec.structs import replace

from playproof.agents.adventure.atlas import Cell, Person
from playproof.agents.adventure.world import Battle, Creature
from playproof.games.pokemon.rom import text
from playproof.games.pokemon.rom.doors import EVENT_FLAG_BYTES, EVENT_FLAGS
from playproof.games.pokemon.rom.maps import SPRITE_MARGIN
from playproof.games.pokemon.rom.tables import Tables

MAP, Y, X, FACING, STEP_FRAMES_LEFT = 0xD35E, 0xD361, 0xD362, 0xC109, 0xCFC5
SPRITE_CELLS, TOGGLED_SPRITES, ABSENT_FLAGS = 0xC204, 0xD5CE, 0xD5A6
PARTY_SIZE, PARTY, BAG, MONEY, BADGES = 0xD163, 0xD16B, 0xD31D, 0xD347, 0xD356
IN_BATTLE, FIGHTER, FOE, ACTIVE_MEMBER, DISABLED_MOVE = 0xD057, 0xD014, 0xCFE5, 0xCC2F, 0xD06D
OPTIONS, SHOP_STOCK, QUANTITY, LEARNER, NEW_MOVE = 0xD355, 0xCF7B, 0xCF96, 0xCF92, 0xD0E0
TILESET, MOVING_BY, TOWN_FLAGS, ABILITIES = 0xD367, 0xD700, 0xD70B, 0xD728
STORED_ITEMS, BOX, SAFARI_STEPS = 0xD53A, 0xDA80, 0xD70D

# Flags that are kept a little before the event flags, and are numbered as if they were among them.
TOWNS_VISITED, GUARDS_DRANK = 8 * (TOWN_FLAGS - EVENT_FLAGS), 8 * (ABILITIES - EVENT_FLAGS) + 6

SURFING, STRENGTH_IN_USE = 2, 0x01  # a value of MOVING_BY, and a bit of ABILITIES
MEMBER_SIZE, FIGHTER_SIZE = 44, 29
FACINGS = {0: "down", 4: "up", 8: "left", 12: "right"}
_WILD, _USES, _LIST_END, _MOST_TOGGLED = 1, 0x3F, 0xFF, 16
_ABSENT_BYTES = 32
_IN_SAFARI_ZONE = 0x24F  # an event flag
_STATUSES = {0x07: "asleep", 0x08: "poisoned", 0x10: "burned", 0x20: "frozen", 0x40: "paralysed"}


class Memory(Protocol):
    @overload
    def __getitem__(self, address: int, /) -> int: ...
    @overload
    def __getitem__(self, addresses: slice, /) -> Sequence[int]: ...


class Ram:
    def __init__(self, memory: Memory, tables: Tables) -> None:
        self._memory, self._tables = memory, tables
        self._records: Sequence[int] = ()
        self._party: tuple[Creature, ...] = ()

    def cell(self) -> Cell:
        return self._memory[X], self._memory[Y]

    def people(self, everyone: Sequence[Person]) -> tuple[Person, ...]:
        """Those of this map's sprites, `everyone`, who stand there now, and where."""
        memory, absent, found = self._memory, set(self._absent()), []
        for slot, person in enumerate(everyone, 1):
            if slot not in absent:
                at = SPRITE_CELLS + 16 * slot
                cell = memory[at + 1] - SPRITE_MARGIN, memory[at] - SPRITE_MARGIN
                found.append(person if cell == person.cell else replace(person, cell=cell))
        return tuple(found)

    def party(self) -> tuple[Creature, ...]:
        records = self._read(PARTY, MEMBER_SIZE * self._memory[PARTY_SIZE])
        if records != self._records:  # which is in few of the steps
            starts = range(0, len(records), MEMBER_SIZE)
            self._records = records
            self._party = tuple(self._member(records[at : at + MEMBER_SIZE]) for at in starts)
        return self._party

    def party_in_battle(self) -> tuple[Creature, ...]:
        """The party during a battle, in which the fighter may have borrowed other moves."""
        party, active = list(self.party()), self._memory[ACTIVE_MEMBER]
        fighter = self._read(FIGHTER, FIGHTER_SIZE)
        party[active] = replace(party[active], moves=self._moves(fighter[8:12], fighter[25:29]))
        return tuple(party)

    def battle(self) -> Battle | None:
        memory = self._memory
        if not memory[IN_BATTLE]:
            return None
        record = self._read(FOE, FIGHTER_SIZE)
        species = self._tables.species_names[record[0]]
        foe = Creature(
            species, record[14], _number(record[1:3]), _number(record[15:17]), {}, 0, _status(record)
        )
        return Battle(memory[IN_BATTLE] == _WILD, foe, memory[ACTIVE_MEMBER], tuple(self.usable_moves()))

    def usable_moves(self) -> dict[str, int]:
        """The moves that can be used, each with its place in the fighter's list, from 1."""
        fighter, disabled = self._read(FIGHTER, FIGHTER_SIZE), self._memory[DISABLED_MOVE] >> 4
        return {
            self._tables.move_names[move]: place
            for place, (move, uses) in enumerate(zip(fighter[8:12], fighter[25:29], strict=True), 1)
            if move and uses & _USES and place != disabled
        }

    def learner(self) -> tuple[str, list[int]]:
        """The species that has no room for a new move, and its four moves followed by that one."""
        record = self._read(PARTY + MEMBER_SIZE * self._memory[LEARNER], MEMBER_SIZE)
        return self._tables.species_names[record[0]], [*record[8:12], self._memory[NEW_MOVE]]

    def bag_slots(self, bag: int = BAG) -> list[tuple[str, int]]:
        pairs = self._read(bag + 1, 2 * self._memory[bag])
        return [(self._tables.item_names[pairs[at]], pairs[at + 1]) for at in range(0, len(pairs), 2)]

    def bag(self, at: int = BAG) -> dict[str, int]:
        """The items in the bag, or in those of the PC that are `at` `STORED_ITEMS`."""
        bag: dict[str, int] = {}
        for item, count in self.bag_slots(at):  # a slot holds 99 at most
            bag[item] = bag.get(item, 0) + count
        return bag

    def boarded(self) -> tuple[str, ...]:
        """The species in the PC's present box."""
        return tuple([self._tables.species_names[n] for n in self._read(BOX + 1, self._memory[BOX])])

    def safari_steps(self) -> int | None:
        """The steps that are left in the Safari Zone, during a visit."""
        return _number(self._read(SAFARI_STEPS, 2)) if self._flag(EVENT_FLAGS, _IN_SAFARI_ZONE) else None

    def stock(self) -> list[str]:
        return [self._tables.item_names[n] for n in self._read(SHOP_STOCK + 1, self._memory[SHOP_STOCK])]

    def money(self) -> int:
        return text.decimal(self._read(MONEY, 3))

    def badges(self) -> tuple[str, ...]:
        won = self._memory[BADGES]
        return tuple([badge for bit, badge in enumerate(self._tables.badges) if won >> bit & 1])

    def events(self, flags: Mapping[str, Sequence[int]]) -> frozenset[str]:
        return frozenset([name for name, each in flags.items() for n in each if self._flag(EVENT_FLAGS, n)])

    def flags(self) -> tuple[Sequence[int], Sequence[int]]:
        """The bytes of the flags that hide sprites, and those from `TOWN_FLAGS` to the last event flag."""
        events = self._memory[TOWN_FLAGS : EVENT_FLAGS + EVENT_FLAG_BYTES]
        return self._read(ABSENT_FLAGS, _ABSENT_BYTES), events

    def _absent(self) -> Iterator[int]:
        for at in range(TOGGLED_SPRITES, TOGGLED_SPRITES + 2 * _MOST_TOGGLED, 2):
            if (slot := self._memory[at]) == _LIST_END:
                return
            if self._flag(ABSENT_FLAGS, self._memory[at + 1]):
                yield slot

    def _member(self, record: Sequence[int]) -> Creature:
        return Creature(
            species=self._tables.species_names[record[0]],
            level=record[33],
            hp=_number(record[1:3]),
            most_hp=_number(record[34:36]),
            moves=self._moves(record[8:12], record[29:33]),
            experience=_number(record[14:17]),
            status=_status(record),
        )

    def _moves(self, moves: Sequence[int], uses: Sequence[int]) -> dict[str, int]:
        return {self._tables.move_names[move]: n & _USES for move, n in zip(moves, uses, strict=True) if move}

    def _flag(self, flags: int, number: int) -> int:
        return self._memory[flags + number // 8] >> number % 8 & 1

    def _read(self, at: int, size: int) -> Sequence[int]:
        return self._memory[at : at + size] if size else ()  # PyBoy refuses an empty slice


def _number(codes: Sequence[int]) -> int:
    return int.from_bytes(codes, "big")


def _status(record: Sequence[int]) -> str:
    return next((name for mask, name in _STATUSES.items() if record[4] & mask), "")
