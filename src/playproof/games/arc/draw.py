"""From frames to pictures."""

from collections.abc import Iterator, Sequence

from playproof.core.game import Picture
from playproof.games.arc.session import Grid

# The engine's colours: six greys from white to black, and then ten hues.
# fmt: off
_PALETTE = (
    (255, 255, 255), (204, 204, 204), (153, 153, 153), (102, 102, 102),
    (51, 51, 51), (0, 0, 0), (228, 60, 164), (255, 128, 204),
    (248, 60, 48), (32, 148, 255), (136, 216, 240), (255, 220, 0),
    (255, 132, 28), (148, 20, 48), (80, 204, 48), (164, 88, 212),
)
# fmt: on
_SCALE = 8


def pictures(frames: Sequence[Grid]) -> Iterator[Picture]:
    """Each of the `frames`, enlarged. Nothing is added, so that a click on a picture finds its pixel."""
    import numpy as np

    for frame in frames:
        picture = np.array(_PALETTE, dtype=np.uint8)[np.array(list(map(list, frame)))]
        yield picture.repeat(_SCALE, axis=0).repeat(_SCALE, axis=1)
