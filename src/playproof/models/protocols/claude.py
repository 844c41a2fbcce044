"""The `claude` command, with no tools. It gives a choice and no probabilities."""

import os
import re
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from playproof.core.documents import decode_json
from playproof.core.errors import BadInput
from playproof.core.keys import excerpt
from playproof.core.question import Answer, Question
from playproof.models.answers import BadAnswer, checked, part, table, written
from playproof.models.base import Fault, Model, Reply, Usage
from playproof.models.protocols.process import require_program, run_program
from playproof.models.protocols.usage import count, dollars
from playproof.models.wording import choice_schema, material, written_out

_SYSTEM = "For each question, choose one of its options, and give that option's name."
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_FIELD = re.compile(r"[a-zA-Z0-9_.-]{1,64}")  # what Anthropic's API takes as a name in a schema
# Or it would send the user's CLAUDE.md and memory, and the file that an @path among the facts names.
_NO_FILES = {f"CLAUDE_CODE_DISABLE_{what}": "1" for what in ("ATTACHMENTS", "CLAUDE_MDS", "AUTO_MEMORY")}
_OFF_THE_SCHEMA = "error_max_structured_output_retries"  # the model's own failure, and it is billed


class Client(Model):
    bundles = True
    gives_probabilities = False
    most_in_flight = 4

    def prepare(self) -> None:
        require_program("claude")

    async def ask(self, questions: Sequence[Question]) -> Reply:
        command = ["claude", "-p", "--output-format", "json", "--tools", "", "--strict-mcp-config"]
        command += ["--no-session-persistence"]
        fields = _fields(questions)
        if questions[0].options:
            schema = choice_schema({fields[q.role]: list(q.options) for q in questions})
            command += ["--system-prompt", _SYSTEM, "--json-schema", msgspec.json.encode(schema).decode()]
            parts = (
                f"# Question: {fields[q.role]}\n{written_out(q, '-' * len(q.options))}" for q in questions
            )
            text = "\n\n".join(parts)
        else:
            command += [f"--system-prompt={questions[0].instructions}"]
            text = material(questions[0])
        command += ["--model", self.config.model] if self.config.model else []
        with TemporaryDirectory() as empty:  # away from any project's own instructions
            result = _result(*await run_program(command, text.encode(), empty, os.environ | _NO_FILES))

        used, models = table(result, "usage"), table(result, "modelUsage")
        read = sum(count(used.get(kind)) for kind in _INPUT_TOKENS)
        # The command may also call a small model for chores: the costliest is the one that answered.
        version = max(models, key=lambda name: dollars(part(models, name, "costUSD")) or 0, default=None)

        def answer(question: Question) -> Answer:
            if question.options:
                return checked(question, part(result, "structured_output", fields[question.role]))
            if result.get("stop_reason") == "max_tokens":
                raise BadAnswer("it was cut off")
            return written(result.get("result"))

        usage = Usage(read, count(used.get("output_tokens")), dollars(result.get("total_cost_usd")))
        quoted = result.get("structured_output") or result.get("result")
        return self.make_reply(questions, answer, msgspec.json.encode(result), usage, version or None, quoted)


def _fields(questions: Sequence[Question]) -> dict[str, str]:
    """The name of each role's field in the schema."""
    usable = all(_FIELD.fullmatch(question.role) for question in questions)
    return {q.role: q.role if usable else f"question_{number}" for number, q in enumerate(questions, 1)}


def _result(status: int, said: bytes, complained: bytes) -> dict[str, Any]:
    try:
        printed = decode_json(said)
    except BadInput:
        printed = None
    if isinstance(printed, list):  # with verbose among the user's settings, it prints every message
        printed = next((each for each in printed if part(each, "type") == "result"), None)
    if not isinstance(printed, dict):
        raise Fault("unreachable", f"it exited with status {status}: {excerpt(said + complained)}")
    if (status or printed.get("is_error")) and printed.get("subtype") != _OFF_THE_SCHEMA:
        code = printed.get("api_error_status")
        message = excerpt(str(printed.get("result") or printed.get("errors") or printed.get("subtype")))
        if code in (429, 529):
            raise Fault("throttled", message)
        raise Fault("failed" if isinstance(code, int) and code >= 500 else "refused", message)
    return printed
