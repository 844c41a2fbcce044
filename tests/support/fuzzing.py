"""Ways to spoil a good input, and a cap on what reading it may take."""

import json
import os
import resource
import signal
from contextlib import contextmanager
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

CPU_SECONDS, MORE_MEMORY = 10, 512 << 20
CAMPAIGN = int(os.environ.get("PLAYPROOF_FUZZ", 0))

# A campaign draws new inputs each time. The default is seeded, like every other test.
fuzz = settings(
    max_examples=CAMPAIGN or 60, derandomize=not CAMPAIGN, suppress_health_check=list(HealthCheck)
)


@contextmanager
def capped():
    """CPU time, so that a busy machine cannot trip it."""

    def too_slow(*_):
        raise AssertionError(f"it took more than {CPU_SECONDS} s")

    data_now = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    limits, handler = resource.getrlimit(resource.RLIMIT_DATA), signal.signal(signal.SIGPROF, too_slow)
    resource.setrlimit(resource.RLIMIT_DATA, (data_now + MORE_MEMORY, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_DATA, limits)


_SIGNS = [*"\0\t\n\r\x1b \"'#%,-./:;=@[\\]{}~?\ufeff\u2028İß²٣😀", "a.", "\\u0000"]
_NUMBERS = ["0", "-1", "255", "1e999", "5e-324", "nan", "inf", "null", "true", "9" * 30, "9" * 5000]
PIECES = st.sampled_from(_SIGNS) | st.sampled_from(_NUMBERS) | st.text(max_size=3)


@st.composite
def mutated(draw, samples):
    """Text or bytes, with a few stretches replaced, moved or repeated."""
    data = draw(st.sampled_from(samples))
    pieces = PIECES if isinstance(data, str) else PIECES.map(str.encode) | st.binary(max_size=3)
    places = draw(st.randoms(use_true_random=True))  # spread evenly, where st.integers favours the ends
    for _ in range(draw(st.integers(1, 3))):
        at, source = (places.randint(0, min(len(data), places.choice((120, len(data))))) for _ in "ab")
        piece = draw(pieces | st.just(data[source : source + places.randint(0, 40)]))
        piece *= draw(st.sampled_from((1, 1, 1, 1, 2, 70, 30_000 // (len(piece) or 1))))
        data = data[:at] + piece + data[at + places.choice((0, 1, len(piece), 9, len(piece), 9999)) :]
    return data


def _nested(depth):
    return f"<{depth} deep>"  # put in as text, which json.dumps could not write


_DEPTHS = (60, 70, 300, 900, 950, 5000)
ODD = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | PIECES | st.sampled_from(_DEPTHS).map(_nested),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(PIECES, inner, max_size=2),
    max_leaves=3,
)


def _slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


def _as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_toml(key)} = {_as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_toml, value)) + "]"
    if value is None:
        return "2027-01-02"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def toml_of(document):
    return "\n".join(f"{_as_toml(key)} = {_as_toml(value)}" for key, value in document.items())


@st.composite
def reshaped(draw, samples, write=json.dumps):
    """A document with a few values dropped, swapped or replaced, so that it gets past the syntax."""
    document = json.loads(json.dumps(draw(st.sampled_from(samples))))
    places = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 2))):
        if slots := list(_slots(document)):
            (owner, key), (other, other_key) = places.choices(slots, k=2)
            how = draw(st.sampled_from(("replace", "edit", "swap", "drop")))
            if how == "drop":
                del owner[key]
            elif how == "edit" and isinstance(owner[key], str):
                owner[key] = draw(mutated([owner[key]]))
            else:
                owner[key] = json.loads(json.dumps(other[other_key])) if how == "swap" else draw(ODD)
    text = write(document)
    for depth in _DEPTHS:
        text = text.replace(f'"{_nested(depth)}"', "[" * depth + "]" * depth)
    return text


def spoiled(samples, write=json.dumps):
    """A document's bytes, spoiled in its shape or in its syntax."""
    return reshaped(samples, write).map(str.encode) | mutated([write(each).encode() for each in samples])
