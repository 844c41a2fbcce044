"""The editable form of a game's instructions: `[role]` headings, and `@group:` marks on lines."""

import re
from collections.abc import Collection
from typing import Any

from playproof.core.errors import BadInput, require_known
from playproof.core.game import Game

AS_WRITTEN = "{as written}"  # in a program's instructions: what the program itself sent
_WITHOUT = re.compile(r"\n?^\{without: *(\S.*)\}$", re.MULTILINE)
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
    edited = sections(game, prompt)
    if not edited:
        raise BadInput("the instructions are empty")
    return {
        role: "\n".join(text for group, text in lines if group not in left_out).strip()
        for role, lines in (sections(game, game.prompt) | edited).items()
    }


def without(sentence: str) -> str:
    """The line that takes a `sentence` out of what a program wrote."""
    return f"{{without: {sentence}}}"


def filled(template: str, written: str) -> str:
    """A program's instructions from a user's `template`, given what the program has `written`."""
    for sentence in _WITHOUT.findall(template):
        written = re.sub(r"\s+".join(map(re.escape, sentence.split())) + r"\s*", "", written).strip()
    return _WITHOUT.sub("", template).replace(AS_WRITTEN, written)


def as_written_in(text: str, template: str) -> str:
    """What is left of a program's own words in a `text` that was `filled` from this `template`."""
    before, mark, after = _WITHOUT.sub("", template).partition(AS_WRITTEN)
    return text.removeprefix(before).removesuffix(after) if mark else text


def sections(game: Game[Any], prompt: str) -> dict[str, Lines]:
    """The lines of each role that the `prompt` has, each with the group that it is sent with."""
    found: dict[str, Lines] = {}
    role = next(iter(game.roles))  # text above the first heading belongs to the main role
    for number, line in enumerate(prompt.splitlines(), 1):
        bare = line.strip()
        try:
            if bare[:1] + bare[-1:] == "[]" and bare[1:-1] in game.roles:  # a program's may be any text
                found.setdefault(role := bare[1:-1], [])
            elif heading := _HEADING.fullmatch(bare):
                role = heading[1] if heading[1] in game.roles else heading[1].lower()
                require_known("role", [role], game.roles)
                found.setdefault(role, [])
            elif (heading := _HEADING.match(bare)) and heading[1].lower() in game.roles:
                raise BadInput(f"{heading[0]} must stand on a line of its own")
            elif mark := _MARK.fullmatch(bare):
                require_known("fact group", [mark[1].lower()], game.groups)
                found.setdefault(role, []).append((mark[1].lower(), mark[2]))
            elif not bare.startswith("//") and (bare or role in found):
                found.setdefault(role, []).append((None, line.rstrip()))
        except BadInput as error:
            raise BadInput(f"instructions, line {number}: {error}") from None
    return found
