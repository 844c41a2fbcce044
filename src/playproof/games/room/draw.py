"""From a state to pictures. Pillow and numpy load late, since most runs draw nothing."""

from collections.abc import Iterator
from math import pi

from playproof.core.game import Picture
from playproof.games.room.art.scene import Scene
from playproof.games.room.grid import place_of
from playproof.games.room.rules import State

PICTURES_PER_SECOND = 20
_PICTURES_A_STEP = 4


def pictures(state: State) -> Iterator[Picture]:
    from playproof.games.room.art.paint import paint

    return map(paint, _acted_out(state))


def _acted_out(state: State) -> Iterator[Scene]:
    end = _at_rest(state)
    if state.before:
        start = _at_rest(state.before)
        shares = [each / _PICTURES_A_STEP for each in range(1, _PICTURES_A_STEP)]
        if start.door_open != end.door_open:
            yield from (Scene(start.state, start.x, start.y, start.angle, share) for share in shares)
        turn = (end.angle - start.angle + pi) % (2 * pi) - pi
        for share in shares:
            x, y = start.x + share * (end.x - start.x), start.y + share * (end.y - start.y)
            yield Scene(start.state, x, y, start.angle + share * turn, end.door_open)
    yield end


def _at_rest(state: State) -> Scene:
    cell, heading, _ = state.pose
    x, y = place_of(cell)
    return Scene(state, x + 0.5, y + 0.5, (heading - 1) * pi / 2, float(state.unlocked))
