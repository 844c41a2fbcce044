"""What is right, from the true state."""

from playproof.core.question import Question
from playproof.games.arcade.engine.rules import ACTIONS
from playproof.games.arcade.engine.session import ArcadeSession


def right(session: ArcadeSession, question: Question) -> list[str]:
    return [ACTIONS[action] for action in session.best_actions()]


def best(session: ArcadeSession, question: Question) -> str:
    return right(session, question)[0]
