"""The expressions that are worth trying on a game, read off a sample of one role's questions."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, islice, permutations, product
from typing import Any

from playproof.experiments.rule_search.effects import effect_scores
from playproof.experiments.rule_search.grids import grid_scores, grids_in
from playproof.experiments.rule_search.option_facts import option_facts
from playproof.experiments.rule_search.shapes import Shapes
from playproof.experiments.rule_search.simulator import Example
from playproof.players.found.expressions import (
    ABOUT,
    BEFORE,
    FACTS,
    LAST,
    OFFERED,
    OPTION,
    POSITION,
    TURN,
    Expr,
    choosing,
    make,
    parts,
    size,
    swapped,
    work,
)
from playproof.players.found.helpers import numbers

_MOST_EXAMPLES, _MOST_NAMES, _OPTIONS_LOOKED_AT = 250, 26, 6
_PAIRED = 10  # the numbers that are combined with each other


class Terms:
    """The figures, labels, tests and scores that a role's questions offer."""

    def __init__(self, examples: Sequence[Example], at_random: Sequence[Example]) -> None:
        """`at_random` holds decisions from random play, which show what each option does."""
        self._at_random = at_random[:400]
        self.examples = examples = examples[:: len(examples) // _MOST_EXAMPLES + 1]
        offered = Counter(name for example in examples for name in example.question.actions)
        least = max(2, len(examples) * (0.04 if len(offered) <= _MOST_NAMES else 0.3))
        self.names = [name for name, count in offered.most_common(_MOST_NAMES) if count >= least]
        self.cases = [
            (example, name)
            for at, example in enumerate(examples)
            for name in _some(example.question.actions, at)
        ]
        self.facts = Shapes([(FACTS, [example.question.facts for example in examples])])
        self._work = 1000 + len(examples) * len(self.facts.values) / 3

    @property
    def cost(self) -> float:
        """About the work that it takes to find the terms."""
        return len(self.scores) + len(self.cases) * len(self.options.values) / 6 + self._work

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
        looked_up = option_facts(self.examples, self.facts, self.names, self.index)
        if max(len(example.question.options) for example in self.examples) > 7:  # no option is a row
            looked_up = iter(self._off_grid(list(looked_up)))
        roots = dict.fromkeys([ABOUT, OPTION, *islice(looked_up, 120)])
        self._work += len(roots) * (8 + len(self.cases) / 10)
        found = ((root, [example.value(root, name) for example, name in self.cases]) for root in roots)
        return Shapes(
            (root, values)
            for root, values in found
            if root == ABOUT or sum(value is not None for value in values) > len(values) / 4
        )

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
        found = list(dict.fromkeys([*self.numbers, *self.facts.plain_numbers[:200]]))
        found += [*self.facts.flags[:400], TURN]
        if not self.has_fixed_options:
            found += [make("in", name, OFFERED) for name in self.names[:8]]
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
            if ABOUT in self.options.values:
                described = swapped(number, ABOUT, make("get", OFFERED, name))
                found.append(swapped(described, OPTION, make("constant", name)))
        return found

    @cached_property
    def scores(self) -> list[Expr]:
        """What an option may be preferred or avoided for, the plainest first."""
        facts, options = self.facts, self.options
        labels, texts = self._off_grid(facts.labels), self._off_grid(facts.texts)
        found = [*self.option_numbers, choosing(LAST)]
        found += [] if self.has_fixed_options else [POSITION]
        found += [choosing(label if label in facts.texts else make("text", label)) for label in labels[:30]]
        found += [flag for flag in options.flags if flag.args[:1] != (OPTION,) or flag.op != "eq"][:150]
        keys = [OPTION, *[label for label in options.labels if label != OPTION][:4]]
        lists = [part for part in self._off_grid(facts.lists) if max(map(len, facts.given(part))) <= 300]
        for part, key in product(lists[:10], keys):
            found += [make("in", key, part), make("count", part, key), make("recency", part, key)]
            found += [make("index", part, key)]
        found += [make("common", a, b) for a, b in product(lists[:4], options.lists[:3])]
        found += [make("eq", a, b) for a, b in product(keys[1:], labels[:6])]
        found += [make("in", OPTION, part) for part in facts.dicts[1:8]]
        found += [make("in", a, b) for a, b in product(labels[:6], options.lists[:3])]
        for text, own in product(texts[:10], options.texts[:4]):
            found += [make("eq", own, text), make("says", text, own), make("shared", own, text)]
            found += [make("says", own, text)]
        telling, found = self._telling(found), []
        naming = [
            text for text in texts[:10] if len(self.names) <= 8 and make("says", text, OPTION) in telling
        ]
        for flag in facts.flags[:200]:
            if flag.op == "says" and " " not in str(flag.args[1]) and flag.args[0] in naming:
                found.append(make("says_after", *flag.args, OPTION))
        return [*telling, *self._telling(found[:40]), *self.lookahead_scores]

    @cached_property
    def plainest_scores(self) -> list[Expr]:
        """The scores by size, where a word in a field of the option's description counts as one figure."""

        def length(score: Expr) -> float:
            is_field = score.op in ("eq", "in") and score in self.options.flags and ABOUT in parts(score)
            is_number_in_text = score.op in ("number", "labelled") and score.args[0] not in (OPTION, ABOUT)
            return size(score) - is_field + is_number_in_text / 2

        return sorted(self.scores, key=length)

    @cached_property
    def lookahead_scores(self) -> list[Expr]:
        """The scores that judge where an option leads. They are long to write, but come to mind early."""
        found = grid_scores(self.examples, self._at_random, self.grids, self.facts, self.options, self.index)
        if self.names:
            found += effect_scores(self._at_random, self.facts, self.numbers[:_PAIRED])
        return self._telling(found)

    @cached_property
    def compound_scores(self) -> list[Expr]:
        """Scores that combine an option's figures with each other, and with the facts."""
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

    def _off_grid(self, terms: list[Expr]) -> list[Expr]:
        """Those that are no part of a board with rows, whose cells have scores of their own."""
        return [term for term in terms if self.grids.keys().isdisjoint(parts(term))]

    def _telling(self, scores: list[Expr]) -> list[Expr]:
        """Those that tell the options of some question apart."""

        def tells(score: Expr) -> bool:
            previous: tuple[Any, Any] = (None, None)
            each = 0.1 + work(score)
            self._work += 8
            for example, name in self.cases[: 700 if each < 0.2 else 250]:
                value = example.value(score, name)
                self._work += each
                if previous[0] is example and previous[1] != value:
                    return True
                previous = (example, value)
            return False

        return [score for score in dict.fromkeys(scores) if tells(score)]


def _some(names: list[str], start: int) -> list[str]:
    if len(names) <= _OPTIONS_LOOKED_AT:
        return names
    return [names[(start + at) % len(names)] for at in range(_OPTIONS_LOOKED_AT)]
