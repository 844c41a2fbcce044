"""The planner made of plain code. It knows no game, and draws three kinds of lesson from a transcript.

Blame: never repeat the action that failed, where the facts look as they did then.
Thrift: save an action that alone runs a counter down.
Approach: do what brought the things that the goal names nearer, or what led up to that.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

from playproof.agents.learning.lessons import ANY_NUMBER, NEVER, PREFER, SAVE, Lesson, as_text, lessons_in
from playproof.agents.learning.loop import FAILED, FAILED_RULES, NO_CHANGE
from playproof.core.question import Question

Played = dict[str, Any]
Step = tuple[dict[str, Any], str, dict[str, Any]]  # facts, action, and the facts that followed

_LONGEST_CUE = 8  # words and signs
_TOO_SLOW = re.compile(r"out of (time|steps|moves|turns)")  # for which the last action is not to blame


class _Move(NamedTuple):
    bearing: str
    action: str
    then: str  # the bearing after it
    gain: int  # how far the number fell


def induce(question: Question, rng: Random) -> str:
    """The rules that follow from the transcript in a planner's `question`, as text."""
    goal, turns = question.facts["goal"], question.facts["turns"]
    earlier = lessons_in(question.facts.get(FAILED_RULES, ""))
    things = re.findall(r"\b(?:the|an?) (\w+)", goal.lower())
    steps = [
        (a["state"], a["action"], b["state"]) for a, b in pairwise(turns) if a["attempt"] == b["attempt"]
    ]
    lessons = [*_blame(turns, earlier), *_approach(steps, things, earlier), *_thrift(steps, things, earlier)]
    legend = [f"{ANY_NUMBER} stands for any number. Earlier rules come first."] if lessons else []
    if "undecided" in question.facts:
        legend.append("Try the options, to find out what they do.")
    return "\n".join([goal, *legend, *map(str, dict.fromkeys(lessons))])


def _blame(turns: Sequence[Played], earlier: Sequence[Lesson]) -> list[Lesson]:
    harmless = [
        (turn["action"], as_text(turn["state"]))
        for turn in turns
        if not turn["outcome"].startswith((FAILED, NO_CHANGE))
    ]

    def stands(ban: Lesson) -> bool:
        return not any(action == ban.action and ban.holds(text) for action, text in harmless)

    bans = [lesson for lesson in earlier if lesson.verb == NEVER and stands(lesson)]
    outcome = turns[-1]["outcome"] if turns else ""
    if not outcome.startswith(FAILED) or _TOO_SLOW.search(outcome):
        return bans
    state, action = turns[-1]["state"], turns[-1]["action"]
    text = as_text(state)
    suspects = [*bans, *(Lesson(NEVER, action, (cue,)) for cue in _cues(state))]
    suspects = [ban for ban in suspects if ban.action == action and ban.holds(text) and stands(ban)]
    # A cue that has always held tells nothing. With only those, the narrowest does the least harm.
    telling = [ban for ban in suspects if not all(ban.holds(seen) for _, seen in harmless)]
    return [*(telling[:1] or suspects[-1:]), *bans]


def _cues(state: dict[str, Any]) -> list[str]:
    """How each fact begins: first with any numbers, then with these, and the shortest first."""
    openings = []
    for name, value in state.items():
        line = re.split(r'["“”\n]', str(value))[0]
        ends = [word.end() for word in re.finditer(r"\w+|\S", line)][:_LONGEST_CUE]
        # A number means little without what it counts.
        ends = [end for end in ends if end == len(line) or not line[end - 1].isdigit()]
        openings += [(length, f"{name}: {line[:end]}") for length, end in enumerate(ends)]
    exact = [cue for _, cue in sorted(openings)]
    return [*(re.sub(r"\b\d+\b", ANY_NUMBER, cue) for cue in exact), *exact]


def _thrift(steps: Sequence[Step], things: Sequence[str], earlier: Sequence[Lesson]) -> list[Lesson]:
    changes: dict[str, set[tuple[str, bool]]] = {}
    for before, action, after in steps:
        for name, value in before.items():
            if type(value) is type(after.get(name)) is int and after[name] != value:
                changes.setdefault(name, set()).add((action, after[name] < value))
    spenders = [
        action
        for name, seen in changes.items()
        if len(seen) == 1 and not any(thing in name for thing in things)
        for action, fell in seen
        if fell
    ]
    return [*(lesson for lesson in earlier if lesson.verb == SAVE), *(Lesson(SAVE, a) for a in spenders)]


def _approach(steps: Sequence[Step], things: Sequence[str], earlier: Sequence[Lesson]) -> list[Lesson]:
    """Lessons on how to near a thing, by the words between it and its number. They hold for all things."""
    moves = [move for move in _sightings(steps, things) if move.gain >= 0]
    closing = {move.bearing: move.action for move in moves if move.gain}
    habits = [
        *closing.values(),
        *(lesson.action for lesson in earlier if lesson.verb == PREFER and not lesson.cues),
    ]
    known = {
        lesson.cues[0].partition(" ")[2]: lesson.action
        for lesson in earlier
        if lesson.verb == PREFER and lesson.cues
    }
    best = {bearing: action for bearing, action in known.items() if action in habits} | closing
    # The transcript's shortest ways come first, and what was known fills its gaps.
    for settled in ({}, known):
        best = settled | best
        while leads := {m.bearing: m.action for m in moves if m.bearing not in best and m.then in best}:
            best |= leads
    # The goal names its things in order, so the others wait until the first has turned up.
    lessons = [
        Lesson(PREFER, action, (f"{thing} {bearing}", *things[: min(place, 1)]))
        for place, thing in enumerate(things)
        for bearing, action in sorted(best.items())
    ]
    return [*lessons, *(Lesson(PREFER, action) for action in habits)]


def _sightings(steps: Sequence[Step], things: Sequence[str]) -> Iterator[_Move]:
    for thing in things:
        placed = re.compile(rf"\b{thing} ([^\d;\n\"]+?),? (\d+)")
        for before, action, after in steps:
            if (old := placed.search(as_text(before))) and (new := placed.search(as_text(after))):
                yield _Move(old[1], action, new[1], int(old[2]) - int(new[2]))
