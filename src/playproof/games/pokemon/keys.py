"""What the running game has come to: the story's events, and the keys that open the atlas's gates."""

from collections.abc import Iterator, Mapping, Sequence

from playproof.agents.adventure.world import Creature
from playproof.games.pokemon import field, guide, later_guide
from playproof.games.pokemon.control import ram

_EVENTS = guide.EVENTS | later_guide.EVENTS


class Keys:
    """The events and keys of one game. Flags are decoded again only when they have changed."""

    def __init__(self, state: ram.Ram) -> None:
        self._state = state
        self._flags: object = None
        self._held: list[str] = []
        self._of_flags = self._keys = self._events = frozenset[str]()

    def read(
        self, party: Sequence[Creature], bag: Mapping[str, int], badges: Sequence[str]
    ) -> tuple[frozenset[str], frozenset[str]]:
        """The events so far, and the keys of a `party` with this `bag` and these `badges`."""
        flags = self._state.flags()
        allowed = [move for move, badge in field.BADGE_FOR.items() if badge in badges]
        held = [*bag, *(move for member in party for move in allowed if move in member.moves)]
        if flags != self._flags:
            hidden, events = flags
            self._events = self._state.events(_EVENTS)
            self._of_flags = frozenset(map(field.hidden_key, _set_bits(hidden, 0))).union(
                map(field.flag_key, _set_bits(events, ram.TOWNS_VISITED))
            )
        if (flags, held) != (self._flags, self._held):
            self._flags, self._held, self._keys = flags, held, self._of_flags.union(held)
        return self._events, self._keys


def _set_bits(codes: Sequence[int], first: int) -> Iterator[int]:
    """The numbers of the bits that are set, counted from `first`."""
    for at, code in enumerate(codes):
        if code:
            yield from (first + 8 * at + bit for bit in range(8) if code >> bit & 1)
