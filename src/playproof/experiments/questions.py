"""Sample questions from a game, as its solver meets them."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from playproof.core.episode import ConfiguredGame
from playproof.core.game import Turn
from playproof.core.program import running_programs
from playproof.core.question import Answer
from playproof.core.seats import OPPONENT
from playproof.execution.roles import play_by_code
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec


class QuestionLine(Struct, kw_only=True):
    """One line of what `questions` writes and `ask` reads."""

    id: str | int | None = None
    game: str | None = None
    role: str = "choice"
    instructions: str = ""
    facts: dict[str, Any] = {}
    options: dict[str, Any]
    right: list[str] | None = None


def sample_questions(spec: RunSpec, rounds: int) -> Iterator[QuestionLine]:
    """The questions of the first so many `rounds` of `spec`, with the right options if known."""
    configured = spec.load_game()
    for number in range(rounds * len(spec.levels)):
        yield from _in_episode(configured, *spec.place(number))


def _in_episode(configured: ConfiguredGame, level: str, seed: int) -> list[QuestionLine]:
    lines: list[QuestionLine] = []

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        lines.extend(
            QuestionLine(
                id=f"{level}/{seed}/{number}/{question.role}",
                game=configured.game.name,
                role=question.role,
                instructions=question.instructions,
                facts=question.facts,
                options=question.options,
                right=configured.right(turn, question) or [answers[question.role].choice],
            )
            for question in turn.questions
            if question.role in answers and len(question.options) > 1 and not turn.opponent
        )

    choosing = {
        name: PlayerSpec(configured.game.best_player)
        for name, role in configured.game.roles.items()
        if not role.writes and not (configured.game.seats and name == OPPONENT)
    }
    with running_programs():
        played = play_by_code(configured, configured.game.best_player, level, seed, watch, choosing)
    # A solver's choices prove nothing where it fell short. With no range of scores, nothing says that it did.
    # Nor does a lost game with seats, which may be lost from the start.
    always_sound = configured.game.seats or not configured.conditions.scores
    if not (configured.game.solver and played.outcome and (played.outcome.won or always_sound)):
        for line in lines:
            line.right = None
    return lines
