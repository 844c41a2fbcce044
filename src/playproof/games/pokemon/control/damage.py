"""The game's formula for damage, from the stats in RAM."""

from collections.abc import Sequence
from math import prod
from struct import unpack

from playproof.agents.adventure.atlas import OWN_TYPE_BONUS
from playproof.games.pokemon.control import ram
from playproof.games.pokemon.control.ram import Memory
from playproof.games.pokemon.rom.tables import Tables

_WORST_ROLL = 217 / 255
# Where a record holds the level and the four stats: in the party, and in battle.
_IN_PARTY, _IN_BATTLE = (33, 36), (14, 17)


def least_damage(memory: Memory, tables: Tables) -> tuple[dict[str, float], ...]:
    """The least that a hit takes from the present foe in a turn, by member of the party and move."""
    foe = memory[ram.FOE : ram.FOE + ram.FIGHTER_SIZE]
    found = []
    for place in range(memory[ram.PARTY_SIZE]):
        if place == memory[ram.ACTIVE_MEMBER]:
            record, layout = memory[ram.FIGHTER : ram.FIGHTER + ram.FIGHTER_SIZE], _IN_BATTLE
        else:
            at = ram.PARTY + ram.MEMBER_SIZE * place
            record, layout = memory[at : at + ram.MEMBER_SIZE], _IN_PARTY
        moves = filter(None, record[8:12])
        found.append({tables.move_names[move]: _hit(tables, move, record, layout, foe) for move in moves})
    return tuple(found)


def _hit(
    tables: Tables, number: int, own: Sequence[int], layout: tuple[int, int], foe: Sequence[int]
) -> float:
    move = tables.moves[tables.move_names[number]]
    if not move.power:
        return 0
    level_at, stats_at = layout
    attack, _, _, special = _stats(own, stats_at)
    _, defence, _, foes_special = _stats(foe, _IN_BATTLE[1])
    edge = special / max(1, foes_special) if number in tables.special_moves else attack / max(1, defence)
    own_types, foes_types = (tables.species[tables.species_names[each[0]]].types for each in (own, foe))
    factor = prod(tables.type_chart.get((move.type, kind), 1) for kind in foes_types)
    bonus = OWN_TYPE_BONUS if move.type in own_types else 1
    plain = int((2 * own[level_at] // 5 + 2) * move.power * edge) // 50 + 2
    return round(plain * bonus * factor * _WORST_ROLL / (2 if number in tables.slow_moves else 1), 1)


def _stats(record: Sequence[int], at: int) -> tuple[int, ...]:
    return unpack(">4H", bytes(record[at : at + 8]))
