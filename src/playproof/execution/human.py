"""A person's play, as a run of the player `human`. Each choice is on disk before it is played."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from playproof.core.episode import Watcher
from playproof.core.errors import BadInput
from playproof.core.question import Answer
from playproof.execution import single
from playproof.execution.roles import as_other, code_players
from playproof.execution.stepping import OpenEpisode
from playproof.spec.player import HUMAN
from playproof.spec.run import RunSpec
from playproof.storage.database import home
from playproof.storage.records import Run
from playproof.storage.store import Store

_FACTS_ONLY = "A person played, and was shown only what a model is shown."
_SAW_THE_GAME = "A person played, and saw the game itself, which a model does not."
_SAME_DEAL = "An episode's games have the same deal, which a person can remember and a model cannot."


def for_a_person(spec: RunSpec, facts_only: bool) -> RunSpec:
    """`spec` with a person as its player, who sees only the facts if `facts_only`."""
    remarks = [*spec.remarks, _FACTS_ONLY if facts_only else _SAW_THE_GAME]
    if spec.seats:
        remarks.append(_SAME_DEAL)
    return replace(spec, player=HUMAN, remarks=remarks)


def sees_facts_only(spec: RunSpec) -> bool:
    """Whether the person who plays `spec` is shown only what a model is shown."""
    return _FACTS_ONLY in spec.remarks


def unfinished(store: Store) -> Iterator[tuple[Run, int]]:
    """Each run that has an episode under way, with that episode's number. The latest comes last."""
    for draft in sorted(_drafts().glob("*.jsonl"), key=lambda draft: draft.stat().st_mtime):
        ref, _, number = draft.stem.partition("-")
        with suppress(BadInput, ValueError):  # its run has been deleted
            yield store.find(ref), int(number)


def forget_moves(run: Run) -> None:
    """Delete the moves of the `run`'s episodes that are still under way."""
    for draft in _drafts().glob(f"{run.ref}-*.jsonl"):
        draft.unlink()


class HumanSession:
    """A person's episode, which goes on where it was left. Nothing is stored before the first choice."""

    def __init__(self, spec: RunSpec, run: Run | None = None, number: int = 0) -> None:
        self.spec, self.run, self.number, self.configured = spec, run, number, spec.load_game()
        self.watch: Watcher | None = None  # for the turns from now on
        self._open = ExitStack()
        self._draft: BinaryIO | None = None

    def start(self) -> None:
        self._store = self._open.enter_context(Store(create=True))
        if self.run:
            self._store.claim(self.run)
        setup = self.configured.setup(*self.spec.place(self.number))
        code = code_players(self.configured.game, setup, "random", self.spec.others)
        others = {role: as_other(code[role], role, self.spec, setup.seed) for role in self.spec.others}
        self.episode = OpenEpisode(
            self.configured, setup, lambda *turn: self.watch and self.watch(*turn), others
        )
        self._open.callback(self.episode.close)
        for answer in self._earlier():
            self._play(answer)

    def choose(self, choice: str, seconds: float) -> None:
        """Store and play the person's `choice`, which took so many `seconds`."""
        self.run = self.run or single.begin(self._store, self.spec)
        if not self._draft:
            _drafts().mkdir(exist_ok=True)
            self._draft = self._open.enter_context(self._path(self.run).open("ab", buffering=0))
        answer = Answer(choice, latency=seconds)
        self._draft.write(b"\n" + msgspec.json.encode(answer))  # so that a torn line stays alone
        self._play(answer)

    def close(self) -> None:
        self._open.close()

    def _earlier(self) -> Iterator[Answer]:
        if self.run and self._path(self.run).exists():
            for line in self._path(self.run).read_bytes().splitlines():
                with suppress(msgspec.DecodeError):  # it was never played
                    yield msgspec.json.decode(line, type=Answer)

    def _play(self, answer: Answer) -> None:
        self.episode.answer(answer)
        if self.run and self.episode.played:
            single.finish(self._store, self.run, self.number, self.episode.played)
            self._path(self.run).unlink()

    def _path(self, run: Run) -> Path:
        return _drafts() / f"{run.ref}-{self.number}.jsonl"


def _drafts() -> Path:
    return home() / "unfinished"
