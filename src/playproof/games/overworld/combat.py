"""One battle. Each action is a whole turn: the player's deed, and the foe's."""

from collections.abc import Callable
from random import Random
from typing import Literal

from msgspec.structs import replace

from playproof.agents.adventure.world import Battle, Creature
from playproof.games.overworld import creatures
from playproof.games.overworld.content.bestiary import ITEMS, MOVES, STRUGGLE

_ESCAPE, _CATCH_UNHURT = 0.4, 0.55  # chances
WORST_ROLL = 0.8


class Combat:
    """A battle in progress."""

    def __init__(
        self,
        party: list[Creature],
        foes: list[Creature],
        wild: bool,
        rng: Random,
        tell: Callable[[str], None],
    ) -> None:
        """It changes `party` in place, and calls `tell` after each thing that happens."""
        self._party, self._wild, self._rng, self._tell = party, wild, rng, tell
        self._foe, *self._reserves = foes
        self._active = next(number for number, member in enumerate(party) if member.hp)
        self.end: Literal["won", "lost", "left"] | None = None

    def view(self) -> Battle:
        usable = tuple([move for move, uses in self._own.moves.items() if uses])
        return Battle(self._wild, self._foe, self._active, usable)

    def fight(self, move: str | None) -> None:
        """Play a turn with the attack `move`. The higher level strikes first."""
        foe_first = self._foe.level > self._own.level
        if foe_first:
            self._foe_attacks()
            if not self._own.hp:
                return
        if move:
            self._own = replace(self._own, moves={**self._own.moves, move: self._own.moves[move] - 1})
        self._foe, words = self._strike(self._own, move, self._foe)
        self._tell(words)
        if not self._foe.hp:
            self._foe_falls()
        elif not foe_first:
            self._foe_attacks()

    def use(self, item: str, member: int | None = None) -> None:
        place, foe = self._active if member is None else member, self._foe
        if not ITEMS[item].catches:
            self._party[place] = creatures.after_using(self._party[place], item)
            self._tell(f"{self._party[place].species} drinks a {item}.")
        elif self._rng.random() < 1 - (1 - _CATCH_UNHURT) * foe.hp / foe.most_hp:
            self._party.append(foe)
            self.end = "left"
            self._tell(f"{foe.species} is caught!")
            return
        else:
            self._tell(f"{foe.species} slips out of the {item}.")
        self._foe_attacks()

    def switch(self, member: int) -> None:
        """Send out `member`. Taking the place of one that has fainted costs no turn."""
        by_choice, self._active = self._own.hp > 0, member
        self._tell(f"{self._own.species} steps up.")
        if by_choice:
            self._foe_attacks()

    def run(self) -> None:
        if self._wild and self._rng.random() < _ESCAPE:
            self.end = "left"
            self._tell("The party gets away.")
        else:
            self._tell("There is no getting away.")
            self._foe_attacks()

    @property
    def _own(self) -> Creature:
        return self._party[self._active]

    @_own.setter
    def _own(self, creature: Creature) -> None:
        self._party[self._active] = creature

    def _foe_attacks(self) -> None:
        self._own, words = self._strike(self._foe, self._rng.choice(list(self._foe.moves)), self._own)
        self._tell(words)
        if not any(member.hp for member in self._party):
            self.end = "lost"

    def _strike(self, attacker: Creature, name: str | None, defender: Creature) -> tuple[Creature, str]:
        move = MOVES[name] if name else STRUGGLE
        if self._rng.random() >= move.accuracy:
            return defender, f"{attacker.species}'s {name} misses."
        harm = max(1, round(creatures.damage(attacker, move, defender) * self._rng.uniform(WORST_ROLL, 1)))
        words = f"{attacker.species} uses {name}." if name else f"{attacker.species} struggles."
        return replace(defender, hp=max(0, defender.hp - harm)), words

    def _foe_falls(self) -> None:
        before = self._own
        own = self._own = creatures.after_beating(before, self._foe)
        if own.level > before.level:
            learnt = "".join(f", and learns {move}" for move in own.moves if move not in before.moves)
            self._tell(f"{own.species} grows to level {own.level}{learnt}!")
        if self._reserves:
            self._foe = self._reserves.pop(0)
            self._tell(f"Next comes {self._foe.species}.")
        else:
            self.end = "won"
