"""Which of a game's settings only reword its questions. Others could give help, or make the game easier."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

from msgspec import inspect

from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput, GameFault
from playproof.core.game import Help, Turn
from playproof.core.question import Answer, Question
from playproof.execution.replay import played_again
from playproof.execution.roles import play_by_code
from playproof.experiments.improve.candidate import Candidate, Change
from playproof.experiments.improve.suspicion import words
from playproof.spec.command_line import setting
from playproof.storage.records import episode_row

_EPISODES = 8  # of random play, and of the game's best player
_LONGEST_NAME = 5  # words

Part = Literal["key", "fact", "option"]  # where in a question a value stands


def rewordings(candidate: Candidate) -> Iterator[Change]:
    """A change for each other value of a setting that the game declares as wording, or that proves to be.

    A program has none. Nor has a game with seats, since other words could weaken the opponent.
    """
    before, spec = candidate.configured, candidate.spec
    declared = before.conditions.help.wording
    for name, value in () if spec.program or spec.seats else _other_values(before):
        if name not in declared and not spec.origin:
            continue
        change = Change("wording", f"Set {setting(name, value)}", settings=((name, value),))
        try:
            after = candidate.changed(change).configured
            if _no_more_help(before, after) and _plays_alike(candidate, after, name in declared):
                yield change
        except (BadInput, GameFault):
            continue


def _other_values(configured: ConfiguredGame) -> Iterator[tuple[str, Any]]:
    info = inspect.type_info(configured.game.settings)
    assert isinstance(info, inspect.StructType)
    for field in info.fields:
        kind = field.type.type if isinstance(field.type, inspect.Metadata) else field.type
        values = (False, True) if isinstance(kind, inspect.BoolType) else getattr(kind, "values", ())
        for value in values:
            if field.name not in configured.conditions.unused and value != getattr(
                configured.settings, field.name
            ):
                yield field.name, value


def _no_more_help(before: ConfiguredGame, after: ConfiguredGame) -> bool:
    order, old, new = get_args(Help), before.conditions, after.conditions
    return order.index(after.help()) <= order.index(before.help()) and (
        (old.levels, old.scores, old.inputs, old.idle_roles)
        == (new.levels, new.scores, new.inputs, new.idle_roles)
    )


def _plays_alike(candidate: Candidate, after: ConfiguredGame, declared: bool) -> bool:
    """Whether the same choices meet the same options and end with the same score, in other words."""
    spec, before = candidate.spec, candidate.configured
    old: list[Question] = []
    new: list[Question] = []

    def noting(questions: list[Question]) -> Any:
        def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
            questions.extend(turn.questions)

        return watch

    for number in range(_EPISODES):
        for player in dict.fromkeys(["random", before.game.best_player]):
            played = play_by_code(before, player, *spec.place(number), noting(old))
            again = played_again(after, spec, episode_row(number, played, None), noting(new))
            if not (played.outcome and again.outcome and played.outcome.score == again.outcome.score):
                return False
    if [(q.role, list(q.options)) for q in old] != [(q.role, list(q.options)) for q in new] or old == new:
        return False
    return declared or _only_renames(old, new)


def _only_renames(old: Sequence[Question], new: Sequence[Question]) -> bool:
    """Whether each value of a question has just one new name, which tells no more than the old one."""
    pairs: defaultdict[tuple[str, int, Part], Counter[tuple[Any, Any]]] = defaultdict(Counter)
    for before, after in zip(old, new, strict=True):
        ours, theirs = list(_values(before)), list(_values(after))
        if len(ours) != len(theirs) or before.pictures != after.pictures:
            return False
        for place, ((part, one), (_, other)) in enumerate(zip(ours, theirs, strict=True)):
            if one != other and not _options_in(other, part, after) <= _options_in(one, part, before):
                return False
            pairs[before.role, place, part][one, other] += 1
    return all(_are_new_names(seen, part) for (_, _, part), seen in pairs.items())


def _are_new_names(seen: Counter[tuple[Any, Any]], part: Part) -> bool:
    """Whether the old and new values that were `seen` at one place differ only in name."""
    if not (changed := [(words(one), words(other)) for one, other in seen if one != other]):
        return True
    one_to_one = len({one for one, _ in seen}) == len({other for _, other in seen}) == len(seen)
    recurs = 2 * len(seen) <= seen.total()  # or being one to one would show nothing
    varies = part == "key" or len(seen) > 1  # a text that never varies could be changed to any advice
    is_short = all(len(other) <= max(_LONGEST_NAME, len(one)) for one, other in changed)
    added = {frozenset(other - one) for one, other in changed if one and one < other}
    return one_to_one and recurs and varies and is_short and len(added) <= 1  # such as a unit


def _values(question: Question) -> Iterator[tuple[Part, Any]]:
    """All that a `question` says: its instructions, and each key and value of its facts and descriptions."""
    waiting: list[tuple[Part, Any]] = [
        ("fact", [question.instructions, question.facts]),
        ("option", list(question.options.values())),
    ]
    for part, value in waiting:
        if isinstance(value, dict):
            waiting += [("key", key) for key in value]
            waiting += [(part, each) for each in value.values()]
        elif isinstance(value, list | tuple):
            waiting += [(part, each) for each in value]
        else:
            yield part, value


def _options_in(value: Any, part: Part, question: Question) -> set[str]:
    """The options that a `value` mentions by name. A fact may also do so by a word of their description."""
    said = words(value)
    found = {name for name in question.options if words(name) and words(name) <= said}
    if part == "fact" and (about := {name: words(each) for name, each in question.options.items()}):
        telling = said - set.intersection(*about.values())
        found |= {name for name in about if about[name] & telling}
    return found
