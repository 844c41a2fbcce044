"""From an observation to a picture. Pillow and numpy load late, since most runs draw nothing."""

from collections.abc import Mapping
from typing import Any

from playproof.core.game import Picture


def picture(observation: Mapping[str, Any]) -> Picture:
    """The `observation` as a picture of a fixed size. It adds nothing, and so gives no rule away."""
    from playproof.games.arcade.art import paint

    return paint(observation)
