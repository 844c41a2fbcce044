"""How many input tokens a picture is billed as. Providers differ, and none says before the call."""

from collections.abc import Sequence
from math import ceil

from playproof.core.question import Question

# Of the usual count: what gpt-4o-mini bills, the most that is known, and the most that any other does.
DEAREST, DEAR = 34, 7
_BASE, _PER_TILE, _TILE, _LONG_SIDE, _SHORT_SIDE = 85, 170, 512, 2048, 768  # OpenAI's tiles
_PIXELS_PER_TOKEN = 750  # Anthropic's rate, which open models are near


def usual_tokens(questions: Sequence[Question]) -> int:
    """The tokens for the pictures of one request's `questions`, by the higher of two common counts."""
    return sum(_tokens(picture.width, picture.height) for picture in questions[0].pictures)


def likely_tokens(questions: Sequence[Question], model: str) -> int:
    """The same, for the `model` of this name."""
    return usual_tokens(questions) * (DEAREST if "4o-mini" in model else 1)


def _tokens(width: int, height: int) -> int:
    scale = min(1, _LONG_SIDE / max(width, height), _SHORT_SIDE / min(width, height))
    tiles = ceil(width * scale / _TILE) * ceil(height * scale / _TILE)
    return max(_BASE + _PER_TILE * tiles, ceil(width * height / _PIXELS_PER_TOKEN))
