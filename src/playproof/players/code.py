"""Players made of plain code. Only the solver and the tree search look past the question."""

from random import Random
from typing import Any

from msgspec.structs import replace

from playproof.core.episode import Player
from playproof.core.game import Game, Remembering, Rule, Setup, Solver, Turn
from playproof.core.program import NO_MODEL
from playproof.core.question import Answer, Question, top_answer
from playproof.core.seats import OPPONENT
from playproof.models.phrases import match, shared_words
from playproof.players.wrappers import Opponent

BY_POSITION = {"option:first": 0, "option:last": -1}
BLANK = "blank"  # it writes nothing, and gives even probabilities
MCTS = "mcts"  # a game's own tree search
_NO_TEXT = Answer("", abstains=True)


def reads_state(name: str) -> bool:
    """Whether the player called `name` sees the game's true state, which no model does."""
    return name.partition(":")[0] in ("perfect", MCTS)


def code_player(name: str, game: Game[Any] | None, rng: Random) -> Player:
    """The baseline called `name` for one episode. Rules and the solver need the `game` that has them."""
    if name == BLANK:
        return _Uniform(rng) if game and game.program else _Blank(rng)
    if name in ("random", NO_MODEL) and game and game.program:  # it may take the top probability
        return _ByRule(lambda question, rng: rng.choice(question.actions), rng)
    if name == "random":
        return _Uniform(rng)
    if name == "overlap":
        return _Overlap()
    if name in BY_POSITION:
        return _ByRule(lambda question, _: question.actions[BY_POSITION[name]], rng)
    if name.startswith("always:"):
        option = name.removeprefix("always:")
        return _ByRule(lambda q, _: option if option in q.options else next(iter(q.options)), rng)
    assert game
    if name in game.writers:
        return _ByRule(game.writers[name], rng, writes=True)
    if name == "perfect" and game.solver:
        return _Solver(game.solver())
    if reads_state(name) and game.tree_search:
        simulations = int(name.partition(":")[2] or game.tree_search.simulations)
        return _Solver(game.tree_search.make(simulations, rng))
    rule = game.rules[name]
    writes = name in game.baselines or not game.open_roles  # a searched rule only picks
    return _WithMemory(rule, rng, writes) if isinstance(rule, Remembering) else _ByRule(rule, rng, writes)


def code_for_role(role: str, name: str, game: Game[Any], setup: Setup[Any], dice: str = "player") -> Player:
    """The baseline called `name` in a `role` of the episode `setup`. `dice` names its random numbers."""
    if game.seats and role == OPPONENT:
        return Opponent(lambda seat: code_player(name, game, setup.rng(f"{OPPONENT}/{seat}")))
    return code_player(name, game, setup.rng(f"{dice}/{role}"))


def with_slips(rule: Remembering, share: float) -> Remembering:
    """The `rule`, but for this `share` of its moves, which are random."""

    def make() -> Rule:
        choose = rule.make()
        return lambda question, rng: (
            rng.choice(question.actions) if rng.random() < share else choose(question, rng)
        )

    return Remembering(make) if share else rule


class _Blank:
    """A player with no view. What it scores is what the game's own fallback is worth."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        return Answer(self._rng.choice(question.actions), abstains=True) if question.options else _NO_TEXT


class _ByRule:
    def __init__(self, rule: Rule, rng: Random, writes: bool = False) -> None:
        self._rule, self._rng, self._writes = rule, rng, writes

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        return Answer(self._rule(question, self._rng)) if question.options or self._writes else _NO_TEXT


class _WithMemory:
    remembers = True

    def __init__(self, remembering: Remembering, rng: Random, writes: bool) -> None:
        self._writes = writes
        self._make, self._rule, self._rng = remembering.make, remembering.make(), rng

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if turn.forget:
            self._rule = self._make()
        return Answer(self._rule(question, self._rng)) if question.options or self._writes else _NO_TEXT


class _Uniform:
    def __init__(self, rng: Random) -> None:
        self._rng = rng

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if not (actions := question.actions):
            return _NO_TEXT
        return Answer(self._rng.choice(actions), "player", dict.fromkeys(actions, 1 / len(actions)), 0.0)


class _Overlap:
    """Picks the option that shares the most words with the question."""

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if not question.options:
            return _NO_TEXT
        actions = {name: question.options[name] for name in question.actions}
        return top_answer(match(replace(question, options=actions), shared_words))


class _Solver:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        return Answer(self._solver(turn.state, question))
