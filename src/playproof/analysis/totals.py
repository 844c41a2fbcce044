"""What a run's episodes add up to."""

from array import array
from collections import Counter
from typing import get_args

import numpy as np

from playproof.core.question import Decider
from playproof.storage.records import EpisodeRow


class Totals:
    """Running totals over a run's episodes."""

    def __init__(self) -> None:
        self.finished: Counter[str] = Counter()
        self.completed: Counter[str] = Counter()
        self.ends: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self.decided: Counter[tuple[str, str]] = Counter()
        self.confidence: dict[str, tuple[float, int]] = {}
        self.requests = self.cache_hits = self.unfinished = self.opponents_decisions = 0
        self.hours = 0.0
        self._trajectories = array("q")

    def distinct_trajectories(self) -> int:
        """How many different episodes were played. It frees their hashes, so it can be called only once."""
        ordered, self._trajectories = np.frombuffer(self._trajectories, dtype=np.int64), array("q")
        ordered.sort()
        return min(1, len(ordered)) + int((ordered[1:] != ordered[:-1]).sum())

    def add(self, level: str, row: EpisodeRow) -> None:
        self.ends[row.end] += 1
        self.requests += row.tally.requests
        self.cache_hits += row.tally.cache_hits
        self.hours += row.tally.seconds / 3600
        for role, (total, count) in row.tally.confidence.items():
            so_far = self.confidence.get(role, (0.0, 0))
            self.confidence[role] = (so_far[0] + total, so_far[1] + count)
        for event, times in row.tally.counts.items():
            self.counts[event] += times
        for role, by, times in row.tally.decided:
            if by == "opponent":
                self.opponents_decisions += times
            else:
                self.decided[role, by] += times
        if row.score is None:
            self.unfinished += 1
        else:
            self.finished[level] += 1
            self.completed[level] += row.won
            self._trajectories.append(hash((level, row.fingerprint, row.score.hex())))

    def by_decider(self, role: str | None = None) -> dict[str, int]:
        """How many decisions each decider made, in one `role` or in all."""
        return {
            decider: sum(
                times for (of, by), times in self.decided.items() if by == decider and role in (None, of)
            )
            for decider in get_args(Decider)
            if decider != "opponent"
        }
