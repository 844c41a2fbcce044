"""Playing one episode under watch, for the faults that show within it."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from hashlib import blake2b
from typing import Any

import msgspec
from msgspec import Struct

from playproof.adapters.asking import MOST_DECISIONS
from playproof.core.episode import ConfiguredGame, at_once
from playproof.core.game import Outcome, Turn
from playproof.core.question import Answer
from playproof.execution.roles import StopEpisode, code_players

_HELD_BYTES = 2 << 20  # of the latest questions, which are kept to see whether they change
STUBBORN = "always:"  # which takes the first option


class Finding(Exception):
    """A fault, and how to fix it."""


class Trace(Struct, frozen=True):
    """What a check compares between two plays of an episode."""

    digest: str  # of its questions, choices and score
    turns: int
    size: int  # of its questions, in bytes
    keys: frozenset[str]  # of groups, that showed in the facts or in the options' facts
    drew: bool  # whether anyone drew from the episode's own streams
    blank: bool  # whether the player was asked for text, and could write none


def trace(
    configured: ConfiguredGame,
    player: str,
    level: str,
    seed: int,
    turns: int,
    between: Callable[[int], object] = int,
    dice: int | None = None,
    solving: bool = True,
) -> Trace:
    """Play at most so many `turns`, and raise a Finding for a fault within them.

    Args:
        configured: The game.
        player: The name of the code player.
        level: The level to play.
        seed: The seed to play.
        turns: The most turns.
        between: Called after each turn, with its number.
        dice: A seed for the players alone, so that only the game's luck comes from `seed`.
        solving: Whether the solver is asked for the right options at each turn.
    """
    setup, digest, keys = configured.setup(level, seed), blake2b(digest_size=12), set[str]()
    grouped = {key for group in configured.game.groups.values() for key in group.keys}
    asked: deque[tuple[Turn, bytes]] = deque()
    count = held = size = 0
    blank = False

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        nonlocal count, held, size, blank
        if number >= MOST_DECISIONS:
            raise Finding(f"an episode has not ended after {MOST_DECISIONS:,} decisions: give it a limit")
        if number >= turns:
            raise StopEpisode
        asked.append((turn, msgspec.json.encode(turn.questions)))
        digest.update(asked[-1][1] + msgspec.json.encode([answer.choice for answer in answers.values()]))
        count, held, size = count + 1, held + len(asked[-1][1]), size + len(asked[-1][1])
        while held > _HELD_BYTES and len(asked) > 2:
            held -= len(asked[0][1])
            _require_unchanged(*asked.popleft())
        for question in turn.questions:
            answer = answers.get(question.role)
            blank = blank or bool(answer and answer.abstains)
            if answer and question.options and answer.choice not in question.options:
                raise Finding(
                    f"{player} chose {answer.choice!r}, which was not offered: choose from the options"
                )
            if solving and not set(configured.right(turn, question)) <= set(question.options):
                raise Finding("the solver names an option that was not offered: keep to the options")
            described = [about for about in question.options.values() if isinstance(about, dict)]
            keys.update(*(grouped.intersection(each) for each in (question.facts, *described)))
            if (
                setup.dropped_keys
                and question.options
                and not turn.opponent
                and (shown := setup.dropped_keys.intersection(_keys([question.facts, *described])))
            ):
                raise Finding(
                    f"{min(shown)} still shows: keep it at the top of the facts, or of an option's, "
                    "and build a full Game's questions with setup.question()"
                )
        between(number)

    players = code_players(
        configured.game, setup if dice is None else configured.setup(level, dice), player, {}
    )
    try:
        outcome = at_once(configured.play(setup, players, watch)).outcome
        _require_in_range(configured, outcome)
    except StopEpisode:
        outcome = None
    for turn, text in asked:
        _require_unchanged(turn, text)
    digest.update(repr(outcome and outcome.score).encode())
    return Trace(digest.hexdigest(), count, size, frozenset(keys), setup.left_to_chance(), blank)


def _require_unchanged(turn: Turn, text: bytes) -> None:
    if msgspec.json.encode(turn.questions) != text:
        raise Finding("facts changed after they were asked: build new ones for each question")


def _require_in_range(configured: ConfiguredGame, outcome: Outcome | None) -> None:
    low, high = configured.conditions.scores or (float("-inf"), float("inf"))
    if outcome is None or not low <= outcome.score <= high:
        raise Finding(f"an episode must return an Outcome with a score from {low:g} to {high:g}")


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _keys(inner) if isinstance(inner, dict | list | tuple) else ()
