"""Games with several seats: how the opponent's turns are told from the player's, and who won.

An episode of such a game is one seed, played once from each seat. The opponent fills the other seats.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from playproof.core.question import Question

Result = Literal["win", "draw", "loss"]

OPPONENT = "opponent"  # the role of every seat but the player's
SIMPLE = "simple"  # the best simple player that a search finds, which is the opponent where there is no rule
EACH = "each"  # as an audit's opponent, it has the players meet one another
OPPONENTS_SITE = "opponent,"  # begins the site of its calls. No level's name holds a comma
_USUAL_ROLE, _PREFIX = "choice", f"{OPPONENT}:"


def opponents_role(role: str) -> str:
    """The role under which a question of this `role` is recorded, when it is put to the opponent."""
    return OPPONENT if role == _USUAL_ROLE else _PREFIX + role


def is_opponents(role: str) -> bool:
    """Whether a recorded `role`, in a game with seats, is one of the opponent's."""
    return role == OPPONENT or role.startswith(_PREFIX)


def asked_role(role: str) -> str:
    """The role that a player is shown for a recorded `role`, in a game with seats."""
    return _USUAL_ROLE if role == OPPONENT else role.removeprefix(_PREFIX)


def as_asked(question: Question) -> Question:
    """A `question` of a game with seats as it is put to a player, which cannot tell which side it is on."""
    return replace(question, role=asked_role(question.role))


def result_of(scores: Sequence[float], seat: int) -> Result:
    """How a game with these `scores` went for a `seat`. Sharing the top score is a draw."""
    if scores[seat] < max(scores):
        return "loss"
    return "win" if scores.count(scores[seat]) == 1 else "draw"
