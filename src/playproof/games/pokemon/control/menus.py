"""Working the game's menus: in battle, in shops, and wherever it asks something."""

from playproof.games.pokemon.control import ram, screen
from playproof.games.pokemon.control.forgetting import least_missed, least_useful
from playproof.games.pokemon.control.joypad import Joypad
from playproof.games.pokemon.control.ram import Memory, Ram
from playproof.games.pokemon.control.screen import Prompt
from playproof.games.pokemon.rom.tables import Tables

_FIGHT, _ITEM, _PARTY, _RUN = ("left", 0), ("left", 1), ("right", 0), ("right", 1)  # column and row
_YES = _BUY = _SWITCH = 0
_MOST_ACCEPTED, _MOST_ANSWERS = 20, 60  # in one action
_MOST_AT_ONCE = 99


class Menus:
    def __init__(self, pad: Joypad, memory: Memory, state: Ram, tables: Tables, field_play: bool) -> None:
        self._field_play = field_play
        self._pad, self._memory, self._state, self._tables = pad, memory, state, tables

    def settle(self) -> None:
        """Go on until the next choice is the agent's. Offers are accepted, and other menus are left."""
        pad = self._pad
        for answers in range(_MOST_ANSWERS):
            prompt = pad.wait()
            if prompt in (Prompt.OVERWORLD, Prompt.BATTLE) or self._must_switch(prompt):
                return
            if prompt is Prompt.YES_OR_NO:
                pad.listen()
                nickname = "nickname" in screen.all_text(self._memory)
                pad.press("b" if nickname or answers > _MOST_ACCEPTED else "a")
            elif prompt is Prompt.MOVE_TO_FORGET:
                self._forget()
            elif prompt is Prompt.SAFARI:
                self._command(_RUN)
            else:
                pad.press("a" if prompt is Prompt.MOVE_TO_COPY else "b")
        raise pad.stuck()

    def fight(self, move: str | None) -> None:
        """Use `move`. No list opens for a fighter that is asleep, frozen, held fast or out of moves."""
        if self._command(_FIGHT) is Prompt.MOVES and (usable := self._state.usable_moves()):
            self._pad.pick(usable.get(move or "") or min(usable.values()))

    def use(self, item: str, member: int | None) -> None:
        items = [name for name, _ in self._state.bag_slots()]
        if item in items and self._command(_ITEM) is Prompt.LIST:
            prompt = self._pad.pick(items.index(item))
            if prompt is Prompt.PARTY and not self._must_switch(prompt):
                self._pad.pick(self._memory[ram.ACTIVE_MEMBER] if member is None else member)

    def switch(self, member: int) -> None:
        pad = self._pad
        if (pad.wait() is Prompt.PARTY or self._command(_PARTY) is Prompt.PARTY) and pad.pick(
            member
        ) is Prompt.MEMBER:
            pad.pick(_SWITCH)

    def run(self) -> None:
        self._command(_RUN)

    def buy(self, item: str, count: int) -> int:
        """Buy up to `count` of `item`, as the money allows, and return how many more the bag holds."""
        pad, state = self._pad, self._state
        before = state.bag().get(item, 0)
        if pad.wait() is Prompt.SHOP:
            pad.pick(_BUY)
        elif pad.wait() is Prompt.OTHER_MENU:  # a vending machine, which sells one at a time
            pad.pick_named(item)
        if pad.wait() is not Prompt.LIST or item not in state.stock():
            return state.bag().get(item, 0) - before
        count = min(count, _MOST_AT_ONCE, state.money() // self._tables.items[item].price)
        if count > 0 and pad.pick(state.stock().index(item)) is Prompt.QUANTITY:
            for _ in range(2 * count):
                if self._memory[ram.QUANTITY] < count:
                    pad.press("up")
            pad.press("a")
            if pad.wait() is Prompt.YES_OR_NO:
                pad.pick(_YES)
        return state.bag().get(item, 0) - before

    def hand_over(self, item: str) -> bool:
        """Pick `item` if whoever is talking asks for one, and return whether they did."""
        pad = self._pad
        prompt = pad.pick(_YES) if pad.wait() is Prompt.YES_OR_NO else pad.wait()
        return prompt is Prompt.OTHER_MENU and pad.pick_named(item) is not None

    def _command(self, command: tuple[str, int]) -> Prompt | None:
        pad, (side, row) = self._pad, command
        if pad.wait() not in (Prompt.BATTLE, Prompt.SAFARI):
            return None
        for _ in range(_MOST_ANSWERS):
            if (self._memory[screen.MENU_COLUMN] > screen.COLUMNS // 2) == (side == "right"):
                return pad.pick(row)
            pad.press(side)
            pad.wait()
        raise pad.stuck()

    def _must_switch(self, prompt: Prompt) -> bool:
        in_battle = prompt is Prompt.PARTY and self._memory[ram.IN_BATTLE]
        return bool(in_battle) and not self._state.party()[self._memory[ram.ACTIVE_MEMBER]].hp

    def _forget(self) -> None:
        species, moves = self._state.learner()
        if self._field_play:
            taught = not self._memory[ram.IN_BATTLE]
            least = least_missed(self._tables, species, moves, keep_new=taught)
        else:
            least = least_useful(self._tables, species, moves)
        if least == len(moves) - 1:
            self._pad.press("b")
        else:
            self._pad.pick(least)
