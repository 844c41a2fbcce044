"""Answering questions from a file, with no game. Answers come out in order, and are not stored."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from playproof.core.errors import BadInput, Stop
from playproof.core.question import Question
from playproof.execution.event_loop import run_until_stopped
from playproof.execution.model_pool import TICK, ModelPool
from playproof.experiments.ask.answering import AnswerLine, AskTotals, LineAnswerer, LineOutput
from playproof.experiments.ask.entries import Entry, entries
from playproof.experiments.ask.lines import BadLine, Item, read_line
from playproof.models.base import Model
from playproof.models.client.forecast import Forecast, priced
from playproof.models.client.meter import Meter
from playproof.players.found import AUTO, FITTED
from playproof.spec.player import PlayerSpec, identify

_AHEAD = 256  # lines that may be read and not yet written


def answerer(name: str) -> PlayerSpec:
    """The player called `name`, if it can answer without playing a game."""
    if name == "perfect":
        raise BadInput("perfect reads a game's true state, which a question does not hold")
    if name in (AUTO, FITTED):
        raise BadInput(f"{name} is found by playing a game, which ask does not do")
    return PlayerSpec(name) if name.partition(":")[0] == "rule" else identify(name, None)


def estimate(model: Model, path: Path | None, reorder: bool) -> Forecast | str:
    """The calls and cost of asking `model` the lines at `path`. Input with no path has no known size."""
    if path is None:
        second = ", and a second where right is given (--no-reorder saves it)" if reorder else ""
        return f"Estimate: one call for each {'line' if model.bundles else 'question'}{second}."
    calls, tokens, cost, meter = 0, 0, 0.0, Meter("", model)
    with path.open("rb") as lines:
        for number, text, _ in entries(lines):
            with suppress(BadLine):  # it is reported when its turn comes
                items = read_line(text, number).items
                for asked in (items, [item for item in items if reorder and item.reorderable]):
                    for sent in _requests(asked, model):
                        calls += 1
                        read, price = meter.expected(len(msgspec.json.encode(sent)), sent)
                        tokens += read
                        cost += price
    return priced(0, calls, tokens, cost, meter.pricing)


def _requests(items: Sequence[Item], model: Model) -> list[list[Question]]:
    questions = [item.question for item in items if len(item.question.options) > 1]
    return [questions] if questions and model.bundles else [[question] for question in questions]


def ask(
    models: ModelPool,
    player: PlayerSpec,
    lines: BinaryIO,
    answered: Callable[[AnswerLine], None],
    refused: Callable[[str], None],
    reorder: bool,
) -> AskTotals:
    """Answer every line, and return the totals.

    Args:
        models: The models and their budget.
        player: Who answers.
        lines: The input, as JSON Lines, indented objects or an array.
        answered: Gets each answer, in the input's order.
        refused: Gets the reason for each bad line, and any warning.
        reorder: Whether to ask again in another order, where the right answer is given.
    """
    answering = LineAnswerer(models, player, reorder)

    async def work() -> None:
        pending: asyncio.Queue[asyncio.Task[None] | None] = asyncio.Queue()
        room = threading.Semaphore(_AHEAD)
        loop = asyncio.get_running_loop()
        tasks: dict[asyncio.Task[None], LineOutput] = {}  # not yet written, in order

        def start(entry: Entry) -> None:
            if not models.cancel_token.cause:
                output: LineOutput = []
                tasks[task := asyncio.create_task(answering.answer(entry, output))] = output
                pending.put_nowait(task)

        def read() -> None:  # in a thread, so that a slow pipe holds up no reply
            with suppress(RuntimeError):  # the loop has closed
                try:
                    for entry in entries(lines):
                        room.acquire()
                        loop.call_soon_threadsafe(start, entry)
                except Exception as error:
                    models.cancel_token.cancel(error)
                loop.call_soon_threadsafe(pending.put_nowait, None)

        def emit(output: LineOutput) -> None:
            for result in output:
                if isinstance(result, str):
                    refused(result)
                else:
                    answered(result)

        async def write() -> None:
            while task := await pending.get():
                await asyncio.shield(task)
                emit(tasks.pop(task))
                room.release()

        threading.Thread(target=read, daemon=True).start()
        writer = asyncio.create_task(write())
        while not writer.done() and not models.cancel_token.cause:
            await asyncio.wait([writer], timeout=TICK)
        if writer.done() and (error := writer.exception()):
            models.cancel_token.cancel(error)
        await models.wind_down(tasks)
        writer.cancel()
        await asyncio.gather(writer, return_exceptions=True)
        if isinstance(models.cancel_token.cause, Stop):  # later answers were paid for too
            for output in tasks.values():
                emit(output)
        if models.cancel_token.cause:
            raise models.cancel_token.cause

    stop = run_until_stopped(work(), models)
    answering.totals.stopped = str(stop) if stop else None
    return answering.totals
