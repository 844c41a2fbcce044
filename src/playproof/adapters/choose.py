"""`choose`, with which a user's loop asks its player."""

import sys
from asyncio import _get_running_loop
from collections.abc import Callable, Mapping
from typing import Any

from playproof.adapters.awaitables import Ready, for_caller
from playproof.adapters.requests import Asked, InFull


def make_choose(ask: Callable[[Asked], Any], owed: list[Ready]) -> Callable[..., Any]:
    """One episode's `choose`, which passes each request to `ask`. See `for_caller` for `owed`."""

    def choose(facts: Any, options: Any, state: Any = None, seat: Any = None) -> Any:
        """Ask the player, and return the option that it chose. In async code it may be awaited.

        Args:
            facts: What the player is told: a dict or a text, which may hold pictures.
            options: A list, or a dict from each option to its description. None asks for free text.
            state: The true state, for the solver and `draw`. By default it is the facts.
            seat: In a game with `seats`, the one that is asked.
        """
        value = ask((facts, options, state, seat))
        return for_caller(value, sys._getframe(1), owed) if _get_running_loop() else value

    def answer(facts: Any, options: Any, state: Any = None, seat: Any = None) -> Any:
        """Ask as `choose` does, and return the `choice` with its `probabilities` and `confidence`."""
        value = ask(InFull(facts, options, None, state, seat))
        return for_caller(value, sys._getframe(1), owed) if _get_running_loop() else value

    def ask_several(facts: Any, questions: Mapping[Any, Any], state: Any = None, seat: Any = None) -> Any:
        """Ask several questions about the same facts, and return each whole answer by name.

        Args:
            facts: As for `choose`.
            questions: By name, each one's options, or a System One choice, score or noul.
            state: As for `choose`.
            seat: As for `choose`.
        """
        value = ask(InFull(facts, None, questions or {}, state, seat))
        return for_caller(value, sys._getframe(1), owed) if _get_running_loop() else value

    choose.__dict__ = {"answer": answer, "ask": ask_several}
    return choose
