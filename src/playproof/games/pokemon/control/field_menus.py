"""The menus outside battle: items, moves for the field, the party's order, and the PC."""

from playproof.games.pokemon.control import ram, screen
from playproof.games.pokemon.control.joypad import Joypad
from playproof.games.pokemon.control.ram import Memory, Ram
from playproof.games.pokemon.control.screen import Prompt

_USE, _TOSS, _YES = 0, 1, 0  # entries of menus
_CREATURES, _ITEMS, _WITHDRAW, _DEPOSIT = 0, 1, 0, 1  # and of the PC's
_MOMENT, _MOST_MOMENTS = 24, 30  # in frames, which the map of flights takes for each town; and how many


class FieldMenus:
    """The start menu and the PC. Each method leaves the menus that remain open to `Menus.settle`."""

    def __init__(self, pad: Joypad, memory: Memory, state: Ram) -> None:
        self._pad, self._memory, self._state = pad, memory, state

    def use(self, item: str, member: int | None = None) -> None:
        """Use `item`, on `member` if the game asks for one."""
        pad, prompt = self._pad, self._choose(item, _USE)
        if prompt is Prompt.YES_OR_NO:
            prompt = pad.pick(_YES)
        if prompt is Prompt.PARTY and member is not None:
            pad.pick(member)

    def toss(self, item: str) -> None:
        self._take_all(self._choose(item, _TOSS))

    def perform(self, move: str) -> None:
        """Have the first member that knows `move` use it."""
        if self._open_member(self._who_knows(move)):
            self._pad.pick_named(move)

    def fly(self, move: str, town: str) -> None:
        """Use `move`, and pick `town` on the map that opens. That is no menu, so it cannot be waited for."""
        pad, memory = self._pad, self._memory
        entry = screen.entry_named(memory, move) if self._open_member(self._who_knows(move)) else None
        if entry is None or not pad.point_at(entry):
            return
        pad.press("a")
        for _ in range(_MOST_MOMENTS):
            pad.idle(_MOMENT)
            if town.upper() in (heading := screen.heading(memory)):
                pad.idle(_MOMENT)
                pad.press("a")
                return
            if heading.startswith("To"):
                pad.press("up")
        pad.press("b")

    def lead(self, member: int) -> None:
        if self._open_member(member) and self._pad.pick_named("SWITCH") is Prompt.PARTY:
            self._pad.pick(0)

    def transfer(self, what: str | int, deposit: bool) -> None:
        """Move an item, or the creature in that place, into or out of the PC that has been turned on."""
        pad, state = self._pad, self._state
        if isinstance(what, str):
            entry = [name for name, _ in state.bag_slots(ram.BAG if deposit else ram.STORED_ITEMS)].index(
                what
            )
        else:
            entry = what
        for choice in (_ITEMS if isinstance(what, str) else _CREATURES, _DEPOSIT if deposit else _WITHDRAW):
            if pad.wait() is not Prompt.OTHER_MENU:
                return
            pad.pick(choice)
        if pad.wait() is not Prompt.LIST:  # there is no room
            return
        if isinstance(what, str):
            self._take_all(pad.pick(entry))
        elif pad.pick(entry) is Prompt.OTHER_MENU:
            pad.pick(_YES)

    def _take_all(self, prompt: Prompt | None) -> None:
        if prompt is Prompt.QUANTITY:
            self._pad.press("down")  # from one, round to all
            self._pad.press("a")

    def _who_knows(self, move: str) -> int:
        return next(place for place, each in enumerate(self._state.party()) if move in each.moves)

    def _open_member(self, member: int) -> bool:
        if self._open("POKéMON") is not Prompt.PARTY:
            return False
        self._pad.pick(member)
        return True

    def _choose(self, item: str, entry: int) -> Prompt | None:
        items = [name for name, _ in self._state.bag_slots()]
        if self._open("ITEM") is Prompt.LIST and self._pad.pick(items.index(item)) is Prompt.OTHER_MENU:
            return self._pad.pick(entry)
        return None

    def _open(self, entry: str) -> Prompt | None:
        self._pad.press("start")
        return self._pad.pick_named(entry) if self._pad.wait() is Prompt.OTHER_MENU else None
