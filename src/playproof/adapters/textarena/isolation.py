"""What an environment's code finds while we run it: random numbers of its own, and no network.

TextArena seeds and draws from the global generator of `random`. Saving that between the steps of episodes
that are open at once would cost more than the steps do, so its modules get a stand-in for the module.
Outside our calls the stand-in, and all else here, does what the real thing does.
"""

import random
import sys
from collections.abc import Iterable
from functools import cache
from threading import local
from typing import Any

import nltk

_NETWORK_EVENTS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.connect", "socket.sendto"}
_NLTK_FOLDERS = ("corpora", "taggers", "tokenizers")


class Refused(BaseException):
    """The environment wants what it may not have. It passes through the game's own `except Exception`."""


class Dice:
    """One game's generator. It is made at the first draw, which many games never come to."""

    def __init__(self, seed: Any) -> None:
        self.seed(seed)
        self.was_drawn_from = False

    def seed(self, a: Any = None) -> None:
        self._seed = a
        self._rng: random.Random | None = None

    def __getattr__(self, name: str) -> Any:
        self.was_drawn_from = True
        if not hasattr(random.Random, name):
            return getattr(random, name)
        self._rng = self._rng or random.Random(self._seed)
        return getattr(self._rng, name)


class _Running(local):
    dice: Any = None  # while this thread runs an environment's code: what it draws from


running = _Running()


class _RandomModule:
    def __getattr__(self, name: str) -> Any:
        return getattr(running.dice or random, name)


_STAND_IN = _RandomModule()


def redirect_random() -> None:
    """Give the stand-in for `random` to each of TextArena's modules that has been imported."""
    for name, module in list(sys.modules.items()):
        if name.startswith("textarena.") and vars(module).get("random") is random:
            vars(module)["random"] = _STAND_IN


@cache
def forbid_connections() -> None:
    """From now on, raise Refused before an environment can look up or reach any host."""

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NETWORK_EVENTS and running.dice:
            raise Refused(
                "would connect to a service of its own, which no budget, cache or replay could cover"
            )

    sys.addaudithook(check)


@cache
def forbid_downloads() -> None:
    """From now on, an environment's `nltk.download` only looks whether the data is there."""
    download = nltk.download

    def is_installed(package: str) -> bool:
        for path in (f"{folder}/{package}{end}" for folder in _NLTK_FOLDERS for end in ("", ".zip")):
            try:
                return bool(nltk.data.find(path))
            except LookupError:
                continue
        return False

    def look_for(wanted: str | Iterable[str] = (), *arguments: Any, **keywords: Any) -> Any:
        if not running.dice:
            return download(wanted or None, *arguments, **keywords)
        packages = [wanted] if isinstance(wanted, str) else list(wanted)
        if missing := " ".join(package for package in packages if not is_installed(package)):
            raise Refused(f"would download data: get it first, with `python -m nltk.downloader {missing}`")
        return True

    nltk.download = look_for
