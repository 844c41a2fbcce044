"""Whether a question fits in a model's context window."""

from playproof.core.errors import Stop
from playproof.models.route import Route

BYTES_PER_TOKEN = 3  # a low guess, so that estimates err on the high side


class TooLong(Stop):
    pass


def require_fit(name: str, route: Route, size: int) -> None:
    if route.context and size / BYTES_PER_TOKEN > route.context:
        raise TooLong(
            f"a question of about {size // BYTES_PER_TOKEN:,} tokens is too long for {name}, which "
            f"reads {route.context:,}: shorten it, "
            "or define a player with a larger `context` in playproof.toml"
        )
