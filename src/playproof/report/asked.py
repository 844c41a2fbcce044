"""What `ask` found, in sentences and as JSON."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from playproof.analysis.stats.intervals import Estimate
from playproof.core.errors import BadInput
from playproof.experiments.ask.answering import AskTotals
from playproof.experiments.ask.metrics import Accuracy

_SHOWN_IDS = 20


def sentences(asked: AskTotals) -> Iterator[str]:
    if asked.as_choices:
        yield (
            f"Score and noul questions ({asked.as_choices:,}) were asked as choices: "
            "among the levels from 0 up, or between true and false."
        )
    if not (accuracy := asked.metrics.accuracy()):
        if not (asked.answered or asked.unusable or asked.bad_lines or asked.stopped):
            yield "The input holds no questions."
        return
    replies = "reply" if asked.unusable == 1 else "replies"
    lines = "line" if asked.bad_lines == 1 else "lines"
    counts = {f"unusable {replies}": asked.unusable, f"bad {lines}": asked.bad_lines}
    left_out = " and ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    despite = f", not counting {left_out}" if left_out else ""
    answers = set(accuracy.habit.values())
    habit = f"always {answers.pop()}" if len(answers) == 1 else "the best constant answer to each question id"
    yield (
        f"{accuracy.right:,} of {accuracy.questions:,} right ({accuracy.share.mean:.0%}){despite}. "
        f"Guessing would get {accuracy.by_chance:.0%}, and {habit} {accuracy.by_habit:.0%}."
    )
    yield f"Accuracy: {_spelled(accuracy.share)}."
    if len(accuracy.by_id) > 1:
        yield from _by_id(accuracy)
    if found := asked.metrics.calibration():
        yield (
            f"Calibration: the probability of its choice minus its accuracy is "
            f"{_spelled(found.overconfidence, '+.2f')}. "
            f"The calibration error is {found.error:.2f}, and the Brier score {found.brier:.2f}."
        )
        if asked.metrics.several_right and found.overconfidence.mean < 0:
            yield "Where several options are right, as here, the probability of the choice looks too low."
    else:
        yield "Calibration: not known, as the player gives no probabilities."
    if order := asked.metrics.order():
        yield (
            f"Order: with another option first, {_spelled(order.changed)} of {order.questions:,} answers "
            f"changed. It took the first option both times on {order.first_option.mean:.0%}."
        )


def _by_id(accuracy: Accuracy) -> Iterator[str]:
    for name, own in list(accuracy.by_id.items())[:_SHOWN_IDS]:
        habit = f", and always {accuracy.habit[name]} {own.by_habit:.0%}" if name in accuracy.habit else ""
        yield (
            f"Question {name}: {own.right:,} of {own.questions:,} right, {_spelled(own.share)}. "
            f"Guessing would get {own.by_chance:.0%}{habit}."
        )
    if len(accuracy.by_id) > _SHOWN_IDS:
        yield "--summary FILE has the other question ids."


def check_summary(path: Path, questions: BinaryIO) -> None:
    """Refuse a --summary file that cannot be written, before any call is paid for."""
    try:
        if path.is_file() and os.path.samestat(path.stat(), os.fstat(questions.fileno())):
            raise BadInput(f"--summary would overwrite the questions in {path}: name another file")
        if path.is_dir() or not path.parent.is_dir():
            raise BadInput(f"{path} cannot be written: --summary takes a file in a folder that exists")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise BadInput(f"{path} cannot be written: permission denied")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}") from None


def write_summary(asked: AskTotals, path: Path) -> None:
    counts = {name: getattr(asked, name) for name in ("answered", "unusable", "bad_lines", "stopped")}
    metrics = asked.metrics
    found = {"accuracy": metrics.accuracy(), "calibration": metrics.calibration(), "order": metrics.order()}
    try:
        path.write_bytes(msgspec.json.encode(counts | found) + b"\n")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}") from None


def _spelled(estimate: Estimate, form: str = ".0%") -> str:
    return f"{estimate.mean:{form}} (95% interval {estimate.low:{form}} to {estimate.high:{form}})"
