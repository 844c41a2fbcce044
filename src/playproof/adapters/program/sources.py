"""Finding a program's source files: to notice an edit, and to show the line that fixes its address."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import islice, pairwise
from pathlib import Path

from playproof.adapters.program.environment import ADDRESS_VARIABLES
from playproof.core import user_files
from playproof.core.errors import BadInput
from playproof.core.keys import without_keys

_SCRIPTS = (".js", ".mjs", ".cjs", ".ts", ".mts")
_READS_THE_ADDRESS = {
    ".py": 'os.environ["TYPESAFE_BASE_URL"]',
    ".go": 'os.Getenv("TYPESAFE_BASE_URL")',
    ".rs": 'std::env::var("TYPESAFE_BASE_URL").unwrap()',
    ".rb": 'ENV["TYPESAFE_BASE_URL"]',
    ".java": 'System.getenv("TYPESAFE_BASE_URL")',
    ".sh": '"$TYPESAFE_BASE_URL"',
    **dict.fromkeys(_SCRIPTS, "process.env.TYPESAFE_BASE_URL"),
}
_RELATIVE_IMPORT = re.compile(r"""(?:from|import|require)\s*\(?\s*["'](\.{1,2}/[^"'\n]+)["']""")
_FIXED_ADDRESS = re.compile(
    r"""(["'`])https?://(?:[^"'`/\s]*(?:typesafe|ai-gateway|codiv|openrouter|openai)[^"'`/\s]*"""
    r"""|[^"'`/\s]+(?=[^"'`\s]*/(?:systemone|decision-model|chat/completions)))([^"'`\s]*)\1"""
)
_BASE_URL = re.compile(r"""base_?url\s*[=:]\s*(["'`])https?://[^"'`/\s]+([^"'`\s]*)\1""", re.IGNORECASE)
_VARIABLE = re.compile(rf"""(?:["']|env\.|\$\{{?)({"|".join(ADDRESS_VARIABLES)})\b""")
_NOT_ITS_OWN = {"node_modules", "venv", "target", "vendor", "tests", "test", "__pycache__"}
_MOST_FOLDERS, _LARGEST = 300, 1 << 20


def words_of(command: str) -> list[str]:
    """The words of a `command`, split as a shell would, though none is used."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise BadInput(f"the program's command cannot be split into words: {error}") from None
    if not words or "\0" in command:
        raise BadInput('write a program as "program:COMMAND ARGUMENTS"')
    return [os.path.expanduser(word) if word.startswith("~/") else word for word in words]  # noqa: PTH111


def source_files(words: Sequence[str], folder: Path) -> tuple[str, ...]:
    """The files of code that a command's `words` name, and all that they import, relative to `folder`."""
    named = [folder / word for word in words if word.endswith(tuple(_READS_THE_ADDRESS))]
    if "/" in words[0]:
        named.append(folder / words[0])
    for module in (second.replace(".", "/") for first, second in pairwise(words) if first == "-m"):
        ends = (".py", "/__main__.py")
        named += [root / f"{module}{end}" for root in (folder, folder / "src") for end in ends]
    found = [file for file in named if os.path.isfile(file)]  # noqa: PTH113  (Path's raises for a long name)
    for file in list(found):
        with suppress(BadInput):  # it may be written for a later Python than this
            if file.suffix == ".py":
                found += user_files.sources(file, [*user_files.roots_of(file), folder])
    for file in found:
        for name in _RELATIVE_IMPORT.findall(_text(file)) if file.suffix in _SCRIPTS else ():
            tried = ((file.parent / f"{name}{end}").resolve() for end in ("", *_SCRIPTS, "/index.js"))
            found += [
                path for path in tried if path.suffix in _SCRIPTS and path.is_file() and path not in found
            ]
    inside = (file.relative_to(folder) if file.is_relative_to(folder) else file for file in found)
    return tuple(dict.fromkeys(map(str, inside)))


def code_digest(folder: str, files: Iterable[str]) -> str:
    """A digest of the `files` in `folder` as they are now. A large one goes by its size and time."""
    digest = sha256()
    for path in (Path(folder, file) for file in files):
        with suppress(OSError):
            status = path.stat()
            digest.update(path.read_bytes() if status.st_size < _LARGEST else b"%d" % status.st_mtime_ns)
            digest.update(b"%d" % status.st_size)
    return digest.hexdigest()[:12]


def how_to_redirect(folder: str, files: Iterable[str]) -> str:
    """Advice for a program that sent us nothing, with the line to change if one of its files has it."""
    own = [Path(folder, file) for file in files]
    for file in (*own, *_nearby(Path(folder))):
        reads = _READS_THE_ADDRESS.get(file.suffix)
        for number, line in enumerate(_text(file).splitlines() if reads else (), 1):
            found = _FIXED_ADDRESS.search(line) or _BASE_URL.search(line)
            if found and not line.lstrip().startswith(("#", "//", "*")):
                path = found[2] and (f'"{found[2]}"' if file.suffix == ".sh" else f' + "{found[2]}"')
                start = found.start(1) - line[: found.start(1)].endswith(("(f", " f", "=f"))
                changed = f"{line[:start]}{reads}{path}{line[found.end() :]}"
                why = "Its address seems fixed. In"
                if variable := _VARIABLE.search(_text(file)):  # so the address may be only a default
                    why = (
                        f"It reads {variable[1]}, so first check that the command gets as far as calling "
                        "the model. If it does, in"
                    )
                return without_keys(
                    f"\n{why} {os.path.relpath(file, folder)}, change line {number}"
                    f"\n  from: {line.strip():.300}\n  to:   {changed.strip():.300}"
                )
    return (
        "\nIts client must take its address from TYPESAFE_BASE_URL. If its code fixes one, change that to "
        """os.environ["TYPESAFE_BASE_URL"] + "/v1/systemone", or the like in its language. If it takes a """
        """flag or another variable, pass {url} there, as in --set env='{"MODEL_URL": "{url}"}'."""
    )


def _nearby(folder: Path) -> Iterator[Path]:
    for place, folders, names in islice(os.walk(folder), _MOST_FOLDERS):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_ITS_OWN)
        yield from (Path(place, name) for name in sorted(names))


def _text(file: Path) -> str:
    with suppress(OSError):
        if file.is_file() and file.stat().st_size < _LARGEST:
            return file.read_text(errors="replace")
    return ""
