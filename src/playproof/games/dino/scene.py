"""What one picture of Dino shows."""

from msgspec import Struct

from playproof.games.dino import physics, rules


class Scene(Struct, frozen=True):
    runner: physics.Runner
    obstacles: list[tuple[rules.Obstacle, int]]  # each with its left edge
    scroll: int
    cleared: int
    crashed: bool = False
