"""Putting stored questions to the player again under other candidates, which costs far less than play."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean
from typing import Literal, get_args

from playproof.analysis.stats.verdicts import shared_by
from playproof.experiments.improve.candidate import Candidate
from playproof.experiments.improve.examples import Example, varied
from playproof.experiments.improve.record import Origin
from playproof.experiments.improve.suspicion import suspicion
from playproof.experiments.improve.trials import Stepping, Trials

Evidence = Literal["right answers", "estimates"]  # what the good options are known from

_MOST = 24  # mistakes, and as many other decisions
_STAGES = ((6, 8), (12, 5), (_MOST, 3))  # so many of each are put to so many candidates
_FIRST_ASKED_AGAIN = 4
_LEAST_WEIGHT = 0.25  # of the mistakes, however rare they are
_FOR_A_CURE = 6  # mistakes and as many others, or twice that for an unsteady player
_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 20, 24)
_CLEAR = 2  # standard errors
_MOSTLY = 0.75


class Screen:
    """The questions of one candidate, the holder, and what the player answers to them under others.

    Attributes:
        examples: All the holder's decisions that are known.
        mistakes: The examples in which the holder chose badly.
        others: The rest, with those first whose good options are known.
        steadiness: The share of its choices that the player repeats. It is None if it cannot be asked.
    """

    def __init__(self, trials: Trials, holder: Candidate, examples: Sequence[Example]) -> None:
        self._trials, self.holder, self.examples = trials, holder, examples
        self._choices: dict[tuple[str, int], str | None] = {}
        self._numbers = {id(example): number for number, example in enumerate(examples)}
        self._examined: set[str] = set()  # for being a cure
        self.steadiness: float | None = None
        self._pick(repeats=False)

    @property
    def can_tell(self) -> bool:
        """Whether the player can be asked, and has made mistakes that a change could put right."""
        return self.steadiness is not None and bool(self.mistakes)

    @property
    def evidence(self) -> Evidence:
        return "right answers" if all(example.exact for example in self.examples) else "estimates"

    def _pick(self, repeats: bool) -> None:
        self.mistakes = varied([each for each in self.examples if each.wrong], repeats)[:_MOST]
        others = varied([each for each in self.examples if not each.wrong], repeats)
        self.others = sorted(others, key=lambda each: not each.good)[: 2 * _MOST - len(self.mistakes)]

    def open(self) -> Stepping[None]:
        """Ask a few questions again as they were. An unsteady player is then screened on repeats too."""
        first = [*self.mistakes, *self.others][:_FIRST_ASKED_AGAIN]
        if first and (yield from self.ask([self.holder], first)):
            pairs = zip(first, self.choices(self.holder, first), strict=True)
            self.steadiness = fmean(choice == each.choice for each, choice in pairs)
            self._pick(repeats=self.steadiness < 1)

    def ask(self, candidates: Sequence[Candidate], examples: Sequence[Example]) -> Stepping[bool]:
        """Have the `examples` answered under each of the `candidates`. False means that it cannot be done."""
        new = {}
        for candidate in candidates:
            for example in examples:
                if (key := self._key(candidate, example)) not in self._choices:
                    question = candidate.asks(example.question, self.holder)
                    if self.steadiness == 1 and question == example.question:
                        self._choices[key] = example.choice
                    else:
                        new[key] = question
        choices = (
            (yield from self._trials.ask([(*key, question) for key, question in new.items()])) if new else []
        )
        if choices is not None:
            self._choices |= zip(new, choices, strict=True)
        return choices is not None

    def _key(self, candidate: Candidate, example: Example) -> tuple[str, int]:
        return f"screen/{self.holder.key}/{candidate.key}", self._numbers[id(example)]

    def choices(self, candidate: Candidate, examples: Sequence[Example]) -> tuple[str | None, ...]:
        return tuple(self._choices[self._key(candidate, example)] for example in examples)

    def agreement(self, candidate: Candidate, examples: Sequence[Example]) -> float:
        """The share of the `examples` in which the `candidate` makes the stored choice, or a good one."""
        pairs = zip(examples, self.choices(candidate, examples), strict=True)
        return fmean(choice == each.choice or choice in each.good for each, choice in pairs)

    def _right(self, candidate: Candidate, examples: Sequence[Example]) -> float:
        pairs = zip(examples, self.choices(candidate, examples), strict=True)
        return fmean([choice in each.good for each, choice in pairs if each.good] or [1])

    def gain(self, candidate: Candidate, size: int) -> float:
        """How much more often than the holder it is right, on `size` mistakes and as many others."""
        known = [each.wrong for each in self.examples if each.good]
        weight = max(_LEAST_WEIGHT, fmean(known))
        fixed, kept = (
            self._right(candidate, part[:size]) - self._right(self.holder, part[:size])
            for part in (self.mistakes, self.others)
        )
        return weight * fixed + (1 - weight) * kept

    def likeliest_first(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """The `candidates` that remove a suspect, and then the plainest."""
        return sorted(candidates, key=lambda each: (-suspicion(each, self.mistakes), *_plainness(each)))

    def first_cure(self, candidates: Sequence[Candidate]) -> Stepping[Candidate | None]:
        """The likeliest of the `candidates` that is a cure."""
        for candidate in self.likeliest_first(candidates):
            if (yield from self._is_cure(candidate)):
                return candidate
        return None

    def _is_cure(self, candidate: Candidate) -> Stepping[bool]:
        """Whether it is right nearly always, and clearly more often than the holder.

        It is asked a few questions at a time, mistakes first, and no more once it has failed too many.
        """
        is_steady, is_suspected = self.steadiness == 1, suspicion(candidate, self.mistakes) >= _MOSTLY
        size = _FOR_A_CURE if is_steady else 2 * _FOR_A_CURE
        asked = [each for each in (*self.mistakes[:size], *self.others[:size]) if each.good]
        wrong = [each.wrong for each in self.examples if each.good]
        usual = sum(wrong) / (
            len(wrong) + _FOR_A_CURE
        )  # on the low side, since play ended on enough mistakes
        self._examined.add(candidate.key)
        clear = shared_by(len(self._examined), _CLEAR)  # among many candidates, one is always lucky
        for count in (min(count, len(asked)) for count in _SIZES):
            yield from self.ask([candidate], asked[:count])
            errors = self._errors(candidate, asked[:count])
            if errors > (count // 10 if is_steady else 1 + is_suspected + count // 8):
                return False
            has_both = count >= min(len(asked), len(self.mistakes[:size]) + _FOR_A_CURE // 2)
            if has_both and usual * count - errors > clear * sqrt(count * usual * (1 - usual)):
                return True
        if is_suspected and len(asked) > len(self.mistakes[:size]):  # it is one of few, so the race can judge
            return True
        yield from self.ask([self.holder], asked)
        before, after = self._errors(self.holder, asked), self._errors(candidate, asked)
        return before - after > (0 if is_steady else clear * sqrt((before + after) * (1 - usual)))

    def _errors(self, candidate: Candidate, examples: Sequence[Example]) -> int:
        pairs = zip(examples, self.choices(candidate, examples), strict=True)
        return sum(choice not in each.good for each, choice in pairs if each.good)

    def only_slips(self) -> Stepping[bool]:
        """Whether the holder gets nearly all of its mistakes right when it is asked again."""
        asked = self.mistakes[: 2 * _FOR_A_CURE]
        yield from self.ask([self.holder], asked)
        return self.steadiness != 1 and self._errors(self.holder, asked) <= max(1, len(asked) // 4)

    def besides(self, leader: Candidate, candidates: Sequence[Candidate], width: int) -> list[Candidate]:
        """A few of the `candidates` that put right one of the first `width` mistakes that `leader` leaves."""
        first = self.mistakes[:width]
        left = [
            each
            for each, choice in zip(first, self.choices(leader, first), strict=True)
            if choice not in each.good
        ]
        return [each for each in self.distinct(candidates, first) if left and self._right(each, left)][:4]

    def promising(self, candidates: Sequence[Candidate], width: int) -> Stepping[list[Candidate]]:
        """The `candidates` that put right more of the first `width` mistakes than the holder, best first."""
        first = self.mistakes[:width]
        yield from self.ask([self.holder, *candidates], first)
        fixing = [each for each in candidates if self._right(each, first) > self._right(self.holder, first)]
        return sorted(fixing, key=lambda each: (-self._right(each, first), *_plainness(each)))

    def best(self, candidates: Sequence[Candidate]) -> Stepping[tuple[list[Candidate], bool]]:
        """The last of the ranked `candidates`, as ever fewer are asked ever more, and whether one cures."""
        left = list(candidates)
        for size, most in _STAGES:
            left = left[:most]
            asked = [*self.mistakes[:size], *self.others[:size]]
            for candidate in left:
                if (yield from self._is_cure(candidate)):
                    return [candidate], True
            yield from self.ask([self.holder, *left], asked)
            gains = {each: self.gain(each, size) for each in left}
            left = sorted(
                (each for each in left if gains[each] > 0), key=lambda c: (-gains[c], *_plainness(c))
            )
            left = self.distinct(left, asked)
        return left, False

    def distinct(self, candidates: Sequence[Candidate], examples: Sequence[Example]) -> list[Candidate]:
        """The first of the `candidates` for each way of answering the `examples`, other than the holder's."""
        seen: dict[tuple[str | None, ...], Candidate] = {}
        for candidate in (self.holder, *candidates):
            seen.setdefault(self.choices(candidate, examples), candidate)
        return list(seen.values())[1:]


def _plainness(candidate: Candidate) -> tuple[int, int]:
    """Of equals, a change that brings in nothing of code's is preferred, and then the one that does least."""
    change = candidate.changes[-1]
    return get_args(Origin).index(change.origin), len(change.remove) + len(change.last) + len(change.drop)
