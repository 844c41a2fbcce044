"""A reply's latency without the time that it lost to our own other requests."""

from dataclasses import dataclass, field
from math import exp, log, log2, sqrt

_ALONE = 1.05  # requests in flight, on average over a request's life
_ENOUGH_ALONE = 3
_NOTICEABLE = log(1.1)
_MEMORY = 12  # replies. An endpoint's speed drifts, so older ones fade


@dataclass
class _Mean:
    """A running mean of the logarithms of latencies."""

    count: int = 0
    value: float = 0.0

    def add(self, value: float) -> None:
        self.count = min(self.count + 1, _MEMORY)
        self.value += (value - self.value) / self.count


@dataclass
class _Kind:
    """Replies to questions of one role and about one size."""

    alone: _Mean = field(default_factory=_Mean)
    crowded: dict[int, _Mean] = field(default_factory=dict)  # by how many were in flight
    variance: _Mean = field(default_factory=_Mean)
    doubtful: float = 0.0  # towards the next request that goes alone, at 1


class Stopwatch:
    """Compares replies that had company with those that had none, and takes out the difference."""

    def __init__(self) -> None:
        self.wants_one_alone = False
        self._kinds: dict[tuple[str, int], _Kind] = {}
        self._replies = self._in_flight = 0
        self._busy = self._since = 0.0  # the time that all requests have spent in flight, until when

    def start(self, now: float) -> tuple[float, float]:
        """A request is sent. Returns what `stop` needs."""
        self._advance(now, 1)
        return now, self._busy

    def stop(self, started: tuple[float, float], now: float) -> float:
        """A request has ended. Returns how many were in flight meanwhile, on average."""
        self._advance(now, -1)
        return (self._busy - started[1]) / (now - started[0]) if now > started[0] else 1

    def own_latency(self, took: float, crowd: float, role: str, size: int, roomy: bool) -> float:
        """What a reply would have taken with no other request in flight.

        Args:
            took: Its seconds.
            crowd: What `stop` returned for it.
            role: Its question's role.
            size: Its request's bytes.
            roomy: The endpoint seems to take many requests at once, so a slowdown needs firm evidence.
        """
        if took <= 0:
            return took
        kind = self._kinds.setdefault((role, size.bit_length() // 2), _Kind())
        self._replies += 1
        alone = crowd < _ALONE
        if alone and self._replies == 2:  # the first also waited for a connection, or for a model to load
            kind.alone = _Mean()
        mean = kind.alone if alone else kind.crowded.setdefault(round(3 * log2(crowd)), _Mean())
        if mean.count:
            kind.variance.add((log(took) - mean.value) ** 2 * mean.count / (mean.count + 1))
        mean.add(log(took))
        if alone:
            self.wants_one_alone, kind.doubtful = False, 0.0
            return took

        slowdown = 1.0
        if kind.alone.count:
            gap = mean.value - kind.alone.value
            error = sqrt(kind.variance.value * (1 / kind.alone.count + 1 / mean.count))
            if gap > _NOTICEABLE + (3 * error if roomy else 0):
                slowdown = min(exp(gap), crowd)
        if slowdown > 1 or (kind.alone.count < _ENOUGH_ALONE and not roomy):
            # A request that goes alone idles the endpoint's other slots: the more of them, the rarer it is.
            slots = crowd / slowdown
            kind.doubtful += 1 / max(crowd, slots * min(4 * slots, 30))
            self.wants_one_alone |= kind.doubtful >= 1
        return took / slowdown

    def _advance(self, now: float, change: int) -> None:
        self._busy += self._in_flight * (now - self._since)
        self._since = now
        self._in_flight += change
