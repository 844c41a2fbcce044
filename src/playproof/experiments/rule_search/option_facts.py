"""The parts of the facts that belong to an option, such as `payout[option]` or its entries in a log."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

from playproof.experiments.rule_search.shapes import Shapes
from playproof.experiments.rule_search.simulator import Example
from playproof.players.found.expressions import OPTION, POSITION, Expr, make, table
from playproof.players.found.helpers import MISSING


def option_facts(
    examples: Sequence[Example], facts: Shapes, names: list[str], index: Expr | None
) -> Iterator[Expr]:
    """The lookups that may work. `names` are the usual options, and `index` is the number in a name."""
    offered = {name for example in examples[:40] for name in example.question.options}
    for part in facts.dicts:
        keys = dict.fromkeys(key for value in facts.given(part)[:20] for key in value)
        if not offered.isdisjoint(keys):
            yield make("get", part, OPTION)
        for by_name in _keys_by_name([key for key in islice(keys, 100) if isinstance(key, str)], names):
            yield make("get", part, make("entry", table(by_name.items())))
    for part in facts.lists[:20]:
        if part.op == "values":
            continue
        pairs = zip(facts.values[part], examples, strict=True)
        if all(not value or len(value) == len(example.question.options) for value, example in pairs):
            yield make("get", part, POSITION)
        elif index:
            yield make("get", part, index)
        if part.op == "get":
            yield from _records(part, facts.given(part)[:40], offered)
    for part, label in product(
        [*facts.dicts[1:6], *facts.lists[:4]], facts.labels[:6]
    ):  # as in costs[here][option]
        own, key = (OPTION, make("text", label)) if part in facts.dicts else (index, label)
        if own:
            yield make("get", make("get", part, key), own)
            yield make("get", make("get", part, own), key)


def _keys_by_name(keys: list[str], names: list[str]) -> list[dict[str, str]]:
    """Families of keys that differ by a word of the options' names, as "left_gap" does for "go left"."""
    owners = defaultdict(list)
    for name in names:
        for word in set(_pieces(name)):
            owners[word].append(name)
    families: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for key in keys:
        pieces = _pieces(key)
        for at, word in enumerate(pieces):
            if len(owners[word]) == 1:
                families[*pieces[:at], "_", *pieces[at + 1 :]].setdefault(owners[word][0], key)
    return [each for each in families.values() if len(each) > 1 and list(each) != list(each.values())][:6]


def _pieces(text: str) -> list[str]:
    return [piece.lower() for piece in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", text)]


def _records(part: Expr, values: list[Any], offered: set[str]) -> Iterator[Expr]:
    """The record, or the records, of a list in which one field names an option."""
    records = [each for value in values for each in value[:20] if isinstance(each, dict | list)]
    first = records[0] if records else ()
    for key in list(first)[:8] if isinstance(first, dict) else range(min(len(first), 3)):
        if sum(_field(each, key) in offered for each in records) > len(records) / 10:
            repeats = any(len({_field(each, key) for each in value}) < len(value) for value in values)
            yield make("entries" if repeats else "record", part, key)


def _field(record: Any, key: str | int) -> str | None:
    try:
        return str(record[key])
    except MISSING:
        return None
