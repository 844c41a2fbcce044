"""The user's own function of a question, plain or async, or a class whose instances are such functions."""

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Any, cast

from playproof.core.errors import BadInput, unknown
from playproof.core.keys import excerpt
from playproof.core.question import Question
from playproof.core.user_code import located
from playproof.core.user_files import Script
from playproof.models.answers import free_form
from playproof.models.base import MEMORY, Fault, Model, Reply
from playproof.models.config import ModelConfig

Function = Callable[[Question], Any]


class Client(Model):
    takes_both = True
    most_in_flight = 1  # nothing says that the function can run beside itself

    def __init__(self, config: ModelConfig, function: Function | None = None) -> None:
        super().__init__(config)
        self._function = function

    def prepare(self) -> None:
        self._function = self._function or self._loaded()
        self.remembers = inspect.isclass(self._function)

    def _loaded(self) -> Function:
        file, _, name = self.config.model.rpartition(":")
        if not file:
            raise BadInput("write this player as python:FILE.py:FUNCTION")
        path = Path(file)
        if not os.path.isfile(file):  # noqa: PTH113  (Path's raises for a name that is too long)
            raise BadInput(f"there is no Python file {file}")
        script = Script(path.absolute())
        defined = vars(script.run())
        functions = {key: value for key, value in defined.items() if callable(value) and key[0] != "_"}
        if name not in functions:
            raise unknown(f"function in {path.name}", name, functions)
        self.version = f"{path.name} {script.digest}"
        function: Function = functions[name]
        return function

    def _for_this_episode(self) -> Function:
        function: Any = self._function
        if self.remembers:
            memory = MEMORY.get()
            function = memory["player"] = memory["player"] if memory else function()
        return cast(Function, function)

    async def ask(self, questions: Sequence[Question]) -> Reply:
        copy = questions[0].for_code()
        try:
            function = self._for_this_episode()
            value = await _in_thread(function, copy) if self.most_in_flight > 1 else function(copy)
            if inspect.isawaitable(value):
                value = await value
        except (Exception, SystemExit) as error:
            raise Fault("refused", excerpt(located(error))) from None
        return self.make_reply(
            questions, lambda question: free_form(question, value), _as_text(value), version=self.version
        )


def _as_text(value: object) -> str:
    try:
        return value if isinstance(value, str) else repr(value)
    except Exception as error:  # from the user's own __repr__, or from very deep nesting
        return f"[a {type(value).__name__} that cannot be shown: {type(error).__name__}]"


def _in_thread(function: Function, question: Question) -> Awaitable[Any]:
    """Call the function in a daemon thread, which unlike a pool's cannot keep the command from ending."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()

    def call() -> None:
        try:
            outcome.set_result(function(question))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=call, daemon=True).start()
    return asyncio.wrap_future(outcome)
