"""Running a user's Python file, and finding the other files that it depends on."""

import ast
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from hashlib import sha256
from importlib.util import cache_from_source
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import ClassVar

from playproof.core.errors import BadInput, GameFault
from playproof.core.user_code import located

_LOADING: ContextVar["Script | None"] = ContextVar("loading", default=None)
_numbers = count()


def contents(paths: Iterable[Path]) -> dict[str, bytes]:
    """The bytes of each file, by its path."""
    try:
        return {str(path): path.read_bytes() for path in paths}
    except OSError as error:
        raise BadInput(f"{error.filename} cannot be read: {error.strerror}") from None


def digest(paths: Iterable[Path]) -> str:
    """A short digest of the files' contents."""
    return digest_of(contents(paths))


def digest_of(files: dict[str, bytes]) -> str:
    return sha256(b"\0".join(files.values())).hexdigest()[:12]


def roots_of(file: Path) -> list[Path]:
    """The folders that `file` imports from: its own, and the one that holds its package."""
    outside = next(folder for folder in file.parents if not (folder / "__init__.py").is_file())
    return list(dict.fromkeys([file.parent, outside]))


def sources(file: Path, roots: Sequence[Path], only: str = "") -> list[Path]:
    """The `file`, and all that it imports from the folders `roots`. `only` keeps to one package."""
    found = [file]
    for source in found:
        for package, parts in _imports(source):
            foreign = (
                parts[0] in sys.stdlib_module_names or parts[0] == "playproof" or only not in ("", parts[0])
            )
            for folder in [package] if package else () if foreign else roots:
                stems = (folder.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))
                candidates = (
                    path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py"))
                )
                found += [path for path in candidates if path.is_file() and path not in found]
    return found


def _imports(source: Path) -> Iterator[tuple[Path | None, list[str]]]:
    """Each dotted name that a file imports, after its package's folder if the import is relative."""
    try:
        tree = ast.parse(contents([source])[str(source)], source.name)
    except (SyntaxError, RecursionError) as error:
        raise GameFault(f"{source.name} is not valid Python: {error}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((None, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = source.parents[min(node.level, len(source.parents)) - 1] if node.level else None
            module = node.module.split(".") if node.module else []
            yield from ((package, [*module, alias.name]) for alias in node.names)


class Script:
    """A user's file and the neighbouring files that it imports, as they were when this was made."""

    _in_front: ClassVar["Script | None"] = None

    def __init__(self, file: Path) -> None:
        self.file, self._roots = file, roots_of(file)
        paths = sources(file, self._roots)
        self.code, self.data = contents(paths), dict[str, bytes]()
        self.digest = digest_of(self.code)
        self.has_neighbours = len(paths) > 1
        stems = (
            path.relative_to(root) for path in paths for root in self._roots if path.is_relative_to(root)
        )
        names = {
            ".".join(stem.parts[: depth + 1]).removesuffix(".py")
            for stem in stems
            for depth in range(len(stem.parts))
        }
        self._names = names - sys.stdlib_module_names - {"playproof"} if self.has_neighbours else set()
        self._modules: dict[str, ModuleType] = {}

    def run(self) -> ModuleType:
        """Run the file as a new module, and return that."""
        self.bring_to_front()
        for path in self.code:  # Python's own cache misses an edit that keeps a file's size and second
            with suppress(OSError):
                Path(cache_from_source(path)).unlink()
        module = ModuleType(f"playproof_{self.file.stem}_{next(_numbers)}")
        module.__file__, sys.modules[module.__name__] = str(self.file), module
        module.__package__ = ".".join(self.file.parent.relative_to(self._roots[-1]).parts)
        loading = _LOADING.set(self)
        try:
            exec(compile(self.code[str(self.file)], self.file, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            raise GameFault(f"{self.file.name} could not be loaded: {located(error)}") from error
        finally:
            _LOADING.reset(loading)
        return module

    def bring_to_front(self) -> None:
        """Make imports find its own neighbours, and not another script's of the same name."""
        if (other := Script._in_front) is self:
            return
        if other:
            other._modules = {name: sys.modules[name] for name in other._names if name in sys.modules}
        for name in self._names:
            sys.modules.pop(name, None)
        sys.modules.update(self._modules)
        folders = list(map(str, self._roots))
        sys.path[:] = [*folders, *(entry for entry in sys.path if entry not in folders)]
        Script._in_front = self

    @property
    def stale(self) -> bool:
        """Whether a data file has been edited since it ran."""
        return any(
            not Path(path).is_file() or Path(path).read_bytes() != self.data[path] for path in self.data
        )


def declare_data(paths: Iterable[Path]) -> None:
    """Record that the user's file that is being loaded, if any, reads the files at `paths`."""
    if script := _LOADING.get():
        script.data |= contents(paths)


def require_not_loading() -> None:
    """Refuse to play while a user's file is being loaded, which would never end."""
    if _LOADING.get():
        raise BadInput('this plays when the file is loaded: put it under if __name__ == "__main__"')
