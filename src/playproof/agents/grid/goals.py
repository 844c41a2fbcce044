"""What wins a level: a set of facts that held in every winning turn, and never all together in another."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

from playproof.agents.grid.board import State
from playproof.agents.grid.language import (
    CLEARED,
    HIDDEN,
    ME,
    MEET,
    REST,
    USE_AFAR,
    USE_BESIDE,
    USE_ON,
    Slot,
    Theory,
    branches,
    is_used_up,
)

Facts = frozenset[Slot]
Goal = frozenset[Slot]
_LIKELIEST_FIRST = (REST, CLEARED, HIDDEN, USE_ON, MEET, USE_BESIDE, USE_AFAR)


def holds(fact: Slot, asked: Collection[Slot], after: State, theory: Theory) -> bool:
    """Whether `fact` is true of a turn, given the slots that it `asked` and the state `after` it."""
    kind, colour, _ = fact
    if kind != HIDDEN and kind != CLEARED:
        return fact in asked
    if colour in after.board:
        return False
    beneath_me = after.under[after.me] == colour
    if is_used_up(colour, theory):
        return after.under.count(colour) == beneath_me
    return kind == HIDDEN or not beneath_me


def facts_of(asked: Collection[Slot], after: State, theory: Theory) -> Facts:
    """The facts of a turn that a goal could be made of."""
    absences = [
        (kind, colour, 0) for colour in range(ME) if colour not in after.board for kind in (HIDDEN, CLEARED)
    ]
    events = [slot for slot in asked if slot[0] in _LIKELIEST_FIRST]
    return frozenset([*events, *(fact for fact in absences if holds(fact, asked, after, theory))])


def likeliest(
    wins: Sequence[Facts], others: Collection[Facts], colours: Collection[int], theory: Theory
) -> list[Goal]:
    """The simplest goals, after a cautious version of the first."""
    simplest = _simplest(wins, others, colours)
    chores = {fact for fact in _chores(wins, theory) if fact[1] in colours}
    return [*(goal | chores for goal in simplest[:1]), *simplest[:2]]


def fitted(goal: Goal, present: Collection[int]) -> Goal:
    """The goal without the colours that a level lacks; nothing, if it needs to rest on one."""
    if any(kind == REST and colour not in present for kind, _, colour in goal):
        return frozenset()
    return goal - {fact for fact in goal if fact[0] in (HIDDEN, CLEARED) and fact[1] not in present}


def _simplest(wins: Sequence[Facts], others: Collection[Facts], colours: Collection[int]) -> list[Goal]:
    """The simplest goals that fit, likeliest first. Wins that cannot be reconciled yield to later ones."""
    for first in range(len(wins)):
        shared = frozenset.intersection(*wins[first:])
        facts = sorted(
            (fact for fact in shared if fact[0] not in (HIDDEN, CLEARED) or fact[1] in colours), key=_rank
        )
        for size in (1, 2, 3):
            goals = [frozenset(chosen) for chosen in combinations(facts[:14], size)]
            if goals := [goal for goal in goals if not is_refuted(goal, others)]:
                return goals
    return []


def _rank(fact: Slot) -> tuple[int, Slot]:
    return _LIKELIEST_FIRST.index(fact[0]), fact


def is_refuted(goal: Goal, others: Iterable[Facts]) -> bool:
    """Whether all of `goal` held in one of the `others`, the turns that did not win."""
    return any(goal <= facts for facts in others)


def _chores(wins: Sequence[Facts], theory: Theory) -> Goal:
    """Things that were all collected before each win, for no other known purpose: they may be required."""
    useful = set()
    for rule in theory.values():
        for when in (branch.when for branch in branches(rule) if branch.when):
            useful |= (
                {when.event[2]} if when.event else {when.a, when.b} if when.kind == "spare" else {when.a}
            )
    return frozenset(
        fact
        for fact in (frozenset.intersection(*wins) if wins else ())
        if fact[0] == CLEARED and fact[1] not in useful and is_used_up(fact[1], theory)
    )
