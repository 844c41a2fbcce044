"""A slow world behind its snapshots, so that an episode that is played again catches up at once.

The agent always runs from the start. While it acts as it did before, it is given the recorded views and the
world stands still. At its first other action the world is restored, to exactly where play would have left it.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import blake2b
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from playproof.agents.adventure import segments
from playproof.agents.adventure.segments import Segment
from playproof.agents.adventure.world import RestorableWorld, View
from playproof.core.game import Picture, Snapshots

SEGMENT_SECONDS = 240  # of play at the game's own speed

_Verb = Literal[
    "step", "talk", "fight", "use", "switch", "run", "use_on", "discard", "lead", "fly", "deposit", "withdraw"
]
_VERBS = frozenset(get_args(_Verb))
_pack, _unpack = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(tuple[_Verb, list[Any]]).decode


class _Timeline:
    """An episode's actions so far, and the way to bring a world to any point among them."""

    def __init__(self, start: Callable[[], RestorableWorld], snapshots: Snapshots) -> None:
        self.start, self._snapshots = start, snapshots
        self.actions: list[bytes] = []
        self.marks: list[tuple[int, bytes]] = []  # of each segment: the actions before it, and their digest

    def restored(self, world: RestorableWorld, to: int) -> RestorableWorld:
        """The `world` after this many actions, from the last snapshot before then, or else a new one."""
        for number in reversed(range(bisect_right(self.marks, to, key=lambda mark: mark[0]))):
            at, history = self.marks[number]
            if segment := segments.load(self._snapshots, number, history):
                world.load(segment.state)
                return self.played(world, at, to)
        world.close()
        return self.played(self.start(), 0, to)

    def played(self, world: RestorableWorld, since: int, to: int) -> RestorableWorld:
        for verb, arguments in map(_unpack, self.actions[since:to]):
            getattr(world, verb)(*arguments)
        return world


class _Camera:
    """A second world, which plays a stretch again for its pictures."""

    def __init__(self, timeline: _Timeline) -> None:
        self._timeline = timeline
        self._world: RestorableWorld | None = None
        self._at: int | None = None

    def film(self, since: int, to: int) -> Iterable[Picture]:
        world, at, self._at = self._world or self._timeline.start(), self._at, None
        if at != since:
            world = self._timeline.restored(world, since)
            world.pictures()  # it films from the first call
        self._world = self._timeline.played(world, since, to)
        self._at = to
        return world.pictures()


class _Footage(Struct, frozen=True):
    """The pictures of a stretch, which are taken each time that they are read."""

    camera: _Camera
    since: int
    to: int

    def __iter__(self) -> Iterator[Picture]:
        return iter(self.camera.film(self.since, self.to))


class RecordedWorld:
    """The world that `start` makes, with all of its actions recorded in `snapshots`."""

    def __init__(self, start: Callable[[], RestorableWorld], snapshots: Snapshots) -> None:
        self._snapshots, self._timeline = snapshots, _Timeline(start, snapshots)
        self._world = start()
        self.atlas, self._view = self._world.atlas, self._world.view()
        self._world_at = 0  # the actions that the world itself has been through
        self._history = blake2b(digest_size=16)
        self._distinct: dict[bytes, bytes] = {}  # there are few, so each is held once
        self._camera = _Camera(self._timeline)
        self._filmed_to: int | None = None
        self._unsaved = False
        self._segment = self._next_segment()

    def __getattr__(self, verb: str) -> Callable[..., None]:
        if verb not in _VERBS:
            raise AttributeError(verb)
        return partial(self._act, verb)

    def view(self) -> View:
        return self._view

    def pictures(self) -> Iterable[Picture]:
        since, self._filmed_to = self._filmed_to, len(self._timeline.actions)
        return _Footage(self._camera, self._filmed_to if since is None else since, self._filmed_to)

    def close(self) -> None:
        self._save()
        self._world.close()

    def _act(self, verb: str, *arguments: object) -> None:
        if self._view.seconds - self._segment.view.seconds >= SEGMENT_SECONDS:
            self._save()
            self._segment = self._next_segment()
        actions, segment, action = self._timeline.actions, self._segment, _pack((verb, arguments))
        within = len(actions) - self._timeline.marks[-1][0]
        if segment.actions[within : within + 1] == [action]:
            self._view = segments.changed(self._view, segment.changes[within])
        else:
            world = self._caught_up()
            getattr(world, verb)(*arguments)
            before, self._view = self._view, world.view()
            segment.actions[within:], segment.changes[within:] = (
                [action],
                [segments.change(before, self._view)],
            )
            self._world_at, self._unsaved = len(actions) + 1, True
        actions.append(self._distinct.setdefault(action, action))
        self._history.update(action)

    def _next_segment(self) -> Segment:
        marks, history = self._timeline.marks, self._history.digest()
        segment = segments.load(self._snapshots, len(marks), history)
        if segment is None or segment.view != self._view:
            segment = Segment(history, self._caught_up().save(), self._view)
            segments.save(self._snapshots, len(marks), segment)  # at once, for the camera
        marks.append((len(self._timeline.actions), history))
        return segment

    def _caught_up(self) -> RestorableWorld:
        timeline, now = self._timeline, len(self._timeline.actions)
        if self._world_at != now:
            self._world, self._world_at = timeline.restored(self._world, now), now
        return self._world

    def _save(self) -> None:
        if self._unsaved:
            segments.save(self._snapshots, len(self._timeline.marks) - 1, self._segment)
            self._unsaved = False
