"""Questions to write a rule for, each with what is known of its answer."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import ceil
from statistics import fmean, pstdev

from msgspec import Struct
from msgspec.structs import replace

from playproof.core.episode import ConfiguredGame
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.execution.roles import StopEpisode, play_by_code
from playproof.experiments.auto_rule.slimming import size_of, slim
from playproof.players.decision_list import AUTO, Line
from playproof.spec.run import RunSpec

_FIRST_SEED, _FIRST_SMALL_SEED = 2**59, 2**30  # a user's generator may take only 32 bits
_EXAMPLES, _EXAMPLES_AN_EPISODE = 3000, 400
_RANDOM_EXAMPLES, _RANDOM_EPISODES = 30_000, 2000  # that the telling ones are chosen from
_QUESTION_BYTES, _SAMPLE_BYTES = 16 << 10, 8 << 20  # of JSON, in a user's game


class Example(Struct, frozen=True):
    question: Question
    right: Sequence[str]
    weight: float = 1.0  # below 0 where `right` is what to avoid
    size: int = 0  # bytes of facts and options, as they were asked
    held: int = 0  # those that count against a sample's limit


def place(spec: RunSpec, number: int) -> tuple[str, int]:
    """Seeds that no run uses. The levels are spread out, so that a few episodes hold easy and hard ones."""
    levels = spec.levels
    spread = [*levels[::3], *levels[1::3], *levels[2::3]]
    return spread[number % len(levels)], (_FIRST_SMALL_SEED if spec.origin else _FIRST_SEED) + number // len(
        levels
    )


def of_solver(spec: RunSpec) -> list[Example]:
    return _met_by("perfect", spec)


def of_rule(spec: RunSpec, rule: Sequence[Line]) -> list[Example]:
    """They teach nothing, but better play meets questions that random play never does."""
    return [
        replace(each, right=(), weight=0) for each in _met_by(AUTO, replace(spec, found_rule=list(rule)))[::2]
    ]


def of_chance(spec: RunSpec, in_time: Callable[[], bool]) -> list[Example]:
    """With no solver, random play teaches: do as in its best episodes, and not as in its worst."""
    configured, episodes, met = spec.load_game(), list[tuple[list[Example], float | None]](), 0
    held = 0
    while len(episodes) < len(spec.levels) or (
        met < _RANDOM_EXAMPLES and len(episodes) < _RANDOM_EPISODES and held < _SAMPLE_BYTES and in_time()
    ):
        episodes.append(_episode(configured, spec, "random", len(episodes)))
        held += _held(episodes[-1][0])
        met += len(episodes[-1][0]) * (
            1 if episodes[-1][1] is not None else 20
        )  # with no score it tells little
    weighed = []
    for first in range(len(spec.levels)):
        on_level = episodes[first :: len(spec.levels)]
        scores = [score for _, score in on_level if score is not None] or [0]
        mean, spread = fmean(scores), pstdev(scores) or 1
        weighed += [(0 if score is None else (score - mean) / spread, made) for made, score in on_level]
    weighed.sort(key=lambda pair: -abs(pair[0]))
    return [replace(each, weight=weight) for weight, made in weighed for each in made][: 2 * _EXAMPLES]


def _met_by(player: str, spec: RunSpec) -> list[Example]:
    configured, examples = spec.load_game(), list[Example]()
    for number in range(max(len(spec.levels), configured.conditions.audit.episodes // 5)):
        if number < len(spec.levels) or (len(examples) < _EXAMPLES / 2 and _held(examples) < _SAMPLE_BYTES):
            examples += _episode(configured, spec, player, number)[0]
    return examples[:: ceil(len(examples) / _EXAMPLES) or 1]


def _held(examples: Sequence[Example]) -> int:
    return sum(each.held for each in examples)


def _example(question: Question, right: Sequence[str], spec: RunSpec) -> Example:
    size = size_of([question.facts, question.options])
    if not spec.origin:
        return Example(question, right, size=size)
    if size > _QUESTION_BYTES:
        room = _QUESTION_BYTES // len(question.options)
        options = {name: slim(about, room) for name, about in question.options.items()}
        question = replace(question, facts=slim(question.facts, _QUESTION_BYTES), options=options)
    held = size_of([question.facts, question.options]) if size > _QUESTION_BYTES else size
    return Example(question, right, size=size, held=held)


def _episode(
    configured: ConfiguredGame, spec: RunSpec, player: str, number: int
) -> tuple[list[Example], float | None]:
    """With its score, unless it is too long to be played out."""
    examples: list[Example] = []
    room = _SAMPLE_BYTES // len(spec.levels)  # since every level is played

    def watch(count: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        nonlocal room
        for question in turn.questions if room > 0 else ():
            if question.role in answers and question.role not in spec.others and len(question.options) > 1:
                right = configured.right(turn, question) if player == "perfect" else ()
                examples.append(_example(question, right or [answers[question.role].choice], spec))
                room -= examples[-1].held
        if count == _EXAMPLES_AN_EPISODE:
            raise StopEpisode

    with suppress(StopEpisode):
        outcome = play_by_code(configured, player, *place(spec, number), watch, spec.others).outcome
        return examples, outcome.score if outcome else None
    return examples, None
