"""Playing recorded episodes again where no other episode has been played, which shows state that survives."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, takewhile, zip_longest
from math import isclose
from time import monotonic

import msgspec
from msgspec import Struct

from playproof import games
from playproof.adapters.asking import MOST_DECISIONS
from playproof.core import processes, watchdog
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput
from playproof.core.game import Origin
from playproof.execution.replay import played_again
from playproof.execution.roles import StopEpisode, play_by_code
from playproof.execution.workers.batches import job_for, playable
from playproof.spec.run import RunSpec
from playproof.storage.records import EpisodeRow, episode_row

_FIRST_EPISODES = 3
_SAME, _DIFFERS, _FAILED = b"=", b"!", b"?"


class Case(Struct, frozen=True):
    """A recorded episode, with the specification of its run."""

    spec: RunSpec
    row: EpisodeRow

    @property
    def fault(self) -> str:
        level, seed = self.spec.place(self.row.number)
        return (
            f"state is carried between episodes, since the same choices gave another episode when they were "
            f"played afresh (level {level}, seed {seed}): make all state anew in each episode or reset, "
            "draw only from its `rng` or `seed`, and sort any set before you use its order"
        )


class _Task(Struct, frozen=True):
    jobs: list[bytes]
    rows: list[tuple[int, EpisodeRow]]  # each after its job's place
    least: int
    seconds: float


# For a game that may exist in this process alone: how it played before a command, and whether that changed.
_before: dict[Origin | None, list[Case]] = {}
_spoiled: dict[Origin | None, Case] = {}


def sampled(spec: RunSpec, configured: ConfiguredGame, episodes: int) -> Iterator[Case]:
    """Play the first so many `episodes` of `spec`, whose player is plain code, up to an endless one."""

    def watch(number: int, *_: object) -> None:
        if number >= MOST_DECISIONS:
            raise StopEpisode

    with suppress(StopEpisode):
        for number in range(episodes):
            played = play_by_code(configured, spec.player.name, *spec.place(number), watch)
            yield Case(spec, episode_row(number, played, None))


def note_how_it_plays(spec: RunSpec) -> Case | None:
    """Record random play of `spec` before a command plays. Returns a case that has failed before."""
    if spec.origin not in _spoiled and not games.files_of(spec.origin):
        _before[spec.origin] = list(sampled(spec, spec.load_game(), _FIRST_EPISODES))
    return _spoiled.get(spec.origin)


def changed_here(origin: Origin | None) -> list[Case]:
    """The episodes noted before this command that no longer play as they did. It is remembered."""
    return _differing_here(_before.get(origin, ()))


def by_turns(groups: Iterable[Sequence[Case]]) -> list[Case]:
    """The first of each of the `groups`, then the second of each, and so on."""
    return [case for case in chain(*zip_longest(*groups)) if case]


def differing(cases: Sequence[Case], least: int, seconds: float) -> list[Case]:
    """The `cases` that play differently afresh. After the first `least`, so many `seconds` are spent."""
    found = elsewhere(cases, least, seconds)
    return here(cases, least, seconds) if found is None else found


def elsewhere(cases: Sequence[Case], least: int, seconds: float) -> list[Case] | None:
    """The `cases` that play differently in a new process, or None if the game cannot be played there.

    Any thread may call it. The other arguments are as for `differing`.
    """
    marks = _marks(cases, least, seconds)
    found = [case for case, mark in zip(cases, marks, strict=False) if mark == ord(_DIFFERS)]
    if found:  # a fork shares its open files, so a process of its own has the last word
        return found if _marks(found[:1], 1, 0) == _DIFFERS else None
    return [] if marks and _FAILED not in marks else None


def here(cases: Sequence[Case], least: int, seconds: float) -> list[Case]:
    """The `cases` that play differently in this process, where carried state shows as a change."""
    found = [case for origin in {case.spec.origin for case in cases} for case in changed_here(origin)]
    deadline = monotonic() + seconds
    return found + _differing_here(
        chain(cases[:least], takewhile(lambda _: monotonic() < deadline, cases[least:]))
    )


def _differing_here(cases: Iterable[Case]) -> list[Case]:
    found = []
    for case in cases:
        try:
            configured = case.spec.load_game()
        except BadInput:  # a stored baseline's code, or a file that has been edited since
            continue
        if not _same(configured, case):
            found.append(case)
            if case.spec.origin in _before:  # a file is checked in a new process each time
                _spoiled.setdefault(case.spec.origin, case)
    return found


def _same(configured: ConfiguredGame, case: Case) -> bool:
    played = played_again(configured, case.spec, case.row)
    if played.outcome and case.row.score is not None and not isclose(played.outcome.score, case.row.score):
        return False
    return played.fingerprint == case.row.fingerprint


def _marks(cases: Sequence[Case], least: int, seconds: float) -> bytes:
    """A mark for each case that a new process played."""
    specs = {id(case.spec): case.spec for case in cases}
    if not all(spec.origin and spec.origin.address for spec in specs.values()):
        return b""
    rows = [(list(specs).index(id(case.spec)), case.row) for case in cases]
    return subprocess.run(
        processes.command_calling(__name__, "tell"),
        input=msgspec.msgpack.encode(_Task(list(map(job_for, specs.values())), rows, least, seconds)),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=processes.environment(),
        start_new_session=True,  # Ctrl-C is ours to act on
    ).stdout


def tell() -> None:
    """Play the cases on standard input, in the new process. Each episode gets a fork of the loaded game."""
    task = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=_Task)
    marks = os.dup(1)
    os.dup2(2, 1)
    watchdog.own_the_process()
    matches = {}
    for job, packed in enumerate(task.jobs):
        with suppress(BadInput):
            matches[job] = (spec := playable(packed), spec.load_game())
    if not matches:
        return
    # The game's own threads would be missing from a fork.
    threaded = any(
        t.name != watchdog.__name__ for t in threading.enumerate() if t is not threading.main_thread()
    )
    deadline = monotonic() + task.seconds

    def play(job: int, row: EpisodeRow) -> None:
        mark = _FAILED if job in matches else _SAME  # a stored baseline's code may be gone
        with suppress(Exception):
            spec, configured = matches[job]
            mark = _SAME if _same(configured, Case(spec, row)) else _DIFFERS
        os.write(marks, mark)

    for at, (job, row) in enumerate(task.rows):
        if watchdog.has_stalled or (at >= task.least and monotonic() > deadline):
            break
        if threaded or len(task.rows) == 1:
            play(job, row)
        elif not (fork := os.fork()):
            watchdog.start()
            watchdog.own_the_process()
            play(job, row)
            os._exit(watchdog.has_stalled)
        elif os.waitpid(fork, 0)[1]:
            os.write(marks, _FAILED)
            break
    if threaded or watchdog.has_stalled:  # Python would wait for those threads
        os._exit(0)
