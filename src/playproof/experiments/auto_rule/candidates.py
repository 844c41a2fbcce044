"""The lines that could be written about a sample of questions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any

from msgspec.structs import replace

from playproof.core.question import Question
from playproof.players.decision_list import Line, Path, Test, is_number, leaves, words_of

_MOST_TESTS, _THRESHOLDS, _COMPARED, _MOST_OPTIONS = 250, 12, 6, 16
_LONGEST_VALUE, _LONGEST_TEXT = 40, 300
_LEAST_SHARE = 0.005
_MOST_NUMBERS = 128  # facts, each of which gives dozens of lines


def tests_of_facts(questions: Sequence[Question]) -> list[Test]:
    return _tests([question.facts for question in questions])


def lines_on_options(questions: Sequence[Question]) -> Iterator[Line]:
    """Those that need no test of the facts."""
    described = [about for question in questions for about in question.options.values()]
    yield from (Line(option=name) for name in option_names(questions))
    for test in _tests(described):
        yield from (Line(whose=test), Line(whose=replace(test, negated=True)))
    for path in _numbers(described):
        yield from (Line(lowest=path), Line(highest=path))
    naming = (path for q in questions for path, value in leaves(q.facts) if value in q.options)
    yield from (Line(named_by=path) for path in dict.fromkeys(naming))


def option_names(questions: Sequence[Question]) -> list[str]:
    offered = Counter(name for question in questions for name in question.actions)
    return [name for name, _ in offered.most_common(_MOST_OPTIONS)]


def _tests(records: Sequence[Any]) -> list[Test]:
    """The plainest come first, so that they win ties."""
    seen = Counter(test for record in records for test in dict.fromkeys(_true_of(record)))
    often = [test for test, times in seen.items() if _LEAST_SHARE <= times / len(records) < 1]
    kept = set(sorted(often, key=lambda test: (test.verb == "contains", -seen[test]))[:_MOST_TESTS])
    numbers = _numbers(records)
    thresholds = (
        Test(path, "is at least", value)
        for path, values in numbers.items()
        for value in values[1 :: max(1, len(values) // _THRESHOLDS)]
    )
    pairs = combinations(list(numbers)[:_COMPARED], 2)
    comparisons = (Test(a, "is at least as high as", b) for a, b in pairs)
    plainest = ("is", "is given", "starts with", "contains")
    return [
        *sorted((t for t in often if t in kept), key=lambda t: plainest.index(t.verb)),
        *thresholds,
        *comparisons,
    ]


def _true_of(record: Any) -> Iterator[Test]:
    for path, value in leaves(record):
        yield Test(path, "is given")
        if isinstance(value, bool) or (isinstance(value, str) and len(value) <= _LONGEST_VALUE):
            yield Test(path, "is", value)
        if isinstance(value, str) and len(value) <= _LONGEST_TEXT and "\n" not in value:
            words = words_of(value)
            if len(words) > 2:
                yield from (Test(path, "starts with", " ".join(words[:count])) for count in (1, 2))
                yield from (
                    Test(path, "contains", text) for text in (*words, *map(" ".join, pairwise(words)))
                )


def _numbers(records: Iterable[Any]) -> dict[Path, list[float]]:
    found: dict[Path, set[float]] = {}
    for record in records:
        for path, value in leaves(record):
            if is_number(value):
                found.setdefault(path, set()).add(value)
    paths = list(found)
    if len(paths) > _MOST_NUMBERS:
        paths = [*paths[: _MOST_NUMBERS // 2], *paths[-_MOST_NUMBERS // 2 :]]
    return {path: sorted(found[path]) for path in paths}
