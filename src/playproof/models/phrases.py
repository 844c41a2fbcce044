"""Phrase matching: score each option by how closely its words match the question's. It knows no game."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from math import exp, sqrt
from typing import Any

from playproof.core.question import Question

# For each of the first phrases, its highest similarity with any of the second.
BestMatches = Callable[[tuple[str, ...], tuple[str, ...]], tuple[float, ...]]

_TEMPERATURE = 0.2
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an the is are was be to of in on at for from and or but when that this it its with as by "
        "he him his you your whose whether",
    )
)
_LETTER = re.compile(r"[^\W\d]")
_LABELLED = re.compile(r"(\w+ ?){1,4}: .+")


def match(question: Question, best_matches: BestMatches) -> dict[str, float]:
    """The probability of each option.

    Options that carry facts are matched against the instructions. Otherwise the facts are matched
    against each option's name and description.
    """
    carried = {name: _facts_in(about) for name, about in question.options.items()}
    if any(carried.values()):
        wanted = _clauses(question.instructions)
        scores = {
            name: sum(best_matches(facts, wanted)) if facts and wanted else 0
            for name, facts in carried.items()
        }
    else:
        facts = tuple(_worded(question.facts))
        scores = {}
        for name, about in question.options.items():
            terms = _terms(" ".join([name, *(str(value) for _, value in _leaves(about))]))
            scores[name] = (
                sum(max(0, best) ** 2 for best in best_matches(facts, terms)) if facts and terms else 0
            )
    top = max(scores.values())
    weights = {name: exp((score - top) / _TEMPERATURE) for name, score in scores.items()}
    total = sum(sorted(weights.values()))  # sorted, so that the options' order cannot move the last bit
    return {name: weight / total for name, weight in weights.items()}


@lru_cache(maxsize=4096)
def shared_words(phrases: tuple[str, ...], others: tuple[str, ...]) -> tuple[float, ...]:
    """Similarity with no model: the cosine of two sets of words."""
    sets = [set(_words(other)) for other in others]
    return tuple(
        max(len(words & other) / sqrt(len(words) * len(other) or 1) for other in sets)
        for words in (set(_words(phrase)) for phrase in phrases)
    )


def _facts_in(about: Any) -> tuple[str, ...]:
    if isinstance(about, dict):
        return tuple(_plain(f"{key}: {value}") for key, value in _leaves(about))
    clauses = _clauses(about) if isinstance(about, str) else ()
    # Text counts as facts only when it is a list of them, so that a stray colon changes nothing.
    return clauses if len(clauses) > 1 and sum(map(bool, map(_LABELLED.fullmatch, clauses))) > 1 else ()


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _leaves(inner, inner_key)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _leaves(inner, key)
    elif value is not None:
        yield key, value


def _worded(value: Any) -> Iterator[str]:
    """The values that have a letter in them."""
    if isinstance(value, dict | list | tuple):
        inner = value.values() if isinstance(value, dict) else value
        if set(map(type, inner)) != {int}:  # a grid has many rows of numbers alone
            for each in inner:
                yield from _worded(each)
    elif value is not None and _LETTER.search(text := _plain(value)):
        yield text


def _plain(value: Any) -> str:
    return str(value).lower().replace("_", " ")


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", _plain(text)) if word not in _STOP_WORDS]


@lru_cache(maxsize=4096)
def _clauses(text: str) -> tuple[str, ...]:
    return tuple(clause for piece in re.split(r"[;\n]|\.(?!\d)", _plain(text)) if (clause := piece.strip()))


@lru_cache(maxsize=4096)
def _terms(text: str) -> tuple[str, ...]:
    words = _words(text)
    return tuple(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))
