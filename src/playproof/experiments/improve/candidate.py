"""A candidate is a prompt, a set of facts, settings and a gate. A change leads from one to another."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from playproof.adapters.program.requests import edited_request
from playproof.core import prompt as prompts
from playproof.core.episode import ConfiguredGame
from playproof.core.game import Setup
from playproof.core.prompt import AS_WRITTEN
from playproof.core.question import Question
from playproof.core.seats import OPPONENT
from playproof.execution.game_cache import digest
from playproof.experiments.improve.record import EDITS, Origin
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec

# The space after a sentence, or a line break before a capital, an item of a list or an empty line.
_BREAK = re.compile(r"((?<=[^\d\s][.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=\s\d\.)\s+(?=[A-Z])|\n+(?=[^a-z`(]))")


class Sentence(Struct, frozen=True):
    """One sentence of a role's instructions.

    Attributes:
        role: Whose instructions it is in.
        text: Its words.
        group: The fact group that it is sent with, if any.
        after: The space or the line breaks that follow it.
        varying: Whether it is part of a program's own text, which differs from request to request.
    """

    role: str
    text: str
    group: str | None = None
    after: str = "\n"
    varying: bool = False

    def __str__(self) -> str:
        return " ".join(self.text.split())


class Change(Struct, frozen=True):
    """Sentences to take out and to put first or last, groups to drop, settings to set, or a gate."""

    origin: Origin
    about: str
    remove: tuple[Sentence, ...] = ()
    first: tuple[Sentence, ...] = ()
    last: tuple[Sentence, ...] = ()
    drop: tuple[str, ...] = ()
    settings: tuple[tuple[str, Any], ...] = ()
    gate: tuple[float, str] | None = None  # and its fallback

    def __str__(self) -> str:
        return self.about if self.about.endswith('."') else f"{self.about}."


class Candidate:
    """The start of a search, with some changes made to it.

    Attributes:
        changes: In the order in which they were made.
        sentences: Those of all roles, after the changes.
        spec: What plays it.
        key: A digest, which is the same for candidates that play alike.
    """

    def __init__(self, start: RunSpec, sentences: Sequence[Sentence], changes: Sequence[Change] = ()) -> None:
        """`start` has the `sentences`, to which the `changes` are made."""
        self._start, self._original, self.changes = start, list(sentences), list(changes)
        self.sentences, self.spec = list(sentences), start
        for change in changes:
            kept = [sentence for sentence in self.sentences if sentence not in change.remove]
            self.sentences = [*change.first, *kept, *change.last]
            drop, settings = (
                sorted({*self.spec.drop, *change.drop}),
                self.spec.settings | dict(change.settings),
            )
            self.spec = replace(self.spec, drop=drop, settings=settings)
            if change.gate:
                self.spec = replace(self.spec, gate=change.gate[0], fallback=PlayerSpec(change.gate[1]))
        if self.sentences != self._original:
            self.spec = replace(self.spec, prompt=self._prompt(), prompt_file=None)
        self.configured = self.spec.load_game()
        if start.help and (self.spec.drop, self.spec.settings) != (start.drop, start.settings):
            by_solver = any(each.name == "perfect" for role, each in start.others.items() if role != OPPONENT)
            self.spec = replace(self.spec, help=self.configured.help("route" if by_solver else "seen"))
        self.key = digest([getattr(self.spec, field) for field in ("prompt", "drop", "settings", "gate")])[
            :12
        ]
        self.setup: Setup[Any] = self.configured.setup(start.levels[0], start.seed)

    def having(self, changes: Iterable[Change]) -> "Candidate":
        """The start with these `changes` alone."""
        return Candidate(self._start, self._original, list(changes))

    def changed(self, *changes: Change) -> "Candidate":
        """This candidate with more `changes`. Raises BadInput if its instructions would not be valid."""
        return self.having([*self.changes, *changes])

    def edits_alone(self) -> "Candidate":
        """This candidate with no gate or trimming, and with no sentence that the start did not have."""
        known = set(map(str, self._original))

        def old(sentences: Sequence[Sentence]) -> tuple[Sentence, ...]:
            return tuple(sentence for sentence in sentences if str(sentence) in known)

        edits = (change for change in self.changes if change.origin in EDITS)
        return self.having(replace(each, first=old(each.first), last=old(each.last)) for each in edits)

    def sent(self, role: str) -> list[Sentence]:
        """The sentences that are sent for a `role`, and that a change may remove."""
        own = (each for each in self.sentences if each.role == role and each.text != AS_WRITTEN)
        return [sentence for sentence in own if sentence.group not in self.setup.dropped]

    def asks(self, question: Question, asker: "Candidate") -> Question:
        """A `question` that the candidate `asker` put, as this one would put it. Settings play no part."""
        game, role = self.configured.game, self.configured.game.role_for(question.role)
        old = asker.setup.instructions.get(role, AS_WRITTEN)
        if game.program:
            own = replace(question, instructions=prompts.as_written_in(question.instructions, old))
            return edited_request(self.setup, own)
        new, text = self.setup.instructions[role], question.instructions
        facts, options = self.setup.without_dropped(question.facts, question.options)
        if new != old:  # a user's question may add words of its own
            text = new + text.removeprefix(old) if text.startswith(old) else f"{new}\n\n{text}"
        return replace(question, instructions=text, facts=facts, options=options)

    def diff(self) -> list[str]:
        """The start's sentences against these, a line each, for the roles in which they differ."""
        start, lines = self.having([]), []
        for role in dict.fromkeys(sentence.role for sentence in [*self._original, *self.sentences]):
            old, new = ([str(sentence) for sentence in each.sent(role)] for each in (start, self))
            lines += [f"[{role}]"] if old != new else []
            for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes() if old != new else ():
                lines += [f"{' ' if kind == 'equal' else '-'} {text}" for text in old[a:b]]
                lines += [f"+ {text}" for text in new[c:d] if kind != "equal"]
        return lines

    def _prompt(self) -> str:
        sections = []
        for role in dict.fromkeys(sentence.role for sentence in [*self._original, *self.sentences]):
            old, new = ([s for s in each if s.role == role] for each in (self._original, self.sentences))
            removed = [prompts.without(s.text) for s in old if s.varying and s not in new]
            sections.append("\n".join([f"[{role}]", *_lines(s for s in new if not s.varying), *removed, ""]))
        return "\n".join(sections)


def _lines(sentences: Iterable[Sentence]) -> Iterator[str]:
    for group, run in groupby(sentences, lambda sentence: sentence.group):
        for line in "".join(sentence.text + sentence.after for sentence in run).rstrip().split("\n"):
            yield f"@{group}: {line}" if group else line


def split(role: str, text: str, group: str | None = None) -> list[Sentence]:
    """The sentences of a `text`, for a `role` and perhaps a fact `group`."""
    pieces = _BREAK.split(text.strip())
    spaces = [*pieces[1::2], "\n"]
    return [
        Sentence(role, words, group, after) for words, after in zip(pieces[::2], spaces, strict=True) if words
    ]


def sentences_in(sections: Mapping[str, prompts.Lines]) -> list[Sentence]:
    """The sentences of a prompt's `sections`, by role."""
    return [
        sentence
        for role, lines in sections.items()
        for group, run in groupby(lines, lambda line: line[0])
        for sentence in split(role, "\n".join(text for _, text in run), group)
    ]


def starting_candidate(spec: RunSpec, configured: ConfiguredGame, asked: Sequence[Question]) -> Candidate:
    """The candidate that plays `spec` unchanged. A program's own sentences are taken from what it `asked`."""
    game = configured.game
    sections = prompts.sections(game, game.prompt) | prompts.sections(game, spec.prompt)
    if not game.program:
        return Candidate(spec, sentences_in(sections))
    sentences = []
    for role in game.program.roles:
        lines = sections.get(role, [(None, AS_WRITTEN)])
        texts = Counter(question.instructions for question in asked if question.role == role)
        is_own = "".join(text for _, text in lines).strip() == AS_WRITTEN
        if is_own and len(texts) == 1 and _reads_back(text := next(iter(texts))):
            sentences += split(role, text)
        else:
            sentences += sentences_in({role: lines}) + (_recurring(role, texts) if is_own else [])
    return Candidate(spec, sentences)


def _reads_back(text: str) -> bool:
    """Whether a program's `text` can stand in a file of instructions as it is."""
    return not any(line.strip().startswith(("[", "@", "//", "{")) for line in text.splitlines())


def _recurring(role: str, texts: Counter[str]) -> list[Sentence]:
    """The sentences that are in at least a fifth of a program's varying `texts`, and in several."""
    seen: Counter[str] = Counter()
    for text, times in texts.items():
        seen.update(dict.fromkeys((str(sentence) for sentence in split(role, text)), times))
    least = max(2, texts.total() / 5)
    return [Sentence(role, text, varying=True) for text, times in seen.items() if times >= least]
