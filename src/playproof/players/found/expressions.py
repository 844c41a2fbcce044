"""Expressions over a question, as data that can be written as Python or as words."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct

from playproof.players.found import helpers


class Expr(Struct, frozen=True, array_like=True, cache_hash=True):
    """An operation on other expressions and on constants. The search tunes the floats, and no int."""

    op: str
    args: tuple["Expr | str | int | float | bool | None", ...] = ()


Arg = Expr | str | int | float | bool | None

# Each operation in Python and in words. Source comes only from here and from repr, so text stays text.
_FORMS = {
    "facts": ("facts", "the facts"),
    "option": ("o", "its name"),
    "about": ("about[o]", "its description"),
    "position": ("position[o]", "its position"),
    "offered": ("about", "the options"),
    "last": ("last", "the last choice"),
    "turn": ("turn", "the number of choices made"),
    "before": ("before", "the previous facts"),
    "roll": ("roll", "a random number from 0 to 1"),
    "noise": ("noise(roll, o)", "random noise"),
    "constant": ("{0}", "{0}"),
    "or_zero": ("or_zero(lambda: {0})", "{0}"),
    "step": ("{0}[o]", "its step in {0}"),
    "entry": ("{0}[o]", "its entry in {0}"),
    "card": ("card({0})", "the rank of {0}"),
    "cards": ("[card(each) for each in {0}]", "the ranks of {0}"),
    "letter": ("(ord({0}[0].lower()) - ord('a'))", "the letter of {0}"),
    "entries": ("[each for each in {0} if str(each[{1}]) == o]", "its entries in {0}"),
    "recency": ("[*{0}[::-1], {1}].index({1})", "number of entries in {0} after the last {1}"),
    "common": ("sum(each in {1} for each in {0})", "the number of {0} that are in {1}"),
    "phrases": ("phrases({0})", "the words of {0}"),
    "cells": (
        "[str([at, each]) for at, each in enumerate(c for row in {0} for c in row)]",
        "the cells of {0}",
    ),
    "weigh": ("sum({0}.get(({1}, each), 0) for each in {2})", "the weights of {1} with {2} in {0}"),
    "gt": ("({0} > {1})", "{0} is above {1}"),
    "among": ("(list({0}) in map(list, {1}))", "{0} is in {1}"),
    "least_gap": ("min(abs({0} - each) for each in {1})", "gap from {0} to the nearest of {1}"),
    "turn_between": ("turn_between({0}, {1}, {2})", "gap between {0} and {1} on a circle of {2}"),
    "straight": ("sum((a - b) ** 2 for a, b in zip({0}, {1})) ** 0.5", "straight distance from {0} to {1}"),
    "path": ("path_length({0}, {1}, {2}, {3})", "length of the way from {0} to {1} round {2}"),
    "beside": ("beside({0}, {1}, {2})", "count of {2} beside {1} in {0}"),
    "get": ("{0}[{1}]", "{0}[{1}]"),
    "lookup": ("{0}.get({1})", "{0} at {1}"),
    "int": ("int({0})", "{0}"),
    "text": ("str({0})", "{0}"),
    "lines": ("{0}.splitlines()", "{0}"),
    "number": ("numbers({0})[{1}]", "the {1} number in {0}"),
    "labelled": ("labelled_numbers({0})[{1}]", "the number at {1} in {0}"),
    "ruled": ("ruled_rows({0})", "{0}"),
    "record": ("record({0}, {1}, o)", "its entry in {0}"),
    "len": ("len({0})", "the length of {0}"),
    "sum": ("sum({0})", "the sum of {0}"),
    "min": ("min({0})", "the least of {0}"),
    "max": ("max({0})", "the greatest of {0}"),
    "values": ("list({0}.values())", "{0}"),
    "each": ("[each[{1}] for each in {0}]", "each {1} in {0}"),
    "count": ("{0}.count({1})", "the count of {1} in {0}"),
    "commonest": ("max({0}, key={0}.count)", "the commonest of {0}"),
    "index": ("{0}.index({1})", "the place of {1} in {0}"),
    "in": ("({0} in {1})", "{0} is in {1}"),
    "says": ("says({0}, {1})", "{0} says {1}"),
    "says_after": ("says_after({0}, {1}, {2})", "{0} says {2} after {1}"),
    "shared": ("len(set(words({0})) & set(words({1})))", "the number of words that {0} shares with {1}"),
    "votes": ("sum({0}.get(word) == o for word in words({1}))", "count of words in {1} that mean it, by {0}"),
    "rank": ("{0}.index(o)", "place in the order {0}"),
    "add": ("({0} + {1})", "({0} + {1})"),
    "sub": ("({0} - {1})", "({0} - {1})"),
    "mul": ("({0} * {1})", "{0} * {1}"),
    "div": ("({0} / {1})", "({0} / {1})"),
    "mod": ("({0} % {1})", "({0} mod {1})"),
    "neg": ("(-{0})", "-{0}"),
    "abs": ("abs({0})", "the size of {0}"),
    "gap": ("abs({0} - {1})", "gap between {0} and {1}"),
    "eq": ("({0} == {1})", "{0} is {1}"),
    "ge": ("({0} >= {1})", "{0} is at least {1}"),
    "lt": ("({0} < {1})", "{0} is below {1}"),
    "not": ("(not {0})", "it is false that {0}"),
    "if_option": ("({1} if o == {0} else {2})", "{1} for {0}, else {2}"),
    "distance": ("distance({0}, {1})", "distance from {0} to {1}"),
    "nearest": ("min(distance({0}, each) for each in {1})", "distance from {0} to the nearest of {1}"),
    "points": ("[[each[{1}], each[{2}]] for each in {0}]", "{0}"),
    "moved": ("moved({0}, {1}[o])", "{0} after its step in {1}"),
    "within": ("all({1} <= each <= {2} for each in {0})", "{0} is within {1} to {2}"),
    "cell": ("cell({0}, *{1})", "the cell of {0} at {1}"),
    "flipped": ("{0}[::-1]", "{0} reversed"),
    "places": ("places({0}, {1})", "the places of {1} in {0}"),
    "square": ("square({0})", "{0}"),
    "divmod": ("divmod({0}, {1})", "cell {0}"),
    "landing": ("[p for p in places({0}, {1}) if p[1] == {2}][{3}]", "the free cell of column {2}"),
    "in_a_row": ("in_a_row({0}, {1}, {2})", "line of {2} that {1} makes in {0}"),
}
_BY_OPTION = {"option", "about", "position", "record", "entries", "entry", "votes", "rank", "if_option"}
_BY_OPTION |= {"moved", "step", "noise"}
# These only name a part of the question, so they add nothing to an expression's size.
_NAMING = {"get", "int", "text", "lines", "number", "card", "values", "square", "divmod", "list", "points"}
_NAMING |= {"flipped", "neg", "not", "or_zero", "step", "entry", "letter", "labelled", "ruled"}
# The work of one evaluation, for the operations that take much more than a lookup.
_SLOW = dict.fromkeys(["votes", "shared", "says_after", "record", "entries", "nearest", "beside"], 0.2)
_SLOW |= dict.fromkeys(["places", "in_a_row", "landing", "weigh", "cells", "commonest"], 0.3)
_SLOW |= dict.fromkeys(
    ["square", "noise", "straight", "within", "among", "least_gap", "points", "each", "common"], 0.08
)
_SLOW |= {"path": 1.2, "says": 0.03, "number": 0.015, "cell": 0.04, "moved": 0.03, "distance": 0.03}
_ORDINALS = {-1: "last", 0: "first", 1: "second", 2: "third"}

FACTS, OPTION, ABOUT, POSITION = Expr("facts"), Expr("option"), Expr("about"), Expr("position")
OFFERED = Expr("offered")
LAST, TURN, BEFORE, ROLL = Expr("last"), Expr("turn"), Expr("before"), Expr("roll")


def make(op: str, *args: Arg) -> Expr:
    return Expr(op, args)


def table(entries: Iterable[tuple[Arg, Arg]]) -> Expr:
    """A dict, from its keys and values."""
    return Expr("table", tuple(part for entry in entries for part in entry))


def choosing(option: Arg) -> Expr:
    """The score that prefers one option."""
    return make("eq", OPTION, option)


def nearest_to(own: Expr, target: Arg) -> Expr:
    """The score that prefers the option whose figure is nearest to the target."""
    return make("neg", make("gap", own, target))


def as_python(arg: Arg, tables: dict[str, str]) -> str:
    """The source of an expression. A table goes by a name, which is added to `tables` under its source."""
    source = _written(arg, lambda each: as_python(each, tables), 0)
    if isinstance(arg, Expr) and arg.op == "table":
        return tables.setdefault(source, f"TABLE_{len(tables) + 1}")
    return source


def as_words(arg: Arg) -> str:
    if isinstance(arg, Expr) and arg.op == "get" and isinstance(key := arg.args[1], str):
        name = key if key.replace(" ", "").replace("_", "").isalnum() else repr(key)
        if arg.args[0] in (FACTS, ABOUT):
            return name if arg.args[0] == FACTS else f"its {name}"
        return f"{as_words(arg.args[0])}.{name}"
    if isinstance(arg, Expr) and arg.op == "number" and isinstance(at := arg.args[1], int):
        if arg.args == (OPTION, 0):
            return "its number"
        return _FORMS["number"][1].format(as_words(arg.args[0]), _ORDINALS.get(at, f"{at + 1}th"))
    return f"{arg:.10g}" if isinstance(arg, float) else _written(arg, as_words, 1)


def _written(arg: Arg, write: Callable[[Arg], str], form: int) -> str:
    if not isinstance(arg, Expr):
        return repr(arg)
    args = [write(each) for each in arg.args]
    if arg.op == "table":
        return "{" + ", ".join(map("{}: {}".format, args[::2], args[1::2])) + "}"
    if arg.op == "tuple":
        return f"({', '.join(args)},)" if len(args) == 1 else f"({', '.join(args)})"
    if arg.op == "list":
        return f"[{', '.join(args)}]"
    if arg.op == "total":
        return "(" + args[0] + "".join(f" - {a[1:]}" if a[0] == "-" else f" + {a}" for a in args[1:]) + ")"
    return _FORMS[arg.op][form].format(*args)


@lru_cache(maxsize=20_000)
def as_function(expr: Expr) -> Callable[..., Any]:
    """A function of the option, the facts, the options and the memory."""
    tables: dict[str, str] = {}
    source = f"lambda o, facts, about, position, last, turn, before, roll: {as_python(expr, tables)}"
    defined = {**vars(helpers), **{name: eval(text) for text, name in tables.items()}}
    function: Callable[..., Any] = eval(source, defined)
    return function


def parts(arg: Arg) -> Iterator[Expr]:
    """The expression and all those within it."""
    if isinstance(arg, Expr):
        yield arg
        for each in arg.args:
            yield from parts(each)


@lru_cache(maxsize=20_000)
def by_option(expr: Expr) -> bool:
    """Whether its value can differ between the options of a question."""
    return any(part.op in _BY_OPTION for part in parts(expr))


@lru_cache(maxsize=20_000)
def size(arg: Arg) -> float:
    """How much there is to read, where one fact counts 1."""
    if not isinstance(arg, Expr):
        return 0
    if arg.op == "table":
        return len(arg.args) / 4
    if arg.op == "eq" and arg.args[0] == OPTION and isinstance(arg.args[1], str):
        return 0.9  # where a name and a figure pick the same option, the name is the plainer
    inner = sum(map(size, arg.args))
    return max(inner, 1) if arg.op in _NAMING else inner + 1


@lru_cache(maxsize=20_000)
def work(arg: Arg) -> float:
    """The work of evaluating an expression once."""
    if not isinstance(arg, Expr) or arg.op == "table":
        return 0
    return _SLOW.get(arg.op, 0.005) + sum(map(work, arg.args)) / (2 if arg.op == "if_option" else 1)


def swapped(expr: Expr, old: Expr, new: Expr) -> Expr:
    """The expression with `new` wherever it had `old`."""
    if expr == old:
        return new
    return Expr(expr.op, tuple(swapped(arg, old, new) if isinstance(arg, Expr) else arg for arg in expr.args))


def rounded(value: float, digits: int = 3) -> float:
    """The value to so many significant digits. One that is not finite has no literal, and becomes 0."""
    return float(f"{value:.{digits}g}") if abs(value) < 1e300 else 0.0
