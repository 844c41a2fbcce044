"""Sentences for the prompt, made by code from the found rule and from the costliest mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from playproof.core.wire import as_text
from playproof.experiments.improve.examples import Example
from playproof.players.found.rules import Rule, in_words

Hint = tuple[str, ...]  # sentences that go together
Fact = tuple[str, str]  # a key and its value

_MOST_HINTS, _MOST_VALUES = 4, 8
_LONGEST_VALUE, _LONGEST_SENTENCE = 40, 300
_HOLDS, _LEAST_SEEN = 0.85, 2  # a pattern must hold in this share of the decisions that it speaks of


def from_rule(rule: Rule, role: str) -> list[Hint]:
    """The `rule`'s lines for a question's `role` in words: all of them, and then the first few alone."""
    lines = [line for line in in_words(Rule(rule.of(role)))[:-1] if len(line) <= _LONGEST_SENTENCE]
    return list(dict.fromkeys([tuple(lines), *((line,) for line in lines[:_MOST_HINTS])])) if lines else []


def from_mistakes(examples: Sequence[Example]) -> list[Hint]:
    """Patterns that tell the good options in `examples`, by the cost of the mistakes that they cover."""
    known = [example for example in examples if example.good]
    found = sorted([*_by_situation(known), *_by_option(known)], key=lambda pair: -pair[0])
    return [hint for cost, wordings in found[:_MOST_HINTS] if cost > 0 for hint in wordings]


def _by_situation(examples: Sequence[Example]) -> Iterator[tuple[float, list[Hint]]]:
    """For each fact, the option that is good at each of its values."""
    having: defaultdict[str, defaultdict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for example in examples:
        for key, value in _facts(example.question.facts):
            having[key][value].append(example)
    for key, by_value in having.items():
        answers = {value: option for value, met in by_value.items() if (option := _usually_good(met))}
        costs = {value: sum(each.cost for each in by_value[value] if each.wrong) for value in answers}
        if sum(value in each.good for value, met in by_value.items() for each in met) >= _HOLDS * len(
            examples
        ):
            cost = sum(each.cost for each in examples if each.wrong)
            yield cost, [(f"Choose the option that {key} names.",)]
        if len(by_value) > 1 and answers:
            values = sorted(answers, key=lambda value: -costs[value])[:_MOST_VALUES]
            table = tuple(f"When {key} is {value}, choose {answers[value]}." for value in values)
            yield sum(costs[value] for value in values), [table]


def _usually_good(examples: Sequence[Example]) -> str | None:
    ((option, times),) = Counter(name for each in examples for name in sorted(each.good)).most_common(1)
    return option if times >= max(_LEAST_SEEN, _HOLDS * len(examples)) and _is_plain(option) else None


def _by_option(examples: Sequence[Example]) -> Iterator[tuple[float, list[Hint]]]:
    """The facts of an option that mark it as good, or as bad."""
    marked: defaultdict[Fact, list[tuple[Example, set[str]]]] = defaultdict(list)
    for example in examples:
        owners: defaultdict[Fact, set[str]] = defaultdict(set)
        for name, about in example.question.options.items():
            for fact in _facts(about if isinstance(about, dict) else {"description": about}):
                owners[fact].add(name)
        for fact, names in owners.items():
            if len(names) < len(example.question.options):
                marked[fact].append((example, names))
    for (key, value), met in marked.items():
        enough = max(_LEAST_SEEN, _HOLDS * len(met))
        if sum(len(names & each.good) / len(names) for each, names in met) >= enough:
            cost = sum(each.cost for each, names in met if each.wrong and each.choice not in names)
            yield cost, [(f"Prefer an option whose {key} is {value}.",), (f"Take {value}.",)]
        elif sum(names.isdisjoint(each.good) for each, names in met) >= enough:
            cost = sum(each.cost for each, names in met if each.wrong and each.choice in names)
            yield cost, [(f"Avoid an option whose {key} is {value}.",)]


def _facts(facts: dict[str, Any], within: str = "") -> Iterator[Fact]:
    """The short values among nested `facts`, each under its path."""
    for key, value in facts.items():
        if isinstance(value, dict):
            yield from _facts(value, f"{within}{key}.")
        elif isinstance(value, str | int) and _is_plain(text := as_text(value)) and _is_plain(key):
            yield f"{within}{key}", text


def _is_plain(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_VALUE and text.isprintable()
