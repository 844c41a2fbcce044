"""A rule as data, as words, as Python source, and as a player. The player is that source, compiled."""

import inspect
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from playproof.core.game import Remembering
from playproof.core.question import Question
from playproof.players.found import helpers
from playproof.players.found.expressions import OPTION, Expr, as_python, as_words, parts, size, work

MOST_LINES, MOST_TESTS = 8, 3  # for a role, and in a line
MOST_ENTRIES, MOST_KEYWORDS = 12, 30  # of a table in a readable rule
MOST_WEIGHTS, MOST_FITTED_ENTRIES = 6, 600
TRUE_OR_FALSE = ("eq", "ge", "gt", "lt", "in", "among", "says", "says_after", "within", "not")

_NEEDS = {  # by what printed source may use, the line that provides it
    r"json\.": "import json",
    r"\bre\.": "import re",
    "Callable": "from collections.abc import Callable",
    "lru_cache": "from functools import lru_cache",
    "blake2b": "from hashlib import blake2b",
    r"log\(": "from math import log",
    "Random": "from random import Random",
    "Any": "from typing import Any",
    "MISSING": f"\nMISSING = ({', '.join(kind.__name__ for kind in helpers.MISSING)})",
    "NUMBER": f'NUMBER = r"{helpers.NUMBER}"',
}


class Line(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """Where all the tests hold, it keeps the options with the highest score."""

    role: str
    score: Expr
    when: tuple[Expr, ...] = ()


class Rule(Struct, frozen=True, cache_hash=True):
    """The lines narrow the options in turn. Dice decide among the rest, or else the first is taken."""

    lines: tuple[Line, ...] = ()
    dice: bool = True

    def of(self, role: str) -> tuple[Line, ...]:
        return tuple(line for line in self.lines if line.role == role)

    def having(self, role: str, lines: Sequence[Line]) -> "Rule":
        """The rule with these lines for the role."""
        others = [line for line in self.lines if line.role != role]
        return replace(self, lines=tuple(sorted([*others, *lines], key=lambda line: line.role)))

    def parts(self) -> Iterator[Expr]:
        return (part for line in self.lines for expr in (line.score, *line.when) for part in parts(expr))

    @property
    def size(self) -> float:
        return sum(map(line_size, self.lines)) + self.dice / 2

    @property
    def fitted_size(self) -> str:
        """What makes it more than a few lines, in words. It is empty for a readable rule."""
        for part in self.parts():
            if part.op in ("lookup", "votes") and isinstance(entries := part.args[0], Expr):
                count = len(entries.args) // 2
                if count > (MOST_KEYWORDS if part.op == "votes" else MOST_ENTRIES):
                    return f"a table of {count} entries"
        weights = sum(_weights_in(part) for part in self.parts())
        return f"a linear score of {weights} weights" if weights > MOST_WEIGHTS else ""


def _weights_in(part: Expr) -> int:
    if part.op == "weigh" and isinstance(entries := part.args[0], Expr):
        return len(entries.args) // 2
    if part.op == "total":
        return sum(not isinstance(arg, Expr) or arg.op == "mul" for arg in part.args)
    return 0


@lru_cache(maxsize=4096)
def work_of(rule: Rule) -> tuple[float, float]:
    """The work of compiling the rule, and of one decision for each of its options."""
    lines = [
        0.02 + work(line.score) / (2 if line.when else 1) + sum(map(work, line.when)) for line in rule.lines
    ]
    return 6 + rule.size, sum(each / (1 + at / 3) for at, each in enumerate(lines))


@lru_cache(maxsize=20_000)
def line_size(line: Line) -> float:
    return 1 + size(line.score) + sum(map(size, line.when))


def in_words(rule: Rule) -> list[str]:
    """One sentence for each line, and one for ties."""
    several = len({line.role for line in rule.lines}) > 1
    said = [f"For {line.role!r}: {_sentence(line)}" if several else _sentence(line) for line in rule.lines]
    pick = "at random" if rule.dice else "the first"
    return [*said, f"Of the options left, choose {pick}." if said else f"Choose {pick}."]


def _sentence(line: Line) -> str:
    score, lowest = line.score, line.score.op == "neg"
    inner = score.args[0] if lowest else score
    if score.op == "eq" and score.args[0] == OPTION:
        what = f"choose {as_words(score.args[1])}"
    elif score.op == "if_option" and score.args[2] == 0:
        what = (
            f"choose {as_words(score.args[0])} if {as_words(score.args[1])} is above 0, and avoid it if below"
        )
    elif isinstance(inner, Expr) and inner.op in TRUE_OR_FALSE:
        what = f"{'avoid' if lowest else 'prefer'} an option where {as_words(inner)}"
    else:
        figure = as_words(inner).removeprefix("its ").removeprefix("the ")
        what = f"prefer the option with the {'lowest' if lowest else 'highest'} {figure}"
    if line.when:
        return f"If {' and '.join(map(as_words, line.when))}, {what}."
    return f"{what[0].upper()}{what[1:]}."


def as_source(rule: Rule) -> str:
    """A Python file that needs only the standard library, and plays as `python:FILE.py:rule`."""
    code, wanted = _definition(rule, comments=True), list(_calls(rule))
    functions = {name: inspect.getsource(each) for name, each in vars(helpers).items() if _is_helper(each)}
    used: list[str] = []
    for text in wanted:  # it grows, since one helper calls another
        for name in sorted(set(re.findall(r"(?<![.\w])(\w+)\(", text)) & set(functions) - set(used)):
            used.append(name)
            wanted.append(functions[name])
    shown = "\n\n".join(functions[name] for name in functions if name in used)
    calls = shown + (" json.dumps Random" if _has_dice(rule) else "")
    header = [line for pattern, line in _NEEDS.items() if re.search(pattern, calls)]
    return "\n\n".join(filter(None, ["\n".join([*header, ""]), code, shown]))


def _has_dice(rule: Rule) -> bool:
    return rule.dice or any(part.op in ("roll", "noise") for part in rule.parts())


def _is_helper(value: object) -> bool:
    return callable(value) and getattr(value, "__module__", "") == helpers.__name__


def _calls(rule: Rule) -> Iterator[str]:
    """The rule's calls, without the game's own text."""
    for line in rule.lines:
        yield "best() holds()" if line.when else "best()"
    for part in rule.parts():
        yield as_python(Expr(part.op, (0,) * len(part.args)), {})


def _definition(rule: Rule, comments: bool = False) -> str:
    """A function, or a class where the rule has dice or a memory. Each role has a memory of its own."""
    several, used = len({line.role for line in rule.lines}) > 1, {part.op for part in rule.parts()}
    body = ["facts, about, options = question.facts, question.options, question.actions"]
    tables: dict[str, str] = {}
    if "position" in used:
        body += ["position = {name: at for at, name in enumerate(about)}"]
    if dice := _has_dice(rule):
        body += [
            "if question.role not in self.dice:",
            "    self.dice[question.role] = Random(json.dumps([facts, about], default=str)[:1000])",
            "roll, tie = self.dice[question.role].random(), self.dice[question.role].random()",
        ]
    if remembers := used & {"last", "turn", "before"}:
        body += ["last, turn, before = self.memory.get(question.role, (None, 0, None))"]
    for line in rule.lines:
        tests = [f"question.role == {line.role!r}"] if several else []
        tests += [f"holds(lambda: {_bare(test, tables)})" for test in line.when]
        narrow = f"options = best(options, lambda o: {_bare(line.score, tables)})"
        body += [f"# {_sentence(line)[:200]}"] if comments else []
        body += [f"if {' and '.join(tests)}:", f"    {narrow}"] if tests else [narrow]
    body += [f'choice = options[{"int(tie * len(options))" if rule.dice else 0}] if options else ""']
    body += ["self.memory[question.role] = choice, turn + 1, facts"] if remembers else []
    body += ["return choice"]
    start, indent = "def rule(question):\n", " " * 4
    if dice or remembers:
        start = "class rule:\n    def __init__(self):\n        self.dice, self.memory = {}, {}\n\n"
        start, indent = start + "    def __call__(self, question):\n", " " * 8
    constants = "".join(f"\n\n{name} = {source}\n" for source, name in tables.items())
    return start + "".join(f"{indent}{line}\n" for line in body) + constants


def _bare(expr: Expr, tables: dict[str, str]) -> str:
    """An expression's source, without brackets round the whole."""
    source = as_python(expr, tables)
    return source[1:-1] if expr.op in ("eq", "ge", "gt", "lt", "in", "not", "neg", "add", "sub") else source


@lru_cache(maxsize=1024)
def compiled(rule: Rule) -> Callable[[], Callable[[Question], str]]:
    """What makes the rule's function for one episode."""
    defined = {**vars(helpers), "Random": Random, "json": json}
    exec(_definition(rule), defined)
    made: Callable[[], Callable[[Question], str]] = defined["rule"]
    if isinstance(defined["rule"], type):
        return made
    return lambda: defined["rule"]


def as_player(rule: Rule) -> Remembering:
    """The rule in the form that `Game.rules` holds."""

    def make() -> Callable[[Question, Random], str]:
        choose = compiled(rule)()
        return lambda question, rng: choose(question)

    return Remembering(make)
