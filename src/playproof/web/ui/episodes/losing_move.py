"""The move to look at first in an episode that was not won."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from playproof.core.game import Turn
from playproof.web.ui.episodes.view import EpisodeView

_MOST_TURNS_BACK = 200


class LosingMove(Struct, frozen=True):
    """A decision, and how much is known of its part in the loss."""

    kind: Literal["costliest", "blamed", "wrong", "last"]
    turn: int
    choice: str
    better: list[str] = []


def losing_move(view: EpisodeView) -> LosingMove | None:
    """The move that a deep audit or the game blames, or else the last wrong one, or else the last."""
    if not view.outcome or view.outcome.won:
        return None
    if view.costly:
        costly = max(view.costly.values(), key=lambda each: each.regret)
        return LosingMove("costliest", costly.turn, costly.choice, [costly.better])
    turns = range(len(view.turns))
    if view.outcome.lost_at is not None:
        turn = turns[view.outcome.lost_at]
        return next((LosingMove("blamed", turn, choice) for _, choice in _choices(view, turn)), None)
    last = None
    for turn in turns[::-1][:_MOST_TURNS_BACK]:
        right = _right(view, turn)
        for role, choice in _choices(view, turn):
            if right.get(role) and choice not in right[role]:
                return LosingMove("wrong", turn, choice, right[role])
            last = last or LosingMove("last", turn, choice)
    return last


def _choices(view: EpisodeView, turn: int) -> Iterator[tuple[str, str]]:
    """The player's own roles at a `turn`, each with its choice."""
    for role, answer in view.turns[turn].answers.items():
        if view.spec.is_own(role):
            yield role, answer.choice


def _right(view: EpisodeView, turn: int) -> dict[str, list[str]]:
    """The right options by role, where they can be known without playing the episode again."""
    played, configured = view.turns[turn], view.configured
    if not configured or configured.conditions.frames_per_second:
        return {}
    if played.state is None:
        return view.snapshot(turn).right if turn == len(view.turns) - 1 else {}
    at = Turn(played.state, ())
    return {role: configured.right(at, question) for role, question in played.questions.items()}
