"""The expressions that are worth trying on a game, read off a sample of one role's questions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice, permutations, product
from typing import Any

from playproof.experiments.rule_search.effects import effect_scores
from playproof.experiments.rule_search.grids import grid_scores, grids_in
from playproof.experiments.rule_search.shapes import Shapes
from playproof.experiments.rule_search.simulator import Example
from playproof.players.found.expressions import (
    ABOUT,
    BEFORE,
    FACTS,
    LAST,
    OPTION,
    POSITION,
    TURN,
    Expr,
    choosing,
    make,
    size,
    swapped,
    work,
)
from playproof.players.found.helpers import MISSING, numbers

_MOST_EXAMPLES, _MOST_NAMES, _OPTIONS_LOOKED_AT = 250, 26, 6
_PAIRED = 10  # the numbers that are combined with each other


class Terms:
    """The figures, labels, tests and scores that a role's questions offer."""

    def __init__(self, examples: Sequence[Example], at_random: Sequence[Example]) -> None:
        """`at_random` holds decisions from random play, which show what each option does."""
        self._at_random = at_random[:400]
        self.examples = examples = examples[:: len(examples) // _MOST_EXAMPLES + 1]
        offered = Counter(name for example in examples for name in example.question.actions)
        common = offered.most_common(_MOST_NAMES)
        self.names = [name for name, count in common if count >= max(2, len(examples) / 25)]
        self.cases = [
            (example, name)
            for at, example in enumerate(examples)
            for name in _some(example.question.actions, at)
        ]
        self.facts = Shapes([(FACTS, [example.question.facts for example in examples])])

    @property
    def cost(self) -> float:
        """About the work that it takes to find the terms."""
        scores = len(self.options.values) + len(self.scores) / 2
        return 300 + len(self.examples) * len(self.facts.values) / 3 + len(self.cases) * (scores + 20) / 10

    @property
    def example_cost(self) -> float:
        """About the work of evaluating all the terms at one decision."""
        options = len(self.cases) / len(self.examples)
        return 1 + len(self.conditions) / 40 + options * sum(0.03 + work(score) for score in self.scores)

    @cached_property
    def has_fixed_options(self) -> bool:
        first = self.examples[0].question.actions
        return all(example.question.actions == first for example in self.examples)

    @cached_property
    def grids(self) -> dict[Expr, list[Any]]:
        """Each board or map, with the marks on it."""
        return dict(islice(grids_in(self.facts), 3))

    @cached_property
    def amount(self) -> Expr | None:
        """The option's figure, where options differ by how much of one thing they do."""
        own = self.option_numbers
        if ABOUT in self.options.values:  # the number in a name may then be a mere label
            own = sorted(own[:3], key=lambda each: OPTION in each.args)
        return own[0] if own and len(set(self.options.given(own[0]))) > 2 else None

    @cached_property
    def options(self) -> Shapes:
        """The parts of an option: its name, its description, and the facts that it looks up."""
        roots = dict.fromkeys([ABOUT, OPTION, *islice(self._looked_up(), 120)])
        found = ((root, [example.value(root, name) for example, name in self.cases]) for root in roots)
        return Shapes(
            (root, values)
            for root, values in found
            if root == ABOUT or sum(value is not None for value in values) > len(values) / 4
        )

    def _looked_up(self) -> Iterator[Expr]:
        names = list(dict.fromkeys(name for _, name in self.cases))
        known = {name for example in self.examples[:40] for name in example.question.options}
        facts, index = self.facts, self.index
        for part in facts.dicts:
            keys = dict.fromkeys(key for value in facts.given(part)[:20] for key in value)
            if any(name in keys for name in names):
                yield make("get", part, OPTION)
            around = Counter(
                tuple(key.split(name, 1))
                for key in islice(keys, 100)
                for name in names[:12]
                if isinstance(key, str) and name and name in key and name != key
            )
            for (start, end), count in around.most_common(4):
                if count > 1:
                    yield make("get", part, make("add", make("add", start, OPTION), end))
            if index:  # the option "lane 2", and the key "2"
                yield from (
                    [make("get", part, make("text", index))] if "1" in keys and "1" not in names else []
                )
        for part in facts.lists[:20]:
            values = facts.values[part]
            if part.op in ("values", "each") and part.args[0] in facts.dicts:
                continue
            if all(
                not v or len(v) == len(m.question.options) for v, m in zip(values, self.examples, strict=True)
            ):
                yield make("get", part, POSITION)
            elif index:
                yield make("get", part, index)
            records = [
                each
                for value in facts.given(part)[:40]
                for each in value[:20]
                if isinstance(each, dict | list)
            ]
            first = records[0] if records and part.op == "get" else ()
            for key in list(first)[:8] if isinstance(first, dict) else range(min(len(first), 3)):
                if sum(_field(each, key) in known for each in records) > len(records) / 10:
                    repeats = any(
                        len({_field(each, key) for each in v}) < len(v) for v in facts.given(part)[:40]
                    )
                    yield make("entries" if repeats else "record", part, key)
        for part, label in product(
            [*facts.dicts[1:6], *facts.lists[:4]], facts.labels[:6]
        ):  # from here to it
            inner, key = (OPTION, make("text", label)) if part in facts.dicts else (index, label)
            if inner:
                yield make("get", make("get", part, key), inner)
                yield make("get", make("get", part, inner), key)

    @cached_property
    def index(self) -> Expr | None:
        """The number in an option's name, counted from 0."""
        found = [numbers(name) for _, name in self.cases]
        if sum(map(bool, found)) <= len(found) / 2:
            return None
        index = make("int", make("number", OPTION, 0))
        return make("sub", index, 1) if min(each[0] for each in found if each) == 1 else index

    @cached_property
    def numbers(self) -> list[Expr]:
        """The numbers in the facts, the plainest first."""
        return sorted(self.facts.numbers, key=size)[:60]

    @cached_property
    def option_numbers(self) -> list[Expr]:
        return sorted(self._telling(self.options.numbers), key=size)[:30]

    @cached_property
    def labels(self) -> list[Expr]:
        """What a table may be keyed by."""
        whole = [label for label in self.facts.labels if label in self.facts.numbers][:4]
        remainders = [make("mod", number, by) for number in [*whole, TURN] for by in range(2, 8)]
        return [*self.facts.labels[:30], LAST, TURN, *remainders]

    @cached_property
    def conditions(self) -> list[Expr]:
        """The numbers and flags that a line's tests may be about."""
        paired = self.numbers[:_PAIRED]
        found = [
            *dict.fromkeys([*self.numbers, *self.facts.plain_numbers[:200]]),
            *self.facts.flags[:400],
            TURN,
        ]
        found += (
            [] if self.has_fixed_options else [make("in", name, Expr("offered")) for name in self.names[:8]]
        )
        found += [make("eq", LAST, name) for name in self.names[:8]]
        found += [make("sub", a, b) for a, b in combinations(self.numbers[: _PAIRED + 4], 2)]
        found += [make("eq", a, b) for a, b in combinations(self.facts.texts[:6], 2)]
        found += [make("in", a, b) for a, b in product(self.facts.labels[:6], self.facts.lists[:4])]
        found += [make("abs", a) for a in paired if min(self.facts.given(a)) < 0]
        found += [make("sub", a, swapped(a, FACTS, BEFORE)) for a in paired]
        found += [
            make(op, a, b) for a, b in combinations(paired[:7], 2) for op in ("add", "mul", "div", "gap")
        ]
        found += [label for label in self.labels if label.op == "mod"]
        for part, label in product(self.facts.lists[:4], self.facts.labels[:4]):  # such as prices[day]
            found.append(make("get", part, label))
        for part, label in product(self.facts.dicts[1:5], self.facts.labels[:4]):
            found.append(make("get", part, make("text", label)))
        for name, number in product(self.names[:3], self.option_numbers[:4]):  # one named option's figures
            if any(value is not None for value in self.options.values.get(ABOUT, ())):
                found.append(
                    swapped(swapped(number, ABOUT, make("get", Expr("offered"), name)), OPTION, name)
                )
        return found

    @cached_property
    def scores(self) -> list[Expr]:
        """What an option may be preferred or avoided for, the plainest first."""
        facts, options = self.facts, self.options
        found = [*self.option_numbers, choosing(LAST)]
        found += [] if self.has_fixed_options else [POSITION]
        found += [
            choosing(label if label in facts.texts else make("text", label)) for label in facts.labels[:30]
        ]
        found += [flag for flag in options.flags if flag.args[:1] != (OPTION,) or flag.op != "eq"][:150]
        keys = [OPTION, *[label for label in options.labels if label != OPTION][:4]]
        lists = [part for part in facts.lists if max(map(len, facts.given(part))) <= 300]
        for part, key in product(lists[:10], keys):
            found += [make("in", key, part), make("count", part, key), make("recency", part, key)]
            found += [make("index", part, key)]
        found += [make("common", a, b) for a, b in product(lists[:4], options.lists[:3])]
        found += [make("eq", a, b) for a, b in product(keys[1:], facts.labels[:6])]
        found += [make("in", OPTION, part) for part in facts.dicts[1:8]]
        found += [make("in", a, b) for a, b in product(facts.labels[:6], options.lists[:3])]
        for text, own in product(facts.texts[:10], options.texts[:4]):
            found += [make("eq", own, text), make("says", text, own), make("shared", own, text)]
            found += [make("says", own, text)]
        for flag in facts.flags[:200]:
            if flag.op == "says" and " " not in str(flag.args[1]) and len(self.names) <= 8:
                found.append(make("says_after", *flag.args, OPTION))
        return [*self._telling(found), *self.lookahead_scores]

    @cached_property
    def lookahead_scores(self) -> list[Expr]:
        """The scores that judge where an option leads. They are long to write, but come to mind early."""
        found = grid_scores(self.examples, self._at_random, self.grids, self.facts, self.options, self.index)
        if self.names:
            found += effect_scores(self._at_random, self.facts, self.numbers[:_PAIRED])
        return self._telling(found)

    @cached_property
    def compound_scores(self) -> list[Expr]:
        own, given = self.option_numbers[:6], self.numbers[:8]
        found = [make(op, a, b) for a, b in combinations(own, 2) for op in ("sub", "add", "mul")]
        found += [make("div", a, b) for a, b in permutations(own, 2)]
        found += [make("div", make("add", a, 1.0), make("add", b, 2.0)) for a, b in permutations(own, 2)]
        found += [make("ge", a, b) for a, b in permutations(own[:4], 2)]
        for a, b in product(own, given):
            found += [make("gap", a, b), make("ge", a, b), make("gt", a, b)]
        for a, (b, c) in product([self.amount] if self.amount else [], combinations(given[:5], 2)):
            halfway = make("mul", 0.5, make("add", b, c))
            targets = [halfway, make("sub", c, b), *(make(op, b, c) for op in ("sub", "add", "mul", "div"))]
            found += [make("gap", a, target) for target in targets]
        for a, b, c in permutations(own[:4], 3):
            found += [make("sub", make("mul", a, b), c)] if own.index(a) < own.index(b) else []
        for (a, b), c in product(permutations(own[:3], 2), given[:3]):
            found += [make("div", make("add", a, c), b)]
        for a, b in product(own[:1], [number for number in given if number in self.facts.labels][:3]):
            found += [make("mod", make(op, b, a), by) for op in ("sub", "add") for by in range(2, 9)]
        for a, (b, c) in product(own[:3], combinations(given[:5], 2)):
            found += [make("ge", make("sub", x, y), a) for x, y in ((b, c), (c, b))]
        for (a, b), c in product(permutations(own[:4], 2), given[:3]):
            found += [make("ge", make("sub", a, b), c)]
        return found

    def _telling(self, scores: list[Expr]) -> list[Expr]:
        """Those that tell the options of some question apart."""

        def tells(score: Expr) -> bool:
            previous: tuple[Any, Any] = (None, None)
            for example, name in self.cases[: None if work(score) < 0.1 else 400]:
                value = example.value(score, name)
                if previous[0] is example and previous[1] != value:
                    return True
                previous = (example, value)
            return False

        return [score for score in dict.fromkeys(scores) if tells(score)]


def _some(names: list[str], start: int) -> list[str]:
    if len(names) <= _OPTIONS_LOOKED_AT:
        return names
    return [names[(start + at) % len(names)] for at in range(_OPTIONS_LOOKED_AT)]


def _field(record: Any, key: str | int) -> str | None:
    try:
        return str(record[key])
    except MISSING:
        return None
