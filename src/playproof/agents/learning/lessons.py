"""Rules in a form that both people and code can read, and the player that follows them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import Any

from msgspec import Struct

from playproof.core.question import Question

NEVER, CHOOSE, PREFER, SAVE = "Never choose", "Choose", "Prefer", "Save"
ANY_NUMBER = "N"
_HEEDS_PREFERENCE = 0.85  # a player that always did could go round in circles for ever

_CUE = r'["“]([^"“”\n]+)["”]'
# A whole line or nothing: read in part, "Choose jump only at a hole" would mean its opposite.
_LESSON = re.compile(
    rf"^[-*\d.) ]*({NEVER}|{CHOOSE}|{PREFER}|{SAVE}) `?(\w+)`?((?: at {_CUE}(?: and {_CUE})*)?)\.?\s*?$",
    re.IGNORECASE | re.MULTILINE,
)


class Lesson(Struct, frozen=True):
    """One rule: a verb and an action, and the cues under which it holds."""

    verb: str
    action: str
    cues: tuple[str, ...] = ()  # it holds where the facts show all of these

    def __str__(self) -> str:
        cues = " and ".join(f'"{cue}"' for cue in self.cues)
        return f"{self.verb} {self.action}" + (f" at {cues}." if cues else ".")

    def holds(self, text: str) -> bool:
        return all(_pattern(cue).search(text) for cue in self.cues)


@lru_cache(maxsize=256)
def lessons_in(rules: str) -> tuple[Lesson, ...]:
    """The lessons in the text `rules`, one to a line. Other lines are there for readers."""
    return tuple(
        Lesson(verb.capitalize(), action.lower(), tuple(re.findall(_CUE, rest)))
        for verb, action, rest, *_ in _LESSON.findall(rules)
    )


def as_text(facts: Mapping[str, Any]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in facts.items())


def follow(question: Question, rng: Random) -> str:
    """The player that obeys the lessons, earlier ones first, and guesses among the options that are left."""
    text, options = as_text(question.facts), question.actions
    for lesson in lessons_in(question.instructions):
        if len(options) > 1 and lesson.action in options and lesson.holds(text):
            if lesson.verb in (NEVER, SAVE):
                options.remove(lesson.action)
            elif lesson.verb == CHOOSE or rng.random() < _HEEDS_PREFERENCE:
                return lesson.action
            else:
                break
    return rng.choice(options)


@lru_cache(maxsize=4096)
def _pattern(cue: str) -> re.Pattern[str]:
    whole_word = r"\b" if cue[-1].isalnum() else ""
    return re.compile(re.sub(rf"\b{ANY_NUMBER}\b", r"\\d+", re.escape(cue)) + whole_word)
