"""A game's pictures, encoded for a browser."""

from base64 import b64encode
from contextlib import suppress
from io import BytesIO
from typing import Any, TypeAlias

from PIL.Image import fromarray

from playproof.core.episode import ConfiguredGame
from playproof.core.game import Game, Picture, Turn
from playproof.execution.roles import StopEpisode, play_by_code
from playproof.web.ui.exclusive import exclusively

Image: TypeAlias = "Picture | str"  # perhaps encoded already

_POSTER_TURN = 5


def png(picture: Picture) -> bytes:
    fromarray(picture).save(file := BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def encoded(picture: Image) -> str:
    return picture if isinstance(picture, str) else b64encode(png(picture)).decode()


def drawn(game: Game[Any], state: Any) -> list[Picture]:
    return list(game.draw(state)) if game.draw and state is not None else []


def poster(configured: ConfiguredGame) -> bytes | None:
    """A PNG of the game a few turns in, if it draws."""
    pictures: list[Picture] = []

    def watch(number: int, turn: Turn, answers: object) -> None:
        pictures.extend(drawn(configured.game, turn.state))
        if number == _POSTER_TURN:
            raise StopEpisode

    player = "rule" if "rule" in configured.game.rules else "random"
    with exclusively(configured), suppress(StopEpisode):
        play_by_code(configured, player, configured.conditions.levels[0], 0, watch)
    return png(pictures[-1]) if pictures else None
