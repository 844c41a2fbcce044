"""What one picture of the overworld shows."""

from msgspec import Struct

from playproof.agents.adventure.world import View


class Shot(Struct, frozen=True):
    view: View
    facing: str
    words: str
