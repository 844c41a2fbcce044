"""What happened between decisions. Nothing is kept, nor Pillow loaded, until pictures are asked for."""

from collections import deque
from collections.abc import Iterator, Sequence

from msgspec import Struct

from playproof.core.game import Picture
from playproof.games.overworld.art.scene import Shot

_MOST_SHOTS = 1000


class Recorder:
    """The keeper of shots between decisions. It starts when pictures are first asked for."""

    def __init__(self) -> None:
        self.rolling = False
        self._shots: deque[Shot] = deque(maxlen=_MOST_SHOTS)

    def add(self, shot: Shot) -> None:
        self._shots.append(shot)

    def take(self, now: Shot) -> "Recording":
        shots, self.rolling = list(self._shots) or [now], True
        self._shots.clear()
        return Recording(shots)


class Recording(Struct, frozen=True):
    """Shots that are painted each time that they are read."""

    shots: Sequence[Shot]

    def __iter__(self) -> Iterator[Picture]:
        from playproof.games.overworld.art.paint import paint

        return (picture for shot in self.shots for picture in [paint(shot)] * _held_for(shot))


def _held_for(shot: Shot) -> int:
    """The number of pictures that a shot stays for. Words stay longer, so that they can be read."""
    return 1 if not shot.words else 2 if shot.view.battle else 12
