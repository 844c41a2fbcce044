"""The rules on imports that import-linter's contracts cannot state."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp
import pytest

TESTS = Path(__file__).parent
SOURCE = TESTS.parent / "src"


def import_graph(folder, package):
    """Each module's imports, wherever they stand. A string that is a module's full name counts as one."""
    found = grimp.build_graph(package, cache_dir=None)
    graph = {module: found.find_modules_directly_imported_by(module) for module in found.modules}
    for file in (folder / package).rglob("*.py"):
        module = ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
        strings = {
            node.value for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Constant)
        }
        graph[module] |= strings & found.modules - {package, module}
    return graph


def circle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def forbidden_imports(folder):
    """Every import of a module in the folder that is not in `support`, as (importer, imported)."""
    files = list(folder.rglob("*.py"))
    outside = [file for file in files if "support" not in file.relative_to(folder).parts]
    private = {file.stem for file in outside} | {file.relative_to(folder).parts[0] for file in outside}
    found = []
    for file in files:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                names = ["." * node.level + (node.module or "")]
            else:
                continue
            found += [(file.name, name) for name in names if name.split(".")[0] in {*private, "tests", ""}]
    return found


def test_the_source_has_no_import_circle():
    assert circle_in(import_graph(SOURCE, "playproof")) == []


@pytest.mark.parametrize(
    "way_back",
    [
        "import looped.high",
        "def late():\n    from looped import high",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from looped.high import High",
        "from importlib import import_module\nimport_module('looped.high')",
    ],
)
def test_each_kind_of_circle_is_found(way_back, tmp_path, monkeypatch):
    (tmp_path / "looped").mkdir()
    for name, code in {"__init__": "", "high": "import looped.low", "low": way_back}.items():
        (tmp_path / "looped" / f"{name}.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    assert set(circle_in(import_graph(tmp_path, "looped"))) == {"looped.high", "looped.low"}


def test_tests_share_code_only_through_support():
    assert forbidden_imports(TESTS) == []


@pytest.mark.parametrize("line", ["import test_a", "from conftest import x", "from . import test_a"])
def test_a_test_that_imports_another_is_found(line, tmp_path):
    for name, code in {"conftest": "", "test_a": "from support import x", "test_b": line}.items():
        (tmp_path / f"{name}.py").write_text(code)
    assert [importer for importer, _ in forbidden_imports(tmp_path)] == ["test_b.py"]
