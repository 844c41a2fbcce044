"""Which of five moves a creature does without. The new move is the last of them."""

from collections.abc import Sequence
from math import prod

from playproof.agents.adventure.atlas import OWN_TYPE_BONUS
from playproof.games.pokemon.rom.tables import Tables

_RESERVE = 0.1  # the weight of an attack that is not the best against a foe


def least_useful(tables: Tables, species: str, moves: Sequence[int]) -> int:
    """The place of the move that does the least damage. Of equals, the first."""

    def worth(place: int) -> tuple[bool, float]:
        return moves[place] in tables.unforgettable, _power(tables, species, moves[place])

    return min(range(len(moves)), key=worth)


def least_missed(tables: Tables, species: str, moves: Sequence[int], keep_new: bool) -> int:
    """The place of the move without which the others do the most damage, over all species of foe."""

    def against(move: int, types: Sequence[str]) -> float:
        kind = tables.moves[tables.move_names[move]].type
        factor = prod(tables.type_chart.get((kind, each), 1) for each in types)
        return _power(tables, species, move) * factor / (2 if move in tables.slow_moves else 1)

    damage = [[against(move, foe.types) for move in moves] for foe in tables.species.values()]

    def worth_of_the_rest(place: int) -> tuple[bool, float]:
        rest = ([*row[:place], *row[place + 1 :]] for row in damage)
        return moves[place] not in tables.unforgettable, sum(max(row) + _RESERVE * sum(row) for row in rest)

    return max(range(len(moves) - keep_new), key=worth_of_the_rest)


def _power(tables: Tables, species: str, number: int) -> float:
    move = tables.moves[tables.move_names[number]]
    bonus = OWN_TYPE_BONUS if move.type in tables.species[species].types else 1
    return move.power * move.accuracy * bonus
