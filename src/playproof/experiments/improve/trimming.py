"""Taking out the sentences and fact groups without which the player makes the same choices."""

import logging
from collections.abc import Iterable, Sequence
from math import sqrt
from statistics import fmean

from playproof.analysis.sentence import listed
from playproof.core.question import Question
from playproof.core.text import counted
from playproof.experiments.improve import proposals
from playproof.experiments.improve.candidate import Candidate, Change
from playproof.experiments.improve.examples import Example, varied
from playproof.experiments.improve.screening import Screen
from playproof.experiments.improve.trials import Stepping, Trials
from playproof.models.tokens import likely_tokens
from playproof.models.wording import written_out

log = logging.getLogger(__name__)

WORTHWHILE = 0.9  # the most that may be left of the tokens, for it to count as a saving
_LEAST_STEADY, _ABOVE_CHANCE = 0.7, 0.2  # shares of its choices
_ASKED = (2, 8, 32)  # questions, for as long as the choices stay the same
_EPISODES = 8


def tokens(questions: Iterable[Question]) -> float:
    """About how many input tokens one of the `questions` takes."""
    return fmean([likely_tokens(written_out(q, "-" * len(q.options))) for q in questions] or [0])


def trimmed(
    trials: Trials,
    holder: Candidate,
    examples: Sequence[Example],
    roles: Sequence[str],
    groups: Sequence[str],
) -> Stepping[Candidate | None]:
    """The `holder` without what it does not need among the sentences of the `roles` and the `groups`.

    It is None if that saves little, or if the `examples` or a few episodes show that it plays worse.
    """
    leads = [(not each.wrong) - len(each.good) / len(each.question.options) for each in examples if each.good]
    if leads and fmean(leads) < _ABOVE_CHANCE:  # it would lose the very facts that it ought to be reading
        return None
    screen = Screen(trials, holder, examples)
    yield from screen.open()
    asked = varied(examples, repeats=screen.steadiness != 1)
    if screen.steadiness is None or not (roles or groups):
        return None
    yield from screen.ask([holder], asked[:8])
    if screen.agreement(holder, asked[:8]) < _LEAST_STEADY:
        return None
    log.info("Looking for sentences and facts that it does not need.")
    cuts: list[Change] = []
    waiting = [list(proposals.removals(holder, roles, groups))]
    while waiting:  # several at once, and each half of those that cannot all go
        if not (batch := waiting.pop()):
            continue
        candidate = holder.changed(_joined([*cuts, *batch]))
        says_something = all(candidate.setup.instructions.get(role, "-") for role in roles)
        if says_something and (yield from _chooses_alike(screen, candidate, asked)):
            cuts += batch
        elif len(batch) > 1:
            waiting += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
    shorter, questions = holder.changed(_joined(cuts)), [example.question for example in examples[:50]]
    if tokens(shorter.asks(question, holder) for question in questions) > WORTHWHILE * tokens(questions):
        return None
    rounds = max(
        trials.rounds_for(_EPISODES), min(trials.played(holder.spec), trials.rounds_for(2 * _EPISODES))
    )
    yield from trials.play([holder.spec, shorter.spec], rounds)
    lead = trials.lead(shorter.spec, holder.spec, rounds)
    is_worse = lead.mean < 0 if screen.steadiness == 1 else lead.z < -1
    return None if is_worse or trials.leans_on_code(shorter.spec, holder.spec) else shorter


def _chooses_alike(screen: Screen, candidate: Candidate, examples: Sequence[Example]) -> Stepping[bool]:
    """Whether the `candidate` repeats the stored choices about as often as the holder does."""
    for size in _ASKED:
        asked = examples[:size]
        yield from screen.ask([screen.holder, candidate], asked)
        usual = screen.agreement(screen.holder, asked)
        luck = 0 if screen.steadiness == 1 else sqrt(max(usual * (1 - usual), 0.1) / len(asked))
        if screen.agreement(candidate, asked) < usual - luck:
            return False
    return True


def _joined(cuts: Sequence[Change]) -> Change:
    remove = tuple(sentence for cut in cuts for sentence in cut.remove)
    drop = tuple(group for cut in cuts for group in cut.drop)
    parts = [counted(len(remove), "sentence")] if remove else []
    parts += [f"the facts of {listed(drop)}"] if drop else []
    return Change("trim", f"Took out what it did not need: {', and '.join(parts)}", remove=remove, drop=drop)
