"""Sorting the parts of a question by what they hold: numbers, labels, texts, lists and dicts."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from playproof.players.found.expressions import Expr, make
from playproof.players.found.helpers import MISSING, card, labelled_numbers, numbers, ruled_rows, words

_MOST_PARTS, _MOST_KEYS, _MOST_ITEMS, _MOST_FIGURES = 500, 130, 10, 40
_LONGEST_TEXT, _LONGEST_LIST, _LONGEST_LABEL = 6000, 1000, 120
_MOST_VALUES, _MOST_PHRASES = 16, 120


class Shapes:
    """The parts below some roots. `values` has each part's value in every sampled case, or None."""

    def __init__(self, roots: Iterable[tuple[Expr, list[Any]]]) -> None:
        self.values: dict[Expr, list[Any]] = {}
        self.plain_numbers: list[Expr] = []  # as the question gives them
        self.numbers: list[Expr] = []  # with those worked out from lists and texts
        self.labels: list[Expr] = []
        self.flags: list[Expr] = []  # true or false
        self.texts: list[Expr] = []
        self.sentences: list[Expr] = []  # the texts of several words, the most varied first
        self.lists: list[Expr] = []
        self.dicts: list[Expr] = []
        self._columns: set[tuple[Any, ...]] = set()  # so that no figure is worked out in two ways
        self._waiting = deque(roots)
        while self._waiting and len(self.values) < _MOST_PARTS:
            part, values = self._waiting.popleft()
            if part not in self.values:
                self._sort(part, values)
        self.sentences.sort(key=lambda part: -len(set(self.values[part])))

    def given(self, part: Expr) -> list[Any]:
        return [value for value in self.values[part] if value is not None]

    def _sort(self, part: Expr, values: list[Any]) -> None:
        kinds = Counter(_kind(value) for value in values if value is not None)
        if not kinds or (kind := kinds.most_common(1)[0][0]) is None:
            return
        self.values[part] = values = [value if _kind(value) is kind else None for value in values]
        given = self.given(part)
        if kind is dict:
            self._dict(part, values, given)
        elif kind is list:
            self._list(part, values, given)
        elif kind is str:
            self._text(part, values, given)
        elif len(distinct := set(values)) > 1 and (part.op == "get" or tuple(values) not in self._columns):
            self._columns.add(tuple(values))
            if kind is bool:
                self.flags.append(part)
            else:
                self.numbers.append(part)
                self.plain_numbers += [part] if part.op in ("get", "number", "labelled", "card") else []
            if len(distinct) <= 200 and all(value == int(value) for value in given):
                self.labels.append(part)

    def _dict(self, part: Expr, values: list[Any], given: list[Any]) -> None:
        self.dicts.append(part)
        keys = Counter(key for value in given for key in _keys_at_the_ends(value))
        ranked = keys.most_common()
        if len(keys) > _MOST_KEYS:  # a fact that never varies cannot decide anything
            ranked.sort(
                key=lambda each: all(value.get(each[0]) == given[0].get(each[0]) for value in given[:20])
            )
        for key, count in ranked[: _MOST_KEYS if part.op == "facts" or len(keys) < 200 else 0]:
            if count >= len(given) / 50 or len(keys) <= _MOST_KEYS:
                self._add(make("get", part, key), values, lambda value, key=key: value.get(key))
                self.flags += [make("in", key, part)] if count < len(given) else []
        kinds = {_kind(each) for value in given for each in islice(value.values(), 50)}
        if part.op != "facts" and len(kinds) == 1 and 2 < len(keys) < _LONGEST_LIST and _are_alike(given):
            self._add(make("values", part), values, lambda value: list(value.values()))

    def _list(self, part: Expr, values: list[Any], given: list[Any]) -> None:
        self.lists.append(part)
        lengths = {len(value) for value in given}
        if given.count(given[0]) == len(values) and not isinstance(next(iter(given[0]), 0), dict | list):
            return
        if len(lengths) > 1:
            self._add(make("len", part), values, len)
        if part.op not in ("values", "each", "cards"):
            most = _MOST_FIGURES if isinstance(next(iter(given[0]), 0), float) else _MOST_ITEMS
            fixed = len(lengths) == 1 and max(lengths) <= most
            for at in range(max(lengths)) if fixed else (0, -1, 1, -2):
                self._add(make("get", part, at), values, lambda value, at=at: value[at])
        if _depth(part) > 2 and len(lengths) == 1:  # a cell of a picture
            return
        items = [item for value in given for item in value[:50]] if max(lengths) <= _LONGEST_LIST else []
        kinds = set(map(_kind, items))
        if kinds == {str} and _are_cards(items):
            self._add(make("cards", part), values, lambda value: [card(each) for each in value])
        if kinds == {list} and len(lengths) > 1 and len(widths := set(map(len, items))) == 1:
            for at in range(min(*widths, 4)):
                self._add(make("each", part, at), values, lambda value, at=at: [x[at] for x in value])
        if kinds == {float} or (kinds == {bool} and part.op == "each"):
            for function in (sum, max, min):
                self._add(make(function.__name__, part), values, function)
            if len(lengths) > 1:
                mean = make("div", make("sum", part), make("len", part))
                self._add(mean, values, lambda value: sum(value) / len(value))
        if kinds == {dict}:
            for key in [key for key in items[0] if isinstance(key, str)][:8]:
                self._add(make("each", part, key), values, lambda value, key=key: [x[key] for x in value])
        elif kinds <= {str, float, bool} and 0 < len(seen := Counter(items)) <= 3 * _MOST_VALUES:
            if max(lengths) <= 200 and part.op != "values":
                self._add(make("commonest", part), values, lambda value: max(value, key=value.count))
            for item, _ in seen.most_common(_MOST_VALUES):
                self.flags.append(make("in", item, part))
                if len(seen) <= 6:
                    self._add(make("count", part, item), values, lambda value, item=item: value.count(item))

    def _text(self, part: Expr, values: list[Any], given: list[str]) -> None:
        seen = Counter(given)
        if len(seen) == 1 and len(given) == len(values):
            return
        self.texts.append(part)
        widths = {len(row) for text in islice(seen, 20) for row in ruled_rows(text)}
        if len(widths) == 1 and min(widths) >= 3 and all(len(ruled_rows(text)) >= 3 for text in given[:20]):
            self._add(make("ruled", part), values, ruled_rows)
        elif sum("\n" in text for text in given) > len(given) / 2:
            self._add(make("lines", part), values, str.splitlines)
        if max(map(len, seen)) <= _LONGEST_LABEL:
            self.labels.append(part)
            common = [text for text, count in seen.most_common(_MOST_VALUES) if count > 1]
            self.flags += [make("eq", part, text) for text in common]
        if part.op == "commonest":
            return
        if _are_cards(given):
            self._add(make("card", part), values, card)
            self._add(make("get", part, -1), values, lambda text: text[-1])
            return
        counts = [len(numbers(text)) for text in given]
        for at in [*range(min(max(counts), 12)), *([-1] if len(set(counts) - {0}) > 1 else [])]:
            self._add(make("number", part, at), values, lambda text, at=at: numbers(text)[at])
        if len(set("".join(seen))) <= 12 and not any(re.search("[a-z]{3}", text) for text in seen):
            widest = max(map(len, seen))  # a drawing or a code, which has characters but no words
            for at in range(widest) if 1 < widest <= _MOST_ITEMS and not any(counts) else ():
                self._add(make("get", part, at), values, lambda text, at=at: text[at])
            return
        forms = {tuple(labelled_numbers(text)) for text in given}
        if len(set(counts) - {0}) > 1 or 1 < len(forms) <= 12:  # then a number's place may differ too
            beside = Counter(label for text in given for label in labelled_numbers(text))
            for key, _ in beside.most_common(8):
                self._add(make("labelled", part, key), values, lambda t, key=key: labelled_numbers(t)[key])
        if any(len(words(text)) > 1 for text in seen):
            self.sentences += [part] if len(seen) > 2 else []
            self.flags += [make("says", part, phrase) for phrase in _phrases(seen)]
        if len(seen) > _MOST_VALUES:
            self._add(make("len", part), values, len)
            if part.op != "get" or not isinstance(part.args[1], int):
                for at in (0, -1) if all(" " not in text for text in seen) else ():
                    self._add(make("get", part, at), values, lambda text, at=at: text[at])

    def _add(self, part: Expr, values: list[Any], function: Any) -> None:
        def of(value: Any) -> Any:
            try:
                return None if value is None else function(value)
            except MISSING:
                return None

        self._waiting.append((part, [of(value) for value in values]))


def _keys_at_the_ends(value: dict[Any, Any]) -> Iterable[str]:
    """A dictionary's keys that are text: all of them, or of a very large one the first and the last."""
    half = _LONGEST_LIST // 2
    keys = value if len(value) <= _LONGEST_LIST else [*islice(value, half), *islice(reversed(value), half)]
    return (key for key in keys if isinstance(key, str))


def _kind(value: Any) -> type | None:
    """The kind of a value, or None for one that cannot be used."""
    if isinstance(value, bool):
        return bool
    if isinstance(value, int | float):
        return float if abs(value) < 1e15 else None
    if isinstance(value, str):
        return str if len(value) <= _LONGEST_TEXT else None
    if isinstance(value, list | tuple | dict):
        return dict if isinstance(value, dict) else list
    return None


def _are_alike(dicts: list[dict[str, Any]]) -> bool:
    """Whether the numbers under all the keys are of a like size, so that their sum may mean something."""
    if len({tuple(each) for each in dicts}) > 1:
        return True
    columns = zip(*(each.values() for each in dicts), strict=True)
    sizes = [sum(abs(value) for value in column if _kind(value) is float) for column in columns]
    return max(sizes) <= 2.5 * min(sizes)


def _depth(part: Expr) -> int:
    """How many lookups lead to the part."""
    return 1 + _depth(part.args[0]) if part.op == "get" and isinstance(part.args[0], Expr) else 0


def _are_cards(texts: list[str]) -> bool:
    """Whether they are all playing cards, some of them with a letter for a rank."""
    try:
        ranks = {card(text) for text in set(texts)}
    except MISSING:
        return False
    return len(ranks) > 4 and not all(text[0].isdigit() for text in texts)


def _phrases(texts: Counter[str]) -> Sequence[str]:
    """Phrases of up to three words, of which no two pick out the same texts."""
    found: dict[str, list[str]] = {}
    for length in (1, 2, 3):
        for text in texts:
            said = words(text)[:80]
            runs = (said[at : at + length] for at in range(len(said) - length + 1))
            for phrase in dict.fromkeys(" ".join(run) for run in runs if not any(map(str.isdigit, run))):
                found.setdefault(phrase, []).append(text)
    distinct: dict[tuple[str, ...], str] = {}
    for phrase, within in found.items():
        distinct.setdefault(tuple(within), phrase)
    counts = {phrase: sum(texts[text] for text in within) for within, phrase in distinct.items()}
    telling = [phrase for phrase, count in counts.items() if 1 < count < texts.total()]
    return sorted(telling, key=lambda phrase: -counts[phrase] / len(phrase.split()) ** 2)[:_MOST_PHRASES]
