"""Changing a program's requests in passing."""

from typing import Any

from msgspec.structs import replace

from playproof.core.game import Setup
from playproof.core.prompt import AS_WRITTEN, filled
from playproof.core.question import Question


def edited_request(setup: Setup[Any], question: Question) -> Question:
    """The `question` without dropped facts, and with the user's instructions if there are any."""
    template = setup.instructions.get(question.role, AS_WRITTEN)
    if template == AS_WRITTEN and not setup.dropped_keys:
        return question
    kept = setup.without_dropped(question.facts, question.options)
    instructions = filled(template, question.instructions)
    written, reworded = question.written, instructions != question.instructions
    if written and "chat" in written:
        from playproof.serving import chat  # late, since only programs that chat need it

        facts = None if kept[0] is question.facts else kept[0]
        written = chat.edited(written, facts, instructions if reworded else None)
    elif written and reworded:
        written = written | {"instructions": instructions}
    return replace(question, instructions=instructions, facts=kept[0], options=kept[1], written=written)
