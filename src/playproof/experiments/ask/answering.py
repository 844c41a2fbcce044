"""Putting one line to the player."""

from collections.abc import Awaitable, Callable, Sequence
from random import Random

from msgspec import Struct, field

from playproof import games
from playproof.core.episode import Player, Unusable
from playproof.core.errors import BadInput
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.execution.session import Session
from playproof.experiments.ask.lines import BadLine, Item, Line, read_line
from playproof.experiments.ask.marks import Marks
from playproof.models.client.cache import CachedModel, NullCallLog
from playproof.players.code import code_player
from playproof.players.model import ModelPlayer
from playproof.spec.player import PlayerSpec, identify


class AnswerLine(Struct, frozen=True):
    id: str | int
    choice: str | None  # None when the model gave no usable reply
    probabilities: dict[str, float] | None = None
    confidence: float | None = None
    error: str | None = None


class Asked(Struct):
    answered: int = 0
    unusable: int = 0
    as_choices: int = 0  # score and noul questions
    marks: Marks = field(default_factory=Marks)
    bad_lines: int = 0
    stopped: str | None = None


Said = list[AnswerLine | str]  # a line's answers so far, or why it was refused


class Answering:
    """Puts each line to the player, and keeps the totals."""

    def __init__(self, session: Session, player: PlayerSpec, reorder: bool) -> None:
        self.totals = Asked()
        self._who, self._reorder = player, reorder
        self._model = CachedModel(session.prepare(player), NullCallLog(), "off") if player.config else None

    async def answer(self, number: int, text: bytes, said: Said) -> None:
        """Answers go into `said` as they come, so that a stop before the next call loses none."""
        given: list[tuple[Item, Answer]] = []
        try:
            line = read_line(text, number)
            decide = self._decider(line, [item.question for item in line.items], number, Random(number))
            for item in line.items:
                try:
                    answer = await decide(item.question)
                except Unusable as failure:
                    self.totals.unusable += 1
                    said.append(AnswerLine(item.id, None, error=str(failure)))
                    continue
                self.totals.answered += 1
                self.totals.as_choices += item.converted
                given.append((item, answer))
                said.append(AnswerLine(item.id, answer.choice, answer.probabilities, answer.confidence))
        except BadLine as error:
            self.totals.bad_lines += 1
            said.append(f"line {number}: {error}")
            return
        finally:
            self.totals.marks.add(given)
        if self._reorder and (again := [pair for pair in given if pair[0].reorderable]):
            await self._ask_reordered(line, number, again)

    async def _ask_reordered(self, line: Line, number: int, given: Sequence[tuple[Item, Answer]]) -> None:
        rng = Random(f"reordered/{number}")
        questions = [item.question.reordered(rng) for item, _ in given]
        decide = self._decider(line, questions, number, rng)
        pairs = []
        for (item, answer), question in zip(given, questions, strict=True):
            try:
                second = (await decide(question)).choice
            except (Unusable, BadLine):
                second = None  # which is not the same answer
            pairs.append(((item.question, answer.choice), (question, second)))
        self.totals.marks.add_orders(pairs)

    def _decider(
        self, line: Line, questions: list[Question], number: int, rng: Random
    ) -> Callable[[Question], Awaitable[Answer]]:
        """The questions share one request where the protocol allows."""
        name, turn = self._who.name, Turn(None, questions)
        if self._model:
            player: Player = ModelPlayer(self._model, {each.role for each in questions}, "line", number)
        else:
            try:  # only an installed game, since these lines are data and a file is code
                game = (
                    games.installed(line.game) if line.game and name.startswith(("rule", "always")) else None
                )
                player = code_player(identify(name, game).name, game, rng)
            except BadInput as error:
                raise BadLine(str(error)) from None

        async def decide(question: Question) -> Answer:
            if len(question.options) == 1:  # nothing to ask
                return await code_player("random", None, rng).decide(question, turn, 0)
            try:
                given = await player.decide(question, turn, 0)
            except (LookupError, TypeError, AttributeError):
                if self._model:
                    raise
                given = Answer("")
            if given.choice not in question.options:
                raise BadLine(f"{name} cannot answer it, as {line.game} asks no such question")
            return given

        return decide
