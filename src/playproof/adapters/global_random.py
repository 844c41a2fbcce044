"""A state of its own in the global generators of `random` and numpy, for each episode that seeds them.

Saving a state costs more than a step of most games. So it begins only once a game is seen to seed a
generator, which takes a look at one attribute. An episode starts from an unpredictable state, so the checks
still find a game that draws before it seeds.
"""

import random
import sys
import threading
from typing import Any

_PYTHON: Any = random.seed.__self__  # type: ignore[attr-defined]
_ENTROPY = random.SystemRandom()
_LOCK = threading.RLock()  # the web app steps its episodes on several threads


def _numpy_random() -> Any:
    """`numpy.random`, or None until it is loaded. It is in `sys.modules` before it has finished loading."""
    numpy = sys.modules.get("numpy")
    return numpy and numpy.__dict__.get("random")


class _PythonState:
    """One episode's state in `random`."""

    def __init__(self) -> None:
        self._own: Any = None
        self._outer: Any = None

    def enter(self) -> None:
        self._outer = random.getstate()
        if self._own:
            random.setstate(self._own)
        else:
            random.seed(_ENTROPY.getrandbits(64))

    def leave(self) -> None:
        self._own = random.getstate()
        random.setstate(self._outer or random.Random().getstate())


class _NumpyState:
    """One episode's state in `numpy.random`. It swaps the bit generator, which is quicker than its state."""

    def __init__(self) -> None:
        self._numpy = _numpy_random()
        self._own = self._outer = self._numpy.MT19937()
        self._state = {"has_gauss": False}

    def enter(self) -> None:
        self._outer = self._numpy.get_bit_generator()
        self._numpy.set_bit_generator(self._own)
        if self._state["has_gauss"]:  # normal numbers come in pairs, and a swap discards the spare one
            self._numpy.set_state(self._state)

    def leave(self) -> None:
        self._own, self._state = self._numpy.get_bit_generator(), self._numpy.get_state(legacy=False)
        self._numpy.set_bit_generator(self._outer)


Seeded = set[type[_PythonState] | type[_NumpyState]]


class GlobalRandom:
    """The global generators, as one episode sees them. Each step runs between `enter` and `leave`.

    Seeding `random` discards its spare normal number, and seeding numpy its seed sequence. So `enter` makes
    sure that each has one, and `leave` looks whether it is gone.
    """

    def __init__(self, seeded: Seeded) -> None:
        """`seeded` are the generators that the game is known to seed. Its episodes share the set."""
        self._seeded = seeded
        self._states = {kind: kind() for kind in tuple(seeded)} if seeded else {}
        self._spare = self._bits = None
        self._numpy: Any = None

    def enter(self) -> None:
        if states := self._states:
            _LOCK.acquire()
            for state in states.values():
                state.enter()
        if _PYTHON.gauss_next is None and _PythonState not in states:
            _PYTHON.gauss_next = _ENTROPY.normalvariate()
        self._spare = _PYTHON.gauss_next
        numpy = self._numpy = self._numpy or _numpy_random()
        if numpy:
            self._bits = bits = numpy.get_bit_generator()
            if bits.seed_seq is None and _NumpyState not in states:
                self._bits = twin = numpy.MT19937()
                twin.state = bits.state
                numpy.set_bit_generator(twin)

    def leave(self) -> None:
        states, locked = self._states, bool(self._states)
        if _PYTHON.gauss_next is not self._spare and _PythonState not in states:
            states[_PythonState] = _PythonState()
        numpy = self._numpy = self._numpy or _numpy_random()
        if numpy and _NumpyState not in states:
            bits = numpy.get_bit_generator()
            if bits.seed_seq is None or (self._bits is not None and bits is not self._bits):
                states[_NumpyState] = _NumpyState()
        if states:
            self._seeded.update(states)
            for state in states.values():
                state.leave()
        if locked:
            _LOCK.release()
