"""Where the caverns come from: ours, the generator, the user's text files, or the user's copy of the game."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from playproof.core.errors import BadInput
from playproof.games.miner.engine.cavern import Cavern
from playproof.games.miner.files.cavern_file import SUFFIX, built_in, read_cavern
from playproof.games.miner.files.original import read_original

_TWENTY = tuple(str(number) for number in range(1, 21))


class Source(Struct, frozen=True):
    """A set of caverns, with the words and the digest that results show for it."""

    levels: tuple[str, ...]
    cavern: Callable[[int], Cavern]  # by level number
    where: str
    digest: str = ""


def source_of(source: str | None, generate: int | None) -> Source:
    """The caverns that the settings `source` and `generate` name."""
    if source is None:
        return _ours() if generate is None else _generated(generate)
    if generate is not None:
        raise BadInput("the settings source and generate both name the caverns: keep one")
    path = Path(source)
    try:
        files = sorted(f for f in path.iterdir() if f.suffix.lower() == SUFFIX) if path.is_dir() else [path]
        stamps = tuple((file, file.stat().st_mtime_ns, file.stat().st_size) for file in files)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if not files:
        raise BadInput(f"{path} holds no {SUFFIX} file")
    return _from_files(stamps)


@cache
def _ours() -> Source:
    files = built_in()
    return Source(
        _named(files), cache(lambda number: read_cavern(files[number - 1])), "on playproof's own caverns"
    )


@lru_cache(maxsize=8)
def _generated(seed: int) -> Source:
    from playproof.games.miner import generator

    cavern = cache(lambda number: generator.generated(seed, number))
    return Source(_TWENTY, cavern, "on generated caverns", f"generator {generator.VERSION}")


@lru_cache(maxsize=8)
def _from_files(stamps: tuple[tuple[Path, int, int], ...]) -> Source:
    files = [file for file, _, _ in stamps]
    if files[0].suffix.lower() in (SUFFIX, ".txt"):
        caverns, where = [read_cavern(file) for file in files], "on your own caverns"
    else:
        caverns, where = read_original(files[0]), "on the real caverns"
    digest = sha256(b"".join(cavern.layout.tobytes() + cavern.start.tobytes() for cavern in caverns))
    return Source(_named(caverns), lambda number: caverns[number - 1], where, digest.hexdigest()[:16])


def _named(levels: Sequence[object]) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, len(levels) + 1))
