"""How a creature grows, and how hard it hits."""

from math import sqrt

from msgspec.structs import replace

from playproof.agents.adventure.atlas import OWN_TYPE_BONUS, Move
from playproof.agents.adventure.world import Creature
from playproof.games.overworld.content.bestiary import ITEMS, KINDS, TAUGHT, TYPE_CHART, USES

MOST_MOVES, TOP_LEVEL = 4, 50


def new_creature(species: str, level: int) -> Creature:
    hp = _most_hp(species, level)
    return Creature(species, level, hp, hp, _moves(species, level), experience_for(level))


def rested(creature: Creature) -> Creature:
    """The `creature` with its hit points and moves restored."""
    return replace(creature, hp=creature.most_hp, moves={move: USES[move] for move in creature.moves})


def after_using(creature: Creature, name: str) -> Creature:
    """The `creature` once it has been taught, revived or healed by the item of this `name`."""
    item = ITEMS[name]
    if item.teaches:
        return replace(creature, moves={**creature.moves, item.teaches: USES[item.teaches]})
    hp = creature.most_hp // 2 if item.revives else min(creature.most_hp, creature.hp + item.heals)
    return replace(creature, hp=hp)


def experience_for(level: int) -> int:
    return 10 * level**2


def after_beating(winner: Creature, loser: Creature) -> Creature:
    """The `winner` with its new experience. A much weaker foe teaches little."""
    gain = round(18 * loser.level * min(1, loser.level / winner.level) ** 2)
    experience, level = winner.experience + gain, winner.level
    while level < TOP_LEVEL and experience >= experience_for(level + 1):
        level += 1
    if level == winner.level:
        return replace(winner, experience=experience)
    most_hp = _most_hp(winner.species, level)
    moves = {move: winner.moves.get(move, uses) for move, uses in _moves(winner.species, level).items()}
    moves |= {move: uses for move, uses in winner.moves.items() if move in TAUGHT}
    return Creature(winner.species, level, winner.hp + most_hp - winner.most_hp, most_hp, moves, experience)


def damage(attacker: Creature, move: Move, defender: Creature) -> float:
    """The most damage that `move` does, before the random factor."""
    kind = KINDS[attacker.species]
    types = TYPE_CHART.get((move.type, KINDS[defender.species].type), 1)
    bonus = OWN_TYPE_BONUS if move.type == kind.type != "plain" else 1
    edge = sqrt(attacker.level / defender.level)
    return move.power * (attacker.level + 3) / 70 * kind.might * types * bonus * edge


def _most_hp(species: str, level: int) -> int:
    return round((10 + 3 * level) * KINDS[species].bulk)


def _moves(species: str, level: int) -> dict[str, int]:
    """The moves that a species knows at a level. A new move pushes out the oldest."""
    learnt = [move for at, move in KINDS[species].learns.items() if at <= level]
    return {move: USES[move] for move in learnt[-MOST_MOVES:]}
