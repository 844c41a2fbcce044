"""A battle, one choice at a time."""

from collections.abc import Callable
from functools import partial
from math import ceil, prod
from typing import Any

from playproof.agents.adventure import criteria, facts, signals
from playproof.agents.adventure.atlas import MOST_MEMBERS, OWN_TYPE_BONUS, Atlas
from playproof.agents.adventure.journey import Asking, Journey
from playproof.agents.adventure.quests import Criteria
from playproof.agents.adventure.world import Battle, Creature

_ATTACKS_IN_RESERVE = 25  # for trainers
_DISABLING = ("asleep", "frozen")

Choices = dict[str, tuple[dict[str, Any], Callable[[], None]]]


def play_battle(journey: Journey) -> Asking[None]:
    """Ask for choices and play them, until the battle is over."""
    journey.counts["battles"] += 1
    while battle := journey.view.battle:
        choices = _choices(journey, battle)
        options = {name: about for name, (about, _) in choices.items()}
        choice = yield from journey.choose("battle", _situation(journey, battle), options)
        choices[choice][1]()
        journey.look()


def _situation(journey: Journey, battle: Battle) -> dict[str, Any]:
    party, wanted = journey.view.party, journey.quest.done_when if journey.quest else Criteria()
    own = party[battle.active]
    told = {
        "battle": "wild" if battle.wild else "trainer",
        "yours": facts.described(own),
        "your_health": round(own.hp / own.most_hp, 2),
        "foe": facts.described(battle.foe),
        "foe_health": round(battle.foe.hp / battle.foe.most_hp, 2),
        "party_worn_out": signals.worn_out(journey.view, journey.atlas),
        "quest_wants_a_catch": (wanted.party_size or 0) > len(party)
        or wanted.has_species == battle.foe.species,
    }
    if journey.atlas.field_play:
        few = signals.attacks_left(journey.view, journey.atlas) < _ATTACKS_IN_RESERVE
        told["saving_attacks"] = few and not (wanted.party_level or wanted.leader_level)
        told["strongest_is_down"] = not max(party, key=lambda member: member.level).hp
        told["cannot_move"] = own.status in _DISABLING
    return told


def _choices(journey: Journey, battle: Battle) -> Choices:
    view, world, atlas = journey.view, journey.world, journey.atlas
    own = view.party[battle.active]
    switches: Choices = {
        f"switch to {number + 1}": (
            _switch(number, member, battle, atlas),
            partial(world.switch, number),
        )
        for number, member in enumerate(view.party)
        if member.hp and number != battle.active
    }
    if not own.hp:
        return switches
    choices: Choices = {
        move: (_attack(move, own, battle, atlas), partial(world.fight, move)) for move in battle.usable
    } or {"struggle": ({"does": "attack", "power": 1}, partial(world.fight, None))}
    for name, count in view.bag.items():
        item = atlas.items[name]
        cures = {"cures": True} if atlas.field_play and item.cures and own.status else {}
        about: dict[str, Any]
        if item.heals and own.hp < own.most_hp:
            about = {"does": "heal", "hp": item.heals, "left": count, **cures}
            choices[f"use {name}"] = (about, partial(world.use, name))
        elif cures:
            choices[f"use {name}"] = ({"does": "cure", "left": count, **cures}, partial(world.use, name))
        elif item.revives and atlas.field_play:
            if (fallen := criteria.member_for(item, view, atlas)) is not None:
                about = {"does": "revive", "member": facts.described(view.party[fallen]), "left": count}
                choices[f"use {name}"] = (about, partial(world.use, name, fallen))
        elif item.catches and battle.wild and len(view.party) < MOST_MEMBERS:
            choices[f"throw {name}"] = ({"does": "catch", "left": count}, partial(world.use, name))
    return choices | switches | ({"run": ({"does": "run away"}, world.run)} if battle.wild else {})


def _switch(place: int, member: Creature, battle: Battle, atlas: Atlas) -> dict[str, Any]:
    about = {"does": "switch", "member": facts.described(member), "member_level": member.level}
    if not battle.damage:
        return about
    usable = [move for move, uses in member.moves.items() if uses]
    about["member_health"] = round(member.hp / member.most_hp, 2)
    return about | _turns_to_win(place, usable, battle, atlas)


def _turns_to_win(place: int, moves: list[str], battle: Battle, atlas: Atlas) -> dict[str, float]:
    """How long that member would take to beat the foe with the best of these `moves`, as a fact."""
    damage = battle.damage[place] if battle.damage else {}
    turns = [
        ceil(battle.foe.hp / damage[move]) / atlas.moves[move].accuracy for move in moves if damage.get(move)
    ]
    return {"turns_to_win": round(min(turns), 1)} if turns else {}


def _attack(name: str, own: Creature, battle: Battle, atlas: Atlas) -> dict[str, Any]:
    move, foe = atlas.moves[name], battle.foe
    factor = prod(atlas.type_chart.get((move.type, kind), 1) for kind in atlas.species[foe.species].types)
    bonus = OWN_TYPE_BONUS if move.type in atlas.species[own.species].types else 1
    return {
        "does": "attack" if move.power else "no direct damage",
        "type": move.type,
        "power": move.power,
        "uses_left": own.moves[name],
        "effectiveness": factor,
        "expected_power": round(move.power * move.accuracy * factor * bonus),
        **_turns_to_win(battle.active, [name], battle, atlas),
    }
