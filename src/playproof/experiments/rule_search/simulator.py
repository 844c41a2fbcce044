"""Playing episodes on seeds that no run uses, and counting the work that they take.

The search is limited by counted work, so that it gives the same result on any machine. One unit of work is
about ten microseconds. The clock is only a backstop.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from time import monotonic, process_time
from typing import Any

from msgspec import Struct

from playproof.core.episode import ConfiguredGame, Player, at_once
from playproof.core.errors import GameFault
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.execution.roles import StopEpisode
from playproof.players.code import code_for_role
from playproof.players.found.expressions import Expr, as_function
from playproof.players.found.helpers import MISSING
from playproof.players.found.rules import Rule, compiled, work_of

FIRST_SEED, FIRST_SMALL_SEED = 2**59, 2**30  # a user's generator may take only 32 bits
FAILED = -inf  # the score of an episode that never ends, or in which the game raises
_LONG, _WINDOW, _FEW = 400, 40, 4  # after so many steps, few distinct facts in a window mean a loop
_BUSY = 15  # a busy machine may make work take this many times its CPU time. Beyond that, the game waits

Hook = Callable[[int, Question, Turn, str], str]  # from the step and the rule's choice to what is played


class GameProfile(Struct, frozen=True):
    """Where the search plays, and what random play has shown of the game."""

    levels: tuple[str, ...]
    others: dict[str, str]  # by role: the code player that fills it
    roles: tuple[str, ...] = ()  # those searched for, the most asked first
    question_bytes: float = 0
    options: float = 2  # in the average question
    steps: float = 1  # in the average episode
    start_work: float = 5  # of an episode
    step_work: float = 1
    most_steps: int = 100_000
    length_costs: bool = False  # longer episodes score less, so going round in circles is no way to win
    waits: bool = True  # the game sleeps, or waits on another process
    independent: bool = False  # no choice changes a later question
    rewards: bool = False  # turns carry them
    running_score: Expr | None = None

    @property
    def most_examples(self) -> int:
        """How many questions may be kept in memory at once."""
        return max(16, min(3000, int(6e6 / (self.question_bytes + 1))))


@dataclass
class Example:
    """A decision with the player's memory, and perhaps with what some of its options are worth."""

    question: Question
    last: str | None = None
    turn: int = 0
    before: dict[str, Any] | None = None
    roll: float = 0.5
    worth: dict[str, float] = field(default_factory=dict)

    @cached_property
    def inputs(self) -> tuple[Any, ...]:
        """The arguments, after the option, of an expression's function."""
        facts, about = self.question.facts, self.question.options
        position = {name: at for at, name in enumerate(about)}
        return facts, about, position, self.last, self.turn, self.before, self.roll

    def value(self, expr: Expr, option: str | None = None) -> Any:
        """The expression's value here, or None."""
        try:
            return as_function(expr)(option, *self.inputs)
        except MISSING:
            return None


class OutOfTime(Exception):
    """The time ran out in the middle of an episode."""


class Simulator:
    """A game with an allowance of work, and a supply of seeds that nothing else plays."""

    def __init__(
        self, configured: ConfiguredGame, profile: GameProfile, first: int, work: float, seconds: float
    ) -> None:
        """Episodes are numbered from `first`. The allowance is `work`, unless `seconds` pass first."""
        self.configured, self.profile, self.allowance = configured, profile, work
        self.spent, self.episodes, self.timed_out = 0.0, 0, False
        self.steps, self.earned = 0, 0.0  # in the latest episode: decisions, and rewards so far
        self.fault: GameFault | None = None
        self._next, self._most_seconds, self._began = first, seconds, (process_time(), monotonic())
        self._levels = [*profile.levels[::3], *profile.levels[1::3], *profile.levels[2::3]]
        self._compiled: set[int] = set()  # the rules' hashes

    @property
    def seconds(self) -> float:
        """CPU time, or for a game that sleeps or waits on another process, time by the clock."""
        cpu, wall = process_time() - self._began[0], monotonic() - self._began[1]
        if self.configured.game.program:  # its processes do the work, while other jobs share this one
            return wall
        return max(cpu, wall - _BUSY * cpu) if self.profile.waits else cpu

    @property
    def used(self) -> float:
        """The share of the allowance that is spent."""
        return self.spent / self.allowance

    def before(self, share: float = 1.0) -> bool:
        """Whether less than this share of the allowance is used, and there is still time."""
        self.timed_out = self.timed_out or self.seconds >= self._most_seconds
        return self.used < share and not self.timed_out

    def fresh(self, count: int = 1) -> range:
        """Numbers of episodes that nothing has played yet."""
        self._next += count
        return range(self._next - count, self._next)

    def play(self, rule: Rule, number: int, hook: Hook | None = None) -> float:
        """The rule's score in one episode. The hook sees each decision, and may change it."""
        game, profile = self.configured.game, self.profile
        seed = (FIRST_SMALL_SEED if game.origin else FIRST_SEED) + number
        setup = self.configured.setup(self._levels[number % len(self._levels)], seed)
        players: dict[str, Player] = {
            role: code_for_role(role, profile.others[role], game, setup)
            if role in profile.others
            else _RulePlayer(self, rule, hook)
            for role in game.roles
        }
        self.steps, self.earned = 0, 0.0
        self.check()
        try:
            outcome = at_once(
                self.configured.play(setup, players, self._add_reward if hook else None)
            ).outcome
            return outcome.score if outcome else FAILED
        except StopEpisode:
            return FAILED
        except GameFault as fault:
            self.fault = fault
            return FAILED
        finally:
            to_compile, for_an_option = work_of(rule)
            step = profile.step_work + profile.options * for_an_option + (0.25 if hook else 0)
            self.spent += (
                profile.start_work + self.steps * step + (0 if hash(rule) in self._compiled else to_compile)
            )
            self.episodes += 1
            self._compiled.add(hash(rule))

    def so_far(self, turn: Turn, question: Question) -> float:
        """For a hook: the score up to this decision, or 0 where the game does not show it."""
        if self.profile.running_score is None:
            return self.earned + (turn.reward or 0)
        value = Example(question).value(self.profile.running_score)
        return float(value) if isinstance(value, int | float) else 0

    def _add_reward(self, number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        self.earned += turn.reward or 0

    def check(self) -> None:
        """End an episode that is too long, or for which there is no more time."""
        if self.steps >= self.profile.most_steps:
            raise StopEpisode
        if self.seconds > 1.1 * self._most_seconds + 0.3:
            self.timed_out = True
            raise OutOfTime


class _RulePlayer:
    def __init__(self, sim: Simulator, rule: Rule, hook: Hook | None) -> None:
        self._sim, self._make, self._hook = sim, compiled(rule), hook
        self._choose = self._make()
        self._recent: list[dict[str, Any]] = []

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        sim = self._sim
        if turn.forget:
            self._choose = self._make()
        choice = self._choose(question)
        if self._hook and question.options:
            choice = self._hook(sim.steps, question, turn, choice)
            if memory := getattr(self._choose, "memory", None):
                memory[question.role] = (choice, *memory[question.role][1:])
        sim.steps += 1
        if sim.steps % 16 == 0:
            sim.check()
        if sim.steps > _LONG and sim.profile.length_costs and not self._hook:
            self._stop_a_loop(question)
        return Answer(choice)

    def _stop_a_loop(self, question: Question) -> None:
        at = self._sim.steps % _LONG
        if at == 0:
            self._recent = []
        elif at <= _WINDOW and len(self._recent) <= _FEW:
            if question.facts not in self._recent:
                self._recent.append(question.facts)
            if at == _WINDOW and len(self._recent) <= _FEW:
                raise StopEpisode
