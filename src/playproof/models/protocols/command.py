"""Any program: a question as one line of JSON on standard input, the answer on standard output."""

import shlex
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from playproof.core.documents import decode_json
from playproof.core.errors import BadInput
from playproof.core.keys import excerpt, require_no_secret
from playproof.core.pictures import FactPicture
from playproof.core.question import Question
from playproof.models.answers import free_form
from playproof.models.base import Fault, Model, Reply
from playproof.models.protocols.process import require_program, run_program


class Client(Model):
    takes_both = True
    most_in_flight = 4

    def prepare(self) -> None:
        require_no_secret(self.config.model)
        try:
            self._command = shlex.split(self.config.model)
        except ValueError as error:
            raise BadInput(f"the command cannot be read: {error}") from None
        require_program(self._command[0])

    async def ask(self, questions: Sequence[Question]) -> Reply:
        asked = questions[0].for_code(FactPicture.data_url) if questions[0].pictures else questions[0]
        status, said, complained = await run_program(self._command, msgspec.json.encode(asked) + b"\n")
        if status:
            raise Fault("unreachable", f"it exited with status {status}: {excerpt(complained or said)}")
        value = text = said.decode(errors="replace").strip()
        if questions[0].options and text not in questions[0].options:
            with suppress(BadInput):
                value = decode_json(text)
            if questions[0].free_text and not isinstance(value, str | dict):
                value = text  # a move such as [4] is JSON too
        return self.make_reply(
            questions, lambda question: free_form(question, None if value == "" else value), said
        )
