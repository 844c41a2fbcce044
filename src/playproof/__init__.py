"""Let any model play games, and learn whether it adds anything over a few lines of code.

Start with `playproof.audit(GAME, PLAYER)`. Editors read __init__.pyi, which `make stub` writes.
"""

from importlib import import_module
from typing import Any

from playproof.core import display as _display

_MODULES = {
    "BadInput": "core.errors",
    "Group": "core.game",
    "Outcome": "core.game",
    "Question": "core.question",
    "audit": "api.playing",
    "check": "api.checking",
    "compare": "api.comparing",
    "decisions": "api.tables",
    "delete": "api.deleting",
    "episodes": "api.tables",
    "export": "api.exporting",
    "game": "adapters.function",
    "gym_game": "adapters.gym",
    "improve": "api.improving",
    "replay": "api.reading",
    "resume": "api.resuming",
    "run": "api.playing",
    "scores": "api.tables",
    "show": "api.reading",
    "solve": "api.playing",
    "stored": "api.listing",
    "study": "api.playing",
    "write_report": "report.html.page",
    "write_rule": "api.keeping",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    """A public name, loaded when it is first used so that the command line starts quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def _as_html(result: _display.Displayed) -> str:
    from playproof.report.html.notebook import fragment

    return fragment(result)


_display.render = _as_html
