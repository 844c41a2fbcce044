"""Our own sprites, tiles and colours, by name. The pictures are text, in sprites.txt and tiles.txt."""

from functools import cache
from pathlib import Path

from playproof.games.miner.engine.cavern import Rgb

Bits = tuple[int, ...]  # one number a line, the high bit leftmost

_WALKER_WIDTH = 10

COLOURS: dict[str, Rgb] = {
    "black": (8, 8, 12),
    "slate": (92, 108, 132),
    "grey": (150, 152, 160),
    "silver": (200, 208, 220),
    "white": (250, 250, 250),
    "red": (240, 68, 60),
    "rust": (184, 84, 48),
    "brown": (146, 98, 56),
    "orange": (255, 148, 48),
    "sand": (224, 192, 132),
    "gold": (255, 204, 56),
    "yellow": (255, 240, 96),
    "lime": (168, 232, 72),
    "green": (72, 188, 92),
    "moss": (92, 132, 68),
    "mint": (140, 244, 196),
    "teal": (44, 164, 160),
    "cyan": (84, 224, 244),
    "ice": (184, 224, 252),
    "sky": (104, 168, 252),
    "blue": (68, 100, 220),
    "violet": (176, 132, 252),
    "purple": (128, 76, 180),
    "magenta": (236, 88, 212),
    "pink": (255, 152, 184),
}


@cache
def _catalogue() -> dict[str, dict[str, tuple[Bits, ...]]]:
    """The pictures by kind and name. A block is a line of a kind and names, then their poses side by side."""
    found: dict[str, dict[str, tuple[Bits, ...]]] = {}
    for file in ("sprites.txt", "tiles.txt"):
        text = Path(__file__).with_name(file).read_text(encoding="utf-8")
        for block in text.strip().split("\n\n")[1:]:  # the first explains the file
            (kind, *names), *lines = (line.split() for line in block.splitlines())
            poses = [tuple(map(_bits, pose)) for pose in zip(*lines, strict=True)]
            each = len(poses) // len(names)
            for index, name in enumerate(names):
                found.setdefault(kind, {})[name] = tuple(poses[index * each : (index + 1) * each])
    return found


def _bits(line: str) -> int:
    return int(line.replace(".", "0").replace("#", "1"), 2)


def names(kind: str) -> list[str]:
    return list(_catalogue()[kind])


def tile(kind: str, name: str) -> Bits:
    return _catalogue()[kind][name][0]


def sprites(kind: str, name: str, count: int) -> list[Bits]:
    """A sprite as `count` frames of 16 lines, with poses repeated and short ones stood on the ground."""
    poses = _catalogue()[kind][name]
    return [(0,) * (16 - len(pose)) + pose for pose in (poses * count)[:count]]


def walk_cycle(kind: str, name: str) -> list[Bits]:
    """Four frames going right and four going left, each 2 pixels further into its cell than the last."""
    right = sprites(kind, name, 4)
    left = [tuple(int(f"{line:0{_WALKER_WIDTH}b}"[::-1], 2) for line in pose) for pose in right]
    return [tuple(line << 6 - 2 * (frame % 4) for line in pose) for frame, pose in enumerate(right + left)]


def blend(first: Rgb, second: Rgb, share: float) -> Rgb:
    """The first colour, with this share of the second."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue
