"""The user's own rule for a program, from the setting `rule`."""

import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from playproof.core.errors import BadInput, require_known
from playproof.core.game import Rule
from playproof.core.option_names import offered_name
from playproof.core.program import Program, require_may_run
from playproof.core.question import Question
from playproof.core.user_files import Script


def rule_digest(program: Program) -> str:
    """A digest of the code of the `program`'s rule. Raises BadInput if the rule cannot be loaded."""
    script = _script(program.folder, program.rule)
    _function(program.folder, program.rule, script.digest)
    return script.digest


def users_rule(program: Program) -> Rule:
    """The `program`'s rule, whose file is run only when it is first asked. None from it means any option."""

    def rule(question: Question, rng: Random) -> str:
        require_may_run()
        choice = _function(program.folder, program.rule, program.rule_code)(question, rng)
        if choice is None:
            return rng.choice(question.actions)
        return offered_name(choice, question.options) or str(choice)

    return rule


def _script(folder: str, address: str) -> Script:
    file, _, name = address.rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()) or "\0" in file:
        raise BadInput(f"setting rule cannot be {address!r:.80}: it takes FILE.py:FUNCTION")
    return Script(Path(folder, file))


@cache
def _function(folder: str, address: str, code: str) -> Callable[[Question, Random], Any]:
    script, name = _script(folder, address), address.rpartition(":")[2]
    if script.digest != code:
        raise BadInput(f"the rule in {script.file.name} has changed since this was begun: play it afresh")
    defined = {key: value for key, value in vars(script.run()).items() if inspect.isfunction(value)}
    require_known(f"function in {script.file.name}", [name], defined)
    function = defined[name]
    if "rng" in inspect.signature(function).parameters:
        return lambda question, rng: function(question, rng=rng)
    return lambda question, rng: function(question)
