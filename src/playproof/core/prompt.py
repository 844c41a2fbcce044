"""The editable form of a game's instructions: `[role]` headings, and `@group:` marks on lines."""

import re
from collections.abc import Collection
from typing import Any

from playproof.core.errors import BadInput, require_known
from playproof.core.game import Game

_HEADING = re.compile(r"\[\s*(\w+)\s*\]")
_MARK = re.compile(r"@(\w+)\s*:\s*(.*)")

_LEGEND = """\
// Edit a copy of this text and pass it with --instructions FILE. Lines like this one are not sent.
// Each [role] starts that role's instructions. A line that starts with @group: is sent only
// when the question holds that fact group.

"""

Lines = list[tuple[str | None, str]]


def editable(game: Game[Any]) -> str:
    """The game's instructions under a legend, for a user to edit."""
    return _LEGEND + game.prompt


def instructions(game: Game[Any], prompt: str, left_out: Collection[str]) -> dict[str, str]:
    """Each role's instructions from `prompt`, without the lines of the groups that are `left_out`.

    A role that the prompt does not mention keeps the game's own.
    """
    edited = _sections(game, prompt)
    if not edited:
        raise BadInput("the instructions are empty")
    return {
        role: "\n".join(text for group, text in lines if group not in left_out).strip()
        for role, lines in (_sections(game, game.prompt) | edited).items()
    }


def _sections(game: Game[Any], prompt: str) -> dict[str, Lines]:
    sections: dict[str, Lines] = {}
    role = next(iter(game.roles))  # text above the first heading belongs to the main role
    for number, line in enumerate(prompt.splitlines(), 1):
        bare = line.strip()
        try:
            if heading := _HEADING.fullmatch(bare):
                role = heading[1] if heading[1] in game.roles else heading[1].lower()
                require_known("role", [role], game.roles)
                sections.setdefault(role, [])
            elif (heading := _HEADING.match(bare)) and heading[1].lower() in game.roles:
                raise BadInput(f"{heading[0]} must stand on a line of its own")
            elif mark := _MARK.fullmatch(bare):
                require_known("fact group", [mark[1].lower()], game.groups)
                sections.setdefault(role, []).append((mark[1].lower(), mark[2]))
            elif not bare.startswith("//") and (bare or role in sections):
                sections.setdefault(role, []).append((None, line.rstrip()))
        except BadInput as error:
            raise BadInput(f"instructions, line {number}: {error}") from None
    return sections
