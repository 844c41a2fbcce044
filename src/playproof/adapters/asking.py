"""The adapter between a user's loop, which asks with plain values, and a harness's turns and outcome."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from playproof.adapters.facts import plain_copy, without_pictures
from playproof.adapters.requests import ROLE, Asked, Asking, InFull, Part, parts_of, reply_to, values_of
from playproof.core.game import NO_TEXT, TEXTS, Episode, Outcome, Setup, Turn
from playproof.core.option_names import name_of
from playproof.core.pictures import FactPicture, shown_in
from playproof.core.question import BareState, Question
from playproof.core.wire import as_text

MOST_DECISIONS = 100_000
CHOOSING, _WRITING = "Choose the option that scores best.", "Write the reply that scores best."
_MOST_BLANKS = 2000  # a game that is given so many empty texts is taken to ask until it gets a usable one


def episode(setup: Setup[Any], asking: Asking, scores: tuple[float, float] | None) -> Episode:
    """A harness for a user's loop `asking`. An episode that has the best of the `scores` is won."""
    reply = state = None
    texts = blanks = 0
    try:
        for _ in range(MOST_DECISIONS + 1):
            try:
                asked = asking.send(reply)
            except StopIteration as end:
                return _outcome(end.value, state, scores, texts)
            except Exception:
                if not blanks:
                    raise
                break
            try:
                turn, values, parts = _turn(setup, asked)
            except (TypeError, ValueError, OSError, RecursionError) as error:
                asking.throw(error.with_traceback(None))  # so that it comes from the user's line
                raise
            state, answers = turn.state, (yield turn)
            if values:
                reply = values[answers[ROLE].choice]
                continue
            given = [answers[question.role] for question in turn.questions]
            reply = reply_to(asked, parts, given)
            written = [answer for part, answer in zip(parts, given, strict=True) if not part.values]
            texts, blanks = texts + len(written), blanks + sum(answer.abstains for answer in written)
            if blanks > _MOST_BLANKS:
                break
        else:
            problem = f"the episode has not ended after {MOST_DECISIONS:,} decisions: give it a limit"
            asking.throw(RuntimeError(problem))
            raise RuntimeError("the episode never ends")
    finally:
        asking.close()
    return Outcome(scores[0] if scores else 0.0, end=NO_TEXT, state=state)


def question_for(setup: Setup[Any], facts: Any, names: Mapping[str, Any], described: Any) -> Question:
    """The question with a user's `facts` and the options' `names`. `described` is None, or a list."""
    found: list[FactPicture] = []
    if setup.pictures:
        facts, described = without_pictures(facts, found), described and without_pictures(described, found)
    else:
        facts, described = plain_copy([facts, described])
    options = dict(zip(names, described, strict=True)) if described else dict.fromkeys(names)
    question = setup.question(ROLE, facts if type(facts) is dict else BareState(state=facts), options)
    if not found:
        return question
    return replace(question, pictures=shown_in([question.facts, question.options], found))


def _turn(setup: Setup[Any], asked: Asked) -> tuple[Turn, dict[str, Any], list[Part]]:
    """The turn for a request. With it come the options by name for a plain choice, and else its parts."""
    if isinstance(asked, tuple) and len(asked) in (2, 3):
        facts, options, state = asked[0], asked[1], asked[2] if len(asked) == 3 else None
    elif isinstance(asked, InFull):
        facts, options, state = asked.facts, None, asked.state
    else:
        raise TypeError("yield facts, options and perhaps the state")
    state = facts if state is None else state
    if options is not None:
        values = values_of(options)
        described = (
            [*options.values()] if type(options) is not list and isinstance(options, Mapping) else None
        )
        return Turn(state, [question_for(setup, facts, values, described)]), values, []
    parts = parts_of(asked)
    about_facts = question_for(setup, facts, {}, None)
    questions = []
    for part in parts:
        if part.described and not all(about is None or type(about) is str for about in part.described):
            question = question_for(setup, facts, part.values, part.described)  # they may hold pictures
        else:
            options = dict(zip(part.values, part.described or [None] * len(part.values), strict=True))
            question = replace(about_facts, options=options)
        instructions = _instructions(question.instructions, part)
        questions.append(replace(question, role=name_of(part.key), instructions=instructions))
    reads_probabilities = isinstance(asked, InFull) and any(part.values for part in parts)
    return Turn(state, questions, reads_probabilities=reads_probabilities), {}, parts


def _instructions(common: str, part: Part) -> str:
    """The game's instructions, and then the question's own."""
    own = as_text(plain_copy(part.instructions))
    if common == CHOOSING:
        return own or (CHOOSING if part.values else _WRITING)
    return f"{common}\n\n{own}".strip()


def _outcome(returned: Any, state: Any, scores: tuple[float, float] | None, texts: int) -> Outcome:
    if isinstance(returned, Outcome):
        outcome = returned if returned.state is not None else replace(returned, state=state)
    else:
        won = scores is not None and hasattr(returned, "__float__") and float(returned) == scores[1]
        outcome = Outcome(returned, won, state=state)
    return replace(outcome, counts=outcome.counts | {TEXTS: texts}) if texts else outcome
