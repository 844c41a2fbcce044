"""The test as JSON Lines, for agents in any language: an observation out, an action in."""

from collections.abc import Callable
from typing import Any, BinaryIO

import msgspec

from playproof.core.errors import BadInput
from playproof.games.arcade.env import Arcade

LONGEST_LINE = 1 << 16


def converse(hidden: int | None, actions: BinaryIO, send: Callable[[object], None]) -> None:
    """Play the set `hidden`, with a line from `actions` for each move. Replies go to `send`."""
    with Arcade(hidden) as env:
        obs = env.reset()
        send({"obs": obs, "result": None})
        while not obs["done"]:
            line = actions.readline(LONGEST_LINE)
            if not line or len(line) == LONGEST_LINE:
                send({"obs": obs, "result": None, "score": env.score()})
                cause = f"a line is longer than {LONGEST_LINE:,} bytes" if line else "the input ended"
                raise BadInput(f"{cause} before the test did, so the levels that were left score 0")
            if not line.strip():
                continue
            try:
                obs, result = env.step(_action(line))
            except BadInput as error:
                send({"obs": obs, "result": None, "error": str(error)})
            else:
                send({"obs": obs, "result": result} | ({"score": env.score()} if obs["done"] else {}))


def _action(line: bytes) -> Any:
    try:
        said = msgspec.json.decode(line.decode("utf-8-sig"))
    except (ValueError, RecursionError, msgspec.DecodeError):
        raise BadInput('that line is not JSON: send a number from 0 to 5, or {"action": 0}') from None
    return said.get("action") if isinstance(said, dict) else said
