"""The menus outside battle: using and throwing away items, and a member's moves for the field."""

from playproof.games.pokemon.control.joypad import Joypad
from playproof.games.pokemon.control.ram import Ram
from playproof.games.pokemon.control.screen import Prompt

_USE, _TOSS, _YES = 0, 1, 0  # entries of menus


class FieldMenus:
    """The start menu. Each method leaves the menus that remain open to `Menus.settle`."""

    def __init__(self, pad: Joypad, state: Ram) -> None:
        self._pad, self._state = pad, state

    def use(self, item: str, member: int | None = None) -> None:
        """Use `item`, on `member` if the game asks for one."""
        pad, prompt = self._pad, self._choose(item, _USE)
        if prompt is Prompt.YES_OR_NO:
            prompt = pad.pick(_YES)
        if prompt is Prompt.PARTY and member is not None:
            pad.pick(member)

    def toss(self, item: str) -> None:
        if self._choose(item, _TOSS) is Prompt.QUANTITY:
            self._pad.press("down")  # from one, round to all
            self._pad.press("a")

    def perform(self, move: str) -> None:
        """Have the first member that knows `move` use it."""
        member = next(place for place, each in enumerate(self._state.party()) if move in each.moves)
        if self._open("POKéMON") is Prompt.PARTY:
            self._pad.pick(member)
            self._pad.pick_named(move)

    def _choose(self, item: str, entry: int) -> Prompt | None:
        items = [name for name, _ in self._state.bag_slots()]
        if self._open("ITEM") is Prompt.LIST and self._pad.pick(items.index(item)) is Prompt.OTHER_MENU:
            return self._pad.pick(entry)
        return None

    def _open(self, entry: str) -> Prompt | None:
        self._pad.press("start")
        return self._pad.pick_named(entry) if self._pad.wait() is Prompt.OTHER_MENU else None
