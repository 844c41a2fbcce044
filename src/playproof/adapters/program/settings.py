"""The settings of a program's game."""

import re
from math import isfinite
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from playproof.core.documents import decode_json
from playproof.core.errors import BadInput, within
from playproof.core.wire import as_text


class Settings(Struct, frozen=True):
    score: Annotated[
        str | None,
        Meta(
            description="A regular expression whose first group, in its last match, is the score. "
            "Without one, it is `score` in the last JSON line of the output"
        ),
    ] = None
    env: Annotated[
        str | dict[str, Any] | None,
        Meta(description="More variables, as JSON. With null, a variable stays as you have it"),
    ] = None
    rule: Annotated[str | None, Meta(description="Your own baseline, as FILE.py:FUNCTION")] = None
    worst: Annotated[float | None, Meta(description="The lowest score that there can be")] = None
    best: Annotated[float | None, Meta(description="The highest score that there can be")] = None
    waits: Annotated[
        bool, Meta(description="False for a game that plays on while a request is unanswered")
    ] = True

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "env", as_text(self.env) if self.env else None)  # as it is typed
        with within("setting env"):
            self.variables()
        try:
            groups = re.compile(self.score or "").groups
        except (re.error, RecursionError, OverflowError) as error:
            raise BadInput(f"setting score is not a regular expression: {error}") from None
        if self.score and not groups:
            raise BadInput(r"setting score needs a group around the score, as in 'score=(\d+)'")
        if (self.worst is None) != (self.best is None):
            raise BadInput("settings worst and best go together: give both, or neither")
        if (scores := self.scores) and not (scores[0] < scores[1] and isfinite(scores[1] - scores[0])):
            raise BadInput("setting worst must be a number below best, since higher scores are better")

    @property
    def scores(self) -> tuple[float, float] | None:
        return None if self.worst is None or self.best is None else (self.worst, self.best)

    def variables(self) -> dict[str, str | None]:
        """The variables in `env`, by name."""
        given = decode_json(as_text(self.env) or "{}")
        if not isinstance(given, dict):
            raise BadInput('it must be one JSON object, such as {"SEED": "{seed}"}')
        variables = {name: None if value is None else as_text(value) for name, value in given.items()}
        for name, value in variables.items():
            if not name or "=" in name or "\0" in name + (value or ""):
                raise BadInput(f"{name!r:.60} cannot be a variable, or cannot have that value")
        return variables
