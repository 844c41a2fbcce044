"""Finding a TextArena environment, refusing one that cannot be played here, and starting a game of it."""

import ast
import inspect
import random
import re
from collections.abc import Callable
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, TypeVar

import textarena
from textarena.envs.registration import ENV_REGISTRY

from playproof.adapters.textarena import isolation
from playproof.adapters.textarena.isolation import Dice, Refused, running
from playproof.core.errors import BadInput, require_known

T = TypeVar("T")
_MODEL_SERVICE = re.compile(
    r"OpenRouter|(?!Human)[A-Z]\w*Agent\(|^\s*(?:import|from) (?:openai|anthropic)\b", re.M
)
_PLAYER_COUNTS = (2, 1, *range(3, 21))  # two first, since some games for several do not refuse one


class Environment:
    """One of TextArena's environments.

    Attributes:
        name: As it was given, such as "Poker-v0(num_players=4)".
        source: The text of the module that defines it.
        players: The number of seats.
        is_isolated: Whether it leaves the global generators alone.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._id, self._keywords = _parsed(name)
        require_known("TextArena environment", [self._id], ENV_REGISTRY)
        entry = ENV_REGISTRY[self._id].entry_point
        self.source = _source_of(entry)
        if _MODEL_SERVICE.search(self.source):
            raise self._refusal("would call a model service of its own, which no budget or cache could cover")
        isolation.forbid_connections()
        isolation.forbid_downloads()
        # Code from elsewhere may draw in ways that the stand-in misses, so it keeps the global generator.
        self._has_own_dice = isinstance(entry, str) and entry.startswith("textarena.")
        self._uses_numpy = "np.random." in self.source
        self.is_isolated = self._has_own_dice and not self._uses_numpy
        asked = self._keywords.pop("num_players", None)
        self.players = self._count_players(_PLAYER_COUNTS if asked is None else (asked,))

    def start(self, seed: int, players: int | None = None) -> tuple[Any, Any]:
        """A new game, as `make` and `reset` give it, and the generator to pass to `call` with its methods."""
        dice = Dice(seed) if self._has_own_dice else random
        if dice is random:
            random.seed(seed)  # for what it draws before `reset` seeds it
        if self._uses_numpy:  # which `reset` does not seed
            import numpy as np

            np.random.seed(seed % 2**32)
        return self.call(dice, self._started, seed, players or self.players), dice

    def call(self, dice: Any, function: Callable[..., T], *arguments: Any) -> T:
        """Call a `function` of the environment's, which draws from these `dice`."""
        running.dice = dice
        try:
            return function(*arguments)
        except Refused as refused:
            raise self._refusal(str(refused)) from None
        finally:
            running.dice = None

    def _started(self, seed: int, players: int) -> Any:
        env = textarena.make(self._id, **self._keywords)
        env.reset(num_players=players, seed=seed)
        return env

    def _count_players(self, counts: tuple[int, ...]) -> int:
        """The first of these `counts` that a game starts with. No environment declares what it takes."""
        errors = []
        try:
            self.call(Dice(0), lambda: textarena.make(self._id, **self._keywords))  # which imports it
        except BadInput:
            raise
        except Exception as error:
            why = "cannot be made by TextArena itself"
            if isinstance(error, SyntaxError) and "f-string" in str(error):  # 3.12 allows nested quotes
                why = "is written for a later Python than this"
            raise self._refusal(f"{why}: {_described(error)}") from None
        isolation.redirect_random()
        for count in counts:
            try:
                return int(self.start(0, count)[0].state.num_players)
            except BadInput:
                raise
            except Exception as error:
                errors.append(error)
        about_the_game = [error for error in errors if not isinstance(error, AssertionError)]
        raise self._refusal(
            f"cannot be started by TextArena itself: {_described((about_the_game or errors)[0])}"
        )

    def _refusal(self, why: str) -> BadInput:
        return BadInput(f"textarena:{self.name} {why}")


def _described(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).replace('*', '').split()):.200}"


def _parsed(name: str) -> tuple[str, dict[str, Any]]:
    """An environment's id, and the keywords that follow it in brackets."""
    env_id, bracket, rest = name.partition("(")
    try:
        call = ast.parse(f"make({rest}" if bracket else "make()", mode="eval").body
        if isinstance(call, ast.Call) and not call.args and all(each.arg for each in call.keywords):
            return env_id, {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except (SyntaxError, ValueError, TypeError):
        pass
    raise BadInput(f"textarena:{name} cannot be read: write its keywords as in Poker-v0(num_players=4)")


def _source_of(entry: Any) -> str:
    """The text of the module of an `entry` point. It is not imported, which may start a download."""
    if not isinstance(entry, str):
        file = getattr(inspect.getmodule(entry), "__file__", None)
    else:
        folders = file = None
        for part in entry.partition(":")[0].split("."):
            if not (found := PathFinder.find_spec(part, folders)):
                return ""
            folders, file = list(found.submodule_search_locations or ()), found.origin
    return Path(file).read_text(errors="replace") if file else ""
