"""Answering one line of questions."""

from collections.abc import Awaitable, Callable, Sequence
from random import Random

from msgspec import Struct, field

from playproof import games
from playproof.core.episode import Player, Unusable
from playproof.core.errors import BadInput
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.execution.model_pool import ModelPool
from playproof.experiments.ask.entries import Entry
from playproof.experiments.ask.lines import BadLine, Item, Line, read_line
from playproof.experiments.ask.metrics import Metrics
from playproof.models.client.cache import CachedModel
from playproof.models.client.call_log import CallLog
from playproof.players.code import code_player
from playproof.players.model import ModelPlayer
from playproof.spec.player import PlayerSpec, identify


class AnswerLine(Struct, frozen=True):
    """One line of the output."""

    id: str | int
    choice: str | None  # None when the model gave no usable reply
    probabilities: dict[str, float] | None = None
    confidence: float | None = None
    error: str | None = None


class AskTotals(Struct):
    """What all the lines came to."""

    answered: int = 0
    unusable: int = 0
    as_choices: int = 0  # score and noul questions
    metrics: Metrics = field(default_factory=Metrics)
    bad_lines: int = 0
    stopped: str | None = None


LineOutput = list[AnswerLine | str]  # a line's answers so far, and what is wrong with it


class LineAnswerer:
    """Puts each line to the player, and keeps the totals."""

    def __init__(self, models: ModelPool, player: PlayerSpec, reorder: bool) -> None:
        self.totals = AskTotals()
        self._player, self._reorder = player, reorder
        self._warned = False  # of a field that was probably meant as `right`
        self._model = CachedModel(models.prepare(player), CallLog(), "off") if player.config else None

    async def answer(self, entry: Entry, output: LineOutput) -> None:
        """Answer one `entry`. Answers go into `output` as they come, so that a stop loses none."""
        given: list[tuple[Item, Answer]] = []
        number = entry.number
        try:
            line = read_line(entry.text, number)
            if line.like_right and not self._warned:
                self._warned = True
                output.append(
                    f"{entry.unit} {number}: {line.like_right!r} is not read. If it holds the right answer, "
                    "rename it to 'right', and the accuracy will be given."
                )
            decide = self._decider(line, [item.question for item in line.items], number, Random(number))
            for item in line.items:
                try:
                    answer = await decide(item.question)
                except Unusable as failure:
                    self.totals.unusable += 1
                    output.append(AnswerLine(item.id, None, error=str(failure)))
                    continue
                self.totals.answered += 1
                self.totals.as_choices += item.converted
                given.append((item, answer))
                output.append(AnswerLine(item.id, answer.choice, answer.probabilities, answer.confidence))
        except BadLine as error:
            self.totals.bad_lines += 1
            output.append(f"{entry.unit} {number}: {error}")
            return
        finally:
            self.totals.metrics.add(given)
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
                second = None  # counts as a changed answer
            pairs.append(((item.question, answer.choice), (question, second)))
        self.totals.metrics.add_orders(pairs)

    def _decider(
        self, line: Line, questions: list[Question], number: int, rng: Random
    ) -> Callable[[Question], Awaitable[Answer]]:
        """A function that answers each of `questions`, in one request where the protocol allows."""
        name, turn = self._player.name, Turn(None, questions)
        if self._model:
            player: Player = ModelPlayer(self._model, {each.role for each in questions}, "line", number)
        else:
            needs_game = name.startswith(("rule", "always"))
            try:  # only an installed game, since these lines are data and a file is code
                game = games.installed(line.game) if line.game and needs_game else None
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
