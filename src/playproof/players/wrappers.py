"""Each wrapper adds one thing to a player, and records who made the decision."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from playproof.core.episode import Player, Unusable
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.core.seats import as_asked


async def _show_turn(reserve: Player, question: Question, turn: Turn, number: int) -> None:
    """Let a player with a memory see a turn that it does not play."""
    if getattr(reserve, "remembers", False):
        await reserve.decide(question, turn, number)


@dataclass
class Gated:
    """A player whose fallback decides when its confidence is below the gate. Its answer is still recorded."""

    player: Player
    gate: float
    fallback: Player

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        answer = await self.player.decide(question, turn, number)
        if answer.confidence is None or answer.confidence >= self.gate:  # a rule is sure of itself
            await _show_turn(self.fallback, question, turn, number)
            return answer
        other = await self.fallback.decide(question, turn, number)
        latency = answer.latency + other.latency
        return replace(answer, choice=other.choice, by="fallback", overruled=answer.choice, latency=latency)


@dataclass
class Shared:
    """The control for a gate: the fallback makes a random share of decisions, whatever the confidence."""

    player: Player
    share: float
    fallback: Player
    rng: Random

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if self.rng.random() < self.share:
            return replace(await self.fallback.decide(question, turn, number), by="fallback")
        await _show_turn(self.fallback, question, turn, number)
        return await self.player.decide(question, turn, number)


@dataclass
class Sampled:
    """A player whose choice is drawn from its probabilities."""

    player: Player
    rng: Random

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        answer = await self.player.decide(question, turn, number)
        if answer.probabilities is None:
            return answer
        (choice,) = self.rng.choices(list(answer.probabilities), list(answer.probabilities.values()))
        return replace(answer, choice=choice)


@dataclass
class Rescued:
    """A model whose place the rule takes when its replies are unusable."""

    player: Player
    rule: Player

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        try:
            answer = await self.player.decide(question, turn, number)
        except Unusable as failure:
            answer = await self.rule.decide(question, turn, number)
            return replace(answer, by="fallback", latency=failure.latency)
        await _show_turn(self.rule, question, turn, number)
        return answer


@dataclass
class Overridden:
    """A player for whom some choices are made already, each with the turn from which it is due."""

    player: Player
    choices: deque[tuple[int, str]]

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if self.choices and self.choices[0][0] <= number:
            return Answer(self.choices.popleft()[1])
        return await self.player.decide(question, turn, number)


@dataclass
class Other:
    """The player of another role, whose decisions are not credited to the player under test."""

    player: Player

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        answer = await self.player.decide(question, turn, number)
        return answer if answer.by in ("fallback", "opponent") else replace(answer, by="other")


class Opponent:
    """The player of the other seats. Each seat of each game gets one of its own, so they share no memory."""

    def __init__(self, make: Callable[[str], Player]) -> None:
        """`make` gives a fresh player, for a name of its seat and game from which its random numbers come."""
        self._make = make
        self._seated: dict[tuple[int, int] | None, Player] = {}

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        player = self._seated.get(turn.opponent)
        if player is None:
            player = self._seated[turn.opponent] = self._make(f"{turn.opponent}")
        if len(turn.questions) > 1:  # a model may be sent them together
            turn = replace(turn, questions=list(map(as_asked, turn.questions)))
        answer = await player.decide(as_asked(question), turn, number)
        if answer.request is None:  # what plain code makes of its chances is not worth storing
            return Answer(answer.choice, "opponent", abstains=answer.abstains)
        return replace(answer, by="opponent")
