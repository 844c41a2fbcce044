"""The changes that plain code proposes to a candidate's sentences and facts."""

from collections.abc import Iterator, Sequence
from math import ceil

from playproof.analysis.sentence import listed
from playproof.core.text import counted
from playproof.experiments.deep.arms import droppable
from playproof.experiments.improve import hints
from playproof.experiments.improve.candidate import Candidate, Change, Sentence
from playproof.experiments.improve.examples import Example
from playproof.experiments.improve.record import Origin
from playproof.players.found import AUTO

_MOST_BLOCKS, _LONGEST_QUOTE = 24, 160


def groups_in(candidate: Candidate, examples: Sequence[Example]) -> list[str]:
    """The groups whose facts are in the `examples`. Filters stay, since they decide what is on offer."""
    keys: set[str] = set()
    for example in examples:
        keys.update(example.question.facts)
        keys.update(*(about for about in example.question.options.values() if isinstance(about, dict)))
    groups = candidate.configured.game.groups
    return [name for name in droppable(candidate.configured) if keys.intersection(groups[name].keys)]


def blocks(candidate: Candidate, role: str) -> list[tuple[Sentence, ...]]:
    """The `role`'s sentences one by one, or several at a time if they are many."""
    sent = candidate.sent(role)
    size = max(1, ceil(len(sent) / _MOST_BLOCKS))
    return [tuple(sent[start : start + size]) for start in range(0, len(sent), size)]


def removals(candidate: Candidate, roles: Sequence[str], groups: Sequence[str]) -> Iterator[Change]:
    """Changes that each take out one sentence of the `roles`, or one of the `groups`."""
    for role in roles:
        for block in blocks(candidate, role):
            yield Change("sentences", f"Removed {_quoted(block)}", remove=block)
    for group in groups:
        yield Change("facts", f"Dropped the fact group {group}", drop=(group,))


def additions(candidate: Candidate, roles: Sequence[str], examples: Sequence[Example]) -> Iterator[Change]:
    """Changes that each add a hint, made from the `examples` or the found rule, to one of the `roles`."""
    for origin, hint in _hints(candidate, roles, examples):
        yield Change(origin, f"Added {_quoted(hint)}", last=hint)


def rearrangements(
    candidate: Candidate, roles: Sequence[str], groups: Sequence[str], examples: Sequence[Example]
) -> Iterator[Change]:
    """Bolder changes: one sentence, hint or group alone, and each sentence first or last."""
    for role in roles:
        sent, parts = candidate.sent(role), blocks(candidate, role)
        for block in parts if len(parts) > 2 else ():
            others = tuple(sentence for sentence in sent if sentence not in block)
            yield Change("sentences", f"Kept only {_quoted(block)}", remove=others)
        movable = [block for block in parts if not block[0].varying]
        for block in movable[1:]:
            yield Change("sentences", f"Moved {_quoted(block)} to the start", remove=block, first=block)
        for block in movable[:-1] if len(movable) > 2 else ():
            yield Change("sentences", f"Moved {_quoted(block)} to the end", remove=block, last=block)
    for group in groups if len(groups) > 2 else ():
        rest = tuple(other for other in groups if other != group)
        yield Change("facts", f"Kept only the fact group {group}, and dropped {listed(rest)}", drop=rest)
    for origin, hint in _hints(candidate, roles, examples):
        if sent := candidate.sent(hint[0].role):
            about = f"Replaced {counted(len(sent), 'sentence')} with {_quoted(hint)}"
            yield Change(origin, about, remove=tuple(sent), last=hint)


def _hints(
    candidate: Candidate, roles: Sequence[str], examples: Sequence[Example]
) -> Iterator[tuple[Origin, tuple[Sentence, ...]]]:
    rule, game = candidate.spec.found_rules().get(AUTO), candidate.configured.game
    for asked in dict.fromkeys(example.question.role for example in examples):
        if (role := game.role_for(asked)) not in roles:
            continue
        said = {sentence.text for sentence in candidate.sent(role)}
        found: dict[Origin, list[hints.Hint]] = {
            "mistakes": hints.from_mistakes([each for each in examples if each.question.role == asked]),
            "rule": hints.from_rule(rule, asked) if rule else [],
        }
        for origin, made in found.items():
            for hint in made:
                if new := tuple(Sentence(role, text) for text in hint if text not in said):
                    yield origin, new


def _quoted(sentences: Sequence[Sentence]) -> str:
    text = " ".join(map(str, sentences))
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}..."'
