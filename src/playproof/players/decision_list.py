"""The form that `rule:auto` has in stores of format 2, whose runs still show and resume."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any, Literal

from msgspec import Struct

from playproof.core.question import Question

Path = tuple[str, ...]


class Test(Struct, frozen=True, omit_defaults=True):
    """A condition on the facts, or on an option's own. A list passes when any of its items does."""

    path: Path
    verb: Literal["is given", "is", "is at least", "starts with", "contains", "is at least as high as"]
    value: str | int | float | bool | tuple[str, ...] | None = None
    negated: bool = False

    def holds(self, facts: Any) -> bool:
        return any(self._passes(value, facts) for value in values_at(facts, self.path)) != self.negated

    def _passes(self, value: Any, facts: Any) -> bool:
        if self.verb in ("is given", "is"):
            return self.verb == "is given" or value == self.value
        if isinstance(self.value, str):
            words = f" {' '.join(words_of(value))} " if isinstance(value, str) else ""
            phrase = f" {self.value} "
            return words.startswith(phrase) if self.verb == "starts with" else phrase in words
        limits = values_at(facts, self.value) if isinstance(self.value, tuple) else [self.value]
        return is_number(value) and any(is_number(limit) and value >= limit for limit in limits)

    def __str__(self) -> str:
        verb = _NEGATED[self.verb] if self.negated else self.verb
        if self.value is None:
            return f"{_name(self.path)} {verb}"
        if isinstance(self.value, tuple):
            return f"{_name(self.path)} {verb} {_name(self.value)}"
        shown = f'"{self.value}"' if isinstance(self.value, str) else str(self.value).lower()
        return f"{_name(self.path)} {verb} {shown}"


_NEGATED = {
    "is given": "is not given",
    "is": "is not",
    "is at least": "is below",
    "starts with": "does not start with",
    "contains": "does not contain",
    "is at least as high as": "is lower than",
}


class Line(Struct, frozen=True, omit_defaults=True):
    """One line of a rule. When `when` holds, one of the other fields says which options it prefers."""

    when: Test | None = None
    option: str | None = None
    whose: Test | None = None
    lowest: Path | None = None
    highest: Path | None = None
    named_by: Path | None = None

    def prefers(self, question: Question) -> Sequence[str]:
        options = question.options
        if self.when and not self.when.holds(question.facts):
            return ()
        if self.whose:
            return [name for name, about in options.items() if self.whose.holds(about)]
        if path := self.lowest or self.highest:
            figures = {n: v for n, about in options.items() for v in values_at(about, path) if is_number(v)}
            best = (min if self.lowest else max)(figures.values(), default=None)
            return [name for name, figure in figures.items() if figure == best]
        named = values_at(question.facts, self.named_by) if self.named_by else [self.option]
        return [name for name in options if name in named]

    def __str__(self) -> str:
        if self.whose:
            what = f"prefer an option whose {self.whose}"
        elif path := self.lowest or self.highest:
            what = f"prefer the option with the {'lowest' if self.lowest else 'highest'} {_name(path)}"
        else:
            what = f"choose what {_name(self.named_by)} names" if self.named_by else f"choose {self.option}"
        return f"If {self.when}, {what}." if self.when else f"{what[0].upper()}{what[1:]}."


def as_rule(lines: Sequence[Line]) -> Callable[[Question, Random], str]:
    """The rule that applies `lines` in order, and picks at random among the options that are left."""

    def rule(question: Question, rng: Random) -> str:
        left = question.actions
        for line in lines:
            if len(left) > 1:
                preferred = line.prefers(question)
                left = [name for name in left if name in preferred] or left
        return left[0] if len(left) == 1 else rng.choice(left)

    return rule


def in_words(lines: Sequence[Line]) -> list[str]:
    return [*map(str, lines)] or ["Choose at random."]


def values_at(value: Any, path: Path) -> list[Any]:
    """All values at `path` inside nested facts, looking into every item of a list."""
    if isinstance(value, list | tuple):
        return [found for item in value for found in values_at(item, path)]
    if not path:
        return [] if value is None else [value]
    return values_at(value.get(path[0]), path[1:]) if isinstance(value, dict) else []


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every plain value inside nested facts, with its path. Grids are left out."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(key, str):
                yield from leaves(inner, (*path, key))
    elif isinstance(value, list | tuple):
        for inner in value:
            if not isinstance(inner, list | tuple):
                yield from leaves(inner, path)
    elif path and value is not None:
        yield path, value


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """The words and marks of a text, with N for any number."""
    return tuple(re.findall(r"\w+|[^\w\s,;.:]", re.sub(r"\d+", "N", text)))


def _name(path: Path) -> str:
    return ".".join(path)
