"""Starting a short-lived Python process of our own, with little CPU."""

import os
import sys

# As in the command: the collector would walk every imported module, both while they load and at exit.
_PREAMBLE = "import atexit, gc; gc.set_threshold(100_000); atexit.register(gc.freeze)"


def command_calling(module: str, function: str) -> list[str]:
    """The command that calls a `function` of our `module` in a new process."""
    return [sys.executable, "-Pc", f"{_PREAMBLE}; from {module} import {function}; {function}()"]


def environment() -> dict[str, str]:
    """Its variables. It finds the modules that this process finds, and has no idle BLAS threads to spin."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
