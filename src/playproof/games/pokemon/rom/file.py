"""The user's ROM file. Every address in this package holds for one release only, so no other is accepted."""

from hashlib import sha1
from pathlib import Path

from playproof.core.errors import BadInput

RED_SHA1 = "ea9bcae617fdf159b045185467ae58b2e4a48b9a"
RED_SIZE = 1 << 20

_TITLE = slice(0x134, 0x144)
_ARCHIVES = (b"PK\x03\x04", b"7z\xbc\xaf", b"Rar!", b"\x1f\x8b")
_OTHER_GAMES = {
    b"POKEMON BLUE": "Blue",
    b"POKEMON GREEN": "Green",
    b"POKEMON YEL": "Yellow",
    b"POKEMON_GLD": "Gold",
    b"POKEMON_SLV": "Silver",
    b"PM_CRYSTAL": "Crystal",
}
_ADVANCE_TITLE = slice(0xA0, 0xAC)


def read_rom(file: str) -> bytes:
    """The ROM in `file`, if it is the one release that is supported."""
    try:
        path = Path(file).expanduser()
        if path.exists() and not path.is_file():
            raise BadInput(f"the ROM {file} is not a file: name the .gb file itself")
        with path.open("rb") as stream:
            data = stream.read(RED_SIZE + 1)
    except OSError as error:
        raise BadInput(f"the ROM {file} cannot be read: {error.strerror}") from None
    except (RuntimeError, ValueError) as error:
        raise BadInput(f"the ROM {file!r} cannot be read: {error}") from None
    if sha1(data, usedforsecurity=False).hexdigest() != RED_SHA1:
        raise BadInput(f"{file} is {_what(data)}: only the English Pokemon Red works (SHA-1 {RED_SHA1})")
    return data


def _what(data: bytes) -> str:
    if data.startswith(_ARCHIVES):
        return "an archive, so unpack it first"
    for title, game in _OTHER_GAMES.items():
        if data[_TITLE].startswith(title):
            return f"Pokemon {game}"
    if data[_ADVANCE_TITLE].startswith(b"POKEMON"):
        return "a Game Boy Advance game"
    if len(data) > RED_SIZE:
        return "larger than the game's 1 MiB"
    if data[_TITLE].startswith(b"POKEMON RED"):
        return "Pokemon Red in another language, or a patched or damaged copy"
    return "not Pokemon Red"
