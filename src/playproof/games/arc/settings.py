"""The settings of `arc:FOLDER`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Settings(Struct, frozen=True):
    moves: Annotated[int, Meta(ge=1, le=30_000, description="the moves for each game, resets included")] = 500
    memory: Annotated[
        Literal["kept", "wiped"], Meta(description="whether the player remembers a game's earlier levels")
    ] = "kept"
