"""Asking a chat model to rewrite a role's instructions, after reading the player's mistakes."""

import re
from collections.abc import Sequence

from playproof.core import prompt as prompts
from playproof.core.errors import BadInput
from playproof.core.question import Question
from playproof.core.wire import as_text
from playproof.experiments.improve.candidate import Candidate, Change, sentences_in
from playproof.experiments.improve.examples import Example

MOST_REWRITES, SHOWN = 8, 4  # in one search, and the mistakes that each one reads
_LONGEST_INSTRUCTIONS, _LONGEST_PART, _MOST_GROWTH = 6000, 800, 1500  # characters
_FENCED = re.compile(r"```[^\n]*\n(.*?)```", re.DOTALL)
_TASK = (
    "A player is given the instructions below, then some facts and options, and must choose an option. "
    "It made the mistakes below. Work out what misled it or what it was not told, and rewrite the "
    "instructions so that it chooses well in new situations too. Keep what is useful."
)
# It comes last, since a small model otherwise goes on with the list of mistakes.
_REPLY = "Write only the new instructions, in a few sentences, between two lines of three backticks."


def request(candidate: Candidate, role: str, mistakes: Sequence[Example]) -> Question:
    """The open question that shows a planner the `role`'s instructions, and some of its `mistakes`."""
    sent = "".join(sentence.text + sentence.after for sentence in candidate.sent(role)).strip()
    facts = {"instructions": sent[:_LONGEST_INSTRUCTIONS], "mistakes": [_told(each) for each in mistakes]}
    return Question("planner", _TASK, facts | {"reply": _REPLY}, {})


def largest_request() -> Question:
    """A question as large as `request` can make, for the estimate."""
    size = _LONGEST_INSTRUCTIONS + SHOWN * 3 * _LONGEST_PART
    return Question("planner", _TASK, {"instructions": "a word, " * (size // 8)}, {})


def _told(example: Example) -> str:
    question = example.question
    better = (
        f"A better choice: {' or '.join(sorted(example.good))}" if example.wrong else "It then scored badly."
    )
    parts = [
        f"Facts: {as_text(question.facts)}",
        f"Options: {as_text(question.options)}",
        f"It chose: {example.choice[: _LONGEST_PART // 2]}\n{better}",
    ]
    return "\n".join(part[:_LONGEST_PART] for part in parts) + "\n"


def rewrite(candidate: Candidate, role: str, reply: str) -> Change | None:
    """The change that gives the `role` the instructions in a planner's `reply`, if those can be sent."""
    fenced, old = _FENCED.findall(reply), candidate.sent(role)
    text = (fenced[-1] if fenced else reply).strip()
    if len(text) > sum(len(sentence.text) for sentence in old) + _MOST_GROWTH:
        return None
    try:
        lines = prompts.sections(candidate.configured.game, f"[{role}]\n{text}")[role]
    except BadInput:
        return None
    new = tuple(sentences_in({role: lines}))
    if not new or [str(sentence) for sentence in new] == [str(sentence) for sentence in old]:
        return None
    adds_words = not set(map(str, new)) <= set(map(str, old))
    about = f"The planner rewrote the instructions of {role}"
    return Change("planner" if adds_words else "sentences", about, remove=tuple(old), last=new)
