"""The checks around a user's game, which keep results sound and point errors at the user's own line."""

import dataclasses
from asyncio import _get_running_loop, _set_running_loop
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from math import isfinite
from random import Random
from typing import Any, ParamSpec, TypeVar

from msgspec.structs import replace

from playproof.adapters.global_random import GlobalRandom, Seeded
from playproof.core.errors import BadInput, GameFault, Stalled
from playproof.core.game import Episode, Game, Outcome, Picture, Remembering, Rule, Setup, Solver
from playproof.core.game_reads import Reads
from playproof.core.option_names import offered_name
from playproof.core.question import Question
from playproof.core.user_code import located
from playproof.core.user_files import Script
from playproof.core.watchdog import watched

P = ParamSpec("P")
T = TypeVar("T")
_ERRORS = (Exception, SystemExit)
_NO_MORE: Any = object()
_ROUNDING = 1e-9  # of the range, by which a sum of floats may overshoot it


def guarded(game: Game[Any], reads: Reads, script: Script | None = None) -> Game[Any]:
    """A copy of `game` whose every call is checked and timed. What it reads is added to `reads`.

    `script` is the file that defines it.
    """
    ranges: dict[str, tuple[float, float] | None] = {}
    seeded: Seeded = set()

    def play(setup: Setup[Any]) -> Episode:
        if (key := repr(setup.settings)) not in ranges:
            ranges[key] = watched(reads, setup, game.conditions, setup.settings).scores
        try:
            episode = watched(reads, setup, game.play, setup)
            if game.isolated:
                outcome = yield from _timed(reads, setup, episode)
            else:
                outcome = yield from _stepped(reads, setup, episode, script, GlobalRandom(seeded))
            return _checked_outcome(outcome, ranges[key])
        except Stalled:
            raise
        except _ERRORS as error:
            raise GameFault(f"{_fault(error)} (level {setup.level}, seed {setup.seed})") from error

    def solver() -> Solver:
        assert game.solver
        solve = _guarded_call(reads, _guarded_call(reads, game.solver)())
        return lambda state, question: _require_offered("the solver", solve(state, question), question)

    def tree_search(simulations: int, rng: Random) -> Solver:
        assert game.tree_search
        return _guarded_call(reads, _guarded_call(reads, game.tree_search.make)(simulations, rng))

    def draw(state: Any) -> Iterator[Picture]:
        assert game.draw
        try:
            pictures = iter(watched(reads, None, game.draw, state))
            while (picture := watched(reads, None, next, pictures, _NO_MORE)) is not _NO_MORE:
                if picture.shape[2:] != (3,) or picture.dtype != "uint8":
                    raise GameFault("draw must give RGB arrays of uint8")
                yield picture
        except _ERRORS as error:
            raise _fault(error) from error

    return dataclasses.replace(
        game,
        play=play,
        conditions=_guarded_call(reads, game.conditions),
        rules={name: _rule(reads, name, rule) for name, rule in game.rules.items()},
        solver=solver if game.solver else None,
        tree_search=game.tree_search and replace(game.tree_search, make=tree_search),
        right=_guarded_call(reads, game.right),
        draw=draw if game.draw else None,
    )


def _timed(reads: Reads, setup: Setup[Any], episode: Episode) -> Episode:
    answers: Any = None
    with closing(episode):
        try:
            while True:
                answers = yield watched(reads, setup, episode.send, answers)
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome


def _stepped(
    reads: Reads, setup: Setup[Any], episode: Episode, script: Script | None, generators: GlobalRandom
) -> Episode:
    answers: Any = None
    try:
        while True:
            if script:  # two games may take turns, and each may import a neighbour at any time
                script.bring_to_front()
            if event_loop := _get_running_loop():  # the game may start one of its own
                _set_running_loop(None)
            generators.enter()
            try:
                turn = watched(reads, setup, episode.send, answers)
            except StopIteration as end:
                outcome: Outcome = end.value
                return outcome
            finally:
                generators.leave()
                if event_loop:
                    _set_running_loop(event_loop)
            answers = yield turn
    finally:
        watched(reads, setup, episode.close)


def _fault(error: BaseException) -> Exception:
    return error if isinstance(error, GameFault) else GameFault(located(error)[:500])


def _guarded_call(reads: Reads, function: Callable[P, T]) -> Callable[P, T]:
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return watched(reads, None, partial(function, **kwargs) if kwargs else function, *args)
        except BadInput:
            raise
        except _ERRORS as error:
            raise _fault(error) from error

    return call


def _rule(reads: Reads, name: str, rule: Rule | Remembering) -> Rule | Remembering:
    def checked(choose: Rule) -> Rule:
        call = _guarded_call(reads, choose)
        return lambda question, rng: _require_offered(name, call(question, rng), question)

    if isinstance(rule, Remembering):
        return Remembering(lambda: checked(_guarded_call(reads, rule.make)()))
    return checked(rule)


def _require_offered(who: str, choice: str, question: Question) -> str:
    if not question.options or (type(choice) is str and choice in question.options):
        return choice
    if (offered := offered_name(choice, question.options)) is None:
        options = ", ".join(question.options)
        raise GameFault(f"{who} chose {choice!r:.60}, which was not offered: choose from {options:.200}")
    return offered


def _checked_outcome(outcome: Outcome, stated: tuple[float, float] | None) -> Outcome:
    if not isinstance(outcome, Outcome):
        raise GameFault(f"an episode ended with {outcome!r:.60}: return an Outcome")
    for score in {score for scores in outcome.seats for score in scores}:
        _checked_score(score, stated)
    score = _checked_score(outcome.score, stated)
    return replace(outcome, score=score, won=bool(outcome.won), end=str(outcome.end))


def _checked_score(score: float, stated: tuple[float, float] | None) -> float:
    if type(score) is float and stated and stated[0] <= score <= stated[1]:  # as nearly all are
        return score
    if not hasattr(score, "__float__") or not isfinite(score):
        raise GameFault(f"an episode ended with {score!r:.60}: return its score, as a finite number")
    low, high = stated or (score, score)
    if not low - _ROUNDING * (high - low) <= score <= high + _ROUNDING * (high - low):
        raise GameFault(
            f"an episode scored {float(score)!r}, which is out of the range {low:g} to {high:g}: "
            "correct the score, or the game's `scores` (for a library's game, --set worst=N --set best=N)"
        )
    return float(min(max(score, low), high))
