"""The loop that plays one episode."""

import dataclasses
from collections.abc import Awaitable, Callable, Collection, Coroutine, Mapping
from concurrent.futures import Future
from contextlib import closing
from hashlib import blake2b
from itertools import count
from random import Random
from typing import Any, Protocol, TypeVar, get_args

import msgspec
from msgspec import Struct

from playproof.core import prompt as prompts
from playproof.core.errors import BadInput, GameFault, require_known
from playproof.core.game import Game, Help, Outcome, Remembering, Rule, Setup, Snapshots, Turn
from playproof.core.question import INSUFFICIENT, Answer, Decider, Question
from playproof.core.seats import as_asked

T = TypeVar("T")
Watcher = Callable[[int, Turn, Mapping[str, Answer]], None]

_encode = msgspec.json.Encoder().encode


class Player(Protocol):
    """Made afresh for each episode. It is a coroutine so that many episodes can wait on a model at once."""

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer: ...


class Unusable(Exception):
    """A model's replies to a question could not be used, however often it was asked."""

    def __init__(self, problem: str, latency: float = 0.0) -> None:
        super().__init__(problem)
        self.latency = latency


class Decision(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One role's answer at one turn."""

    turn: int
    role: str
    answer: Answer
    asked: bytes | None = None  # a program's questions, with the first decision of each turn


class Playthrough(Struct, frozen=True):
    """An episode that has been played."""

    outcome: Outcome | None  # None when an unusable reply cut it short
    decisions: list[Decision]
    fingerprint: bytes  # of every question and choice, in order


class ConfiguredGame:
    """A game with its settings and instructions fixed, ready to play on any level and seed."""

    def __init__(
        self,
        game: Game[Any],
        settings: Struct,
        drop: Collection[str] = (),
        prompt: str | None = None,
        pictures: bool = True,
        symmetric: bool = False,
    ) -> None:
        """The opponent keeps the game's own prompt and all its facts, unless the game is `symmetric`."""
        require_known("fact group", drop, game.groups)
        self.game = game
        self.settings = settings
        self._pictures = pictures
        self.conditions = game.conditions(settings)
        if self.conditions.limits.lacks:
            raise BadInput(self.conditions.limits.lacks)
        self._speculative = {name: role.only_after for name, role in game.roles.items() if role.only_after}
        self._dropped = self.conditions.absent.union(drop)
        self._dropped_keys = frozenset(key for name in self._dropped for key in game.groups[name].keys)
        if game.origin and self._dropped_keys:
            rules = {name: _guessing(rule, self._dropped_keys) for name, rule in game.rules.items()}
            self.game = dataclasses.replace(game, rules=rules)
        self._instructions = prompts.instructions(
            game, game.prompt if prompt is None else prompt, self._dropped
        )
        edited = drop or prompt not in (None, game.prompt)
        self._opponents: ConfiguredGame | None = None
        if game.seats and edited and not symmetric:
            self._opponents = ConfiguredGame(game, settings, pictures=pictures)

    @property
    def allows_fallback(self) -> bool:
        """Whether the rule may answer in the player's place, as with --gate and --on-invalid rule."""
        return not self.conditions.limits.unassisted

    def help(self, *besides: Help) -> Help:
        """The most that the harness gives away."""
        groups = ((name, group) for name, group in self.game.groups.items() if name not in self._dropped)
        given = {self.conditions.help.gives.get(name, group.gives) for name, group in groups}
        return max({*given, *besides, self.conditions.help.least}, key=get_args(Help).index)

    def setup(self, level: str, seed: int, snapshots: Snapshots | None = None) -> Setup[Any]:
        """All that the episode on this `level` and `seed` depends on, and where its `snapshots` go."""
        return Setup(
            level,
            seed,
            self.settings,
            self._instructions,
            self._dropped,
            self._dropped_keys,
            self._pictures,
            opponents=self._opponents.setup(level, seed) if self._opponents else None,
            snapshots=snapshots,
        )

    def right(self, turn: Turn, question: Question) -> list[str]:
        """The right options for a `question` of this `turn`, if the game knows them."""
        asked = as_asked(question) if self.game.seats else question
        return list(self.game.right(turn.state, asked)) if question.options else []

    async def play(
        self,
        setup: Setup[Any],
        players: Mapping[str, Player],
        watch: Watcher | None = None,
        wait: Callable[[Future[Any]], Awaitable[Any]] | None = None,
    ) -> Playthrough:
        """Play one episode.

        Args:
            setup: Its level, seed and settings.
            players: Who answers, by role.
            watch: Called after each turn, with its number, the turn and the answers.
            wait: Awaits a program's next turn. Without it, the thread blocks until then.
        """
        decisions: list[Decision] = []
        fingerprint = blake2b(digest_size=12)
        answers: Any = None
        with closing(self.game.play(setup)) as episode:
            for number in count():
                try:
                    turn = episode.send(answers)
                    while turn.following and not turn.questions:
                        if wait:
                            await wait(turn.following)
                        turn = episode.send({})
                except StopIteration as end:
                    return Playthrough(end.value, decisions, fingerprint.digest())
                answers = {}
                try:
                    for question in turn.questions:
                        role = question.role
                        if role in self._speculative and not self._wanted(role, answers):
                            continue
                        if len(question.options) == 1 and not question.free_text:
                            by: Decider = "opponent" if turn.opponent else "forced"
                            answers[role] = Answer(next(iter(question.options)), by)
                        else:
                            player = players.get(role) or players[self.game.role_for(role)]
                            answers[role] = await player.decide(question, turn, number)
                except Unusable:
                    break
                fingerprint.update(turn.text or _encode(turn.questions))
                asked = turn.text if turn.following else None
                for role, answer in answers.items():
                    fingerprint.update(answer.choice.encode())
                    decisions.append(Decision(number, role, answer, asked))
                    asked = None
                if watch:
                    watch(number, turn, answers)
        return Playthrough(None, decisions, fingerprint.digest())

    def _wanted(self, role: str, answers: Mapping[str, Answer]) -> bool:
        earlier, choice = self._speculative[role]
        return answers[earlier].choice in (choice, INSUFFICIENT)


def _guessing(rule: Rule | Remembering, dropped: frozenset[str]) -> Rule | Remembering:
    """A user's rule that looks up a dropped fact picks at random."""
    if isinstance(rule, Remembering):
        return rule

    def play(question: Question, rng: Random) -> str:
        try:
            return rule(question, rng)
        except GameFault as fault:
            if isinstance(fault.__cause__, KeyError) and dropped.intersection(fault.__cause__.args):
                return rng.choice(question.actions or [""])
            raise

    return play


def at_once(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never waits, as play by code does, with no event loop."""
    try:
        work.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    work.close()
    raise RuntimeError("a player waited on something outside an event loop")
