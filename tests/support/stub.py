"""Writes playproof/__init__.pyi, from which editors and type checkers read each function's options."""

import inspect
import re
import subprocess
import sys
import textwrap
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Literal, get_args

import playproof
from playproof.analysis.compare import Comparison
from playproof.analysis.results_file.comparison import FileComparison
from playproof.api.naming import RunLike
from playproof.models.client.forecast import Forecast

STUB = Path(playproof.__file__).with_suffix(".pyi")
HEADING = "# Written by `make stub` from the functions and from spec/options.py. Do not edit it.\n"
DOTTED_NAME = re.compile(r"\b((?:playproof|collections|typing|os|pathlib)(?:\.\w+)*)\.(\w+)")
REQUIRED = inspect.Parameter.empty


def stub_text():
    imports, definitions = {"from typing import overload"}, []
    for name in playproof.__all__:
        value = getattr(playproof, name)
        if "__signature__" in vars(value):
            definitions += _definitions(value, imports)
        else:
            imports.add(f"from {value.__module__} import {name}")
    text = "\n".join([HEADING, *sorted(imports), f"__all__ = {playproof.__all__}", *definitions])
    return _ruff(_ruff(text, "check", "--fix-only", "--select=I,UP,F401,RUF022"), "format")


def _definitions(function, imports):
    def imported(found):
        imports.add(f"from {found[1]} import {found[2]}")
        return found[2]

    def text(annotation):
        is_class = inspect.isclass(annotation)
        written = f"{annotation.__module__}.{annotation.__name__}" if is_class else repr(annotation)
        written = written.replace("builtins.", "").replace("NoneType", "None")
        return _Verbatim(DOTTED_NAME.sub(imported, written))

    signatures = _overloads(inspect.signature(function))
    for signature in signatures:
        parameters = [
            each.replace(annotation=text(each.annotation)) for each in signature.parameters.values()
        ]
        spelled = inspect.Signature(parameters, return_annotation=text(signature.return_annotation))
        if len(signatures) > 1:
            yield "@overload"
        yield f"def {function.__name__}{spelled}:"
        yield textwrap.indent(f'"""{function.__doc__}\n"""', "    ")  # in each, since editors show only one


class _Verbatim(str):
    __repr__ = str.__str__


def _overloads(signature):
    """A signature for each type that the function can return."""

    def variant(name, annotation, default, returns):
        changed = signature.parameters[name].replace(annotation=annotation, default=default)
        parameters = (signature.parameters | {name: changed}).values()
        return inspect.Signature(parameters, return_annotation=returns)

    returns = signature.return_annotation
    if Forecast in get_args(returns):
        result = reduce(or_, (each for each in get_args(returns) if each is not Forecast))
        return [
            variant("dry_run", Literal[False], False, result),
            variant("dry_run", Literal[True], REQUIRED, Forecast),
        ]
    if "more" in signature.parameters:  # compare: two runs, or else whatever the files hold
        two = {name: each for name, each in signature.parameters.items() if name != "more"}
        two |= {name: two[name].replace(annotation=RunLike, default=REQUIRED) for name in "ab"}
        two["margin"] = two["margin"].replace(kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
        anything = signature.replace(return_annotation=FileComparison | returns)
        return [inspect.Signature(two.values(), return_annotation=Comparison), anything]
    return [signature]


def _ruff(text, *words):
    command = [sys.executable, "-m", "ruff", *words, "--stdin-filename", STUB]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


if __name__ == "__main__":
    STUB.write_text(stub_text())
