"""The adapter between a user's loop, which asks with plain values, and a harness's turns and outcome."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from playproof.adapters.facts import plain_copy, without_pictures
from playproof.adapters.requests import (
    ROLE,
    Asked,
    Asking,
    InFull,
    Part,
    parts_of,
    reply_to,
    seat_of,
    values_of,
)
from playproof.adapters.seating import Seating
from playproof.core.errors import GameFault
from playproof.core.game import NO_TEXT, TEXTS, Episode, Outcome, Setup, Turn
from playproof.core.option_names import name_of
from playproof.core.pictures import FactPicture, shown_in
from playproof.core.question import Answer, BareState, Question
from playproof.core.seats import is_opponents
from playproof.core.wire import as_text

MOST_DECISIONS = 100_000
CHOOSING, _WRITING = "Choose the option that scores best.", "Write the reply that scores best."
_MOST_BLANKS = 2000  # a game that is given so many empty texts is taken to ask until it gets a usable one


def episode(
    setup: Setup[Any], asking: Asking, scores: tuple[float, float] | None, seating: Seating | None = None
) -> Episode:
    """A harness for a user's loop `asking`. An episode that has the best of the `scores` is won.

    In a game with seats it plays one game, in which `seating` says who sits where.
    """
    reply = state = None
    texts = blanks = 0
    try:
        for _ in range(MOST_DECISIONS + 1):
            try:
                asked = asking.send(reply)
            except StopIteration as end:
                returned = _with_seats(end.value, seating) if seating else end.value
                return _outcome(returned, state, scores, texts)
            except Exception:
                if not blanks:
                    raise
                break
            try:
                turn, values, parts = _seated_turn(seating, asked) if seating else _turn(setup, asked)
                if not seating and seat_of(asked) is not None:
                    raise TypeError("to ask a seat, give the game its `seats`: playproof.game(..., seats=2)")
            except (TypeError, ValueError, OSError, RecursionError) as error:
                asking.throw(error.with_traceback(None))  # so that it comes from the user's line
                raise
            state = turn.state
            if seating and seating.opening and all(question.options for question in turn.questions):
                answers = _opening_answers(seating, turn)
            else:
                answers = yield (seating.seated(turn, _seat(seating, asked)) if seating else turn)
            if values:
                (answer,) = answers.values()
                reply = values[answer.choice]
                continue
            given = [*answers.values()]
            reply = reply_to(asked, parts, given)
            written = [answer for part, answer in zip(parts, given, strict=True) if not part.values]
            texts += sum(answer.by != "opponent" for answer in written)
            blanks += sum(answer.abstains for answer in written)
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
    if isinstance(asked, tuple) and len(asked) in (2, 3, 4):
        facts, options, state = asked[0], asked[1], asked[2] if len(asked) > 2 else None
    elif isinstance(asked, InFull):
        facts, options, state = asked.facts, None, asked.state
    else:
        raise TypeError("yield facts, options and perhaps the state, and then the seat")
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


def _seated_turn(seating: Seating, asked: Asked) -> tuple[Turn, dict[str, Any], list[Part]]:
    turn, values, parts = _turn(seating.setup_for(_seat(seating, asked)), asked)
    if parts and any(is_opponents(question.role) for question in turn.questions):
        raise ValueError("in a game with seats, no question may be called opponent")
    return turn, values, parts


def _seat(seating: Seating, asked: Asked) -> int:
    """The number of the seat that a request names."""
    if (seat := seat_of(asked)) is None:
        raise TypeError(
            "this game has seats, so say which is asked: choose(facts, options, seat=...), "
            "or yield facts, options, state, seat"
        )
    if (name := name_of(seat)) not in seating.seats:
        raise ValueError(f"there is no seat {seat!r:.40}: the seats are {', '.join(seating.seats)}")
    return seating.seats.index(name)


def _opening_answers(seating: Seating, turn: Turn) -> Mapping[str, Answer]:
    return {question.role: Answer(seating.opening_choice(question.actions)) for question in turn.questions}


def _with_seats(returned: Any, seating: Seating) -> Outcome:
    """The outcome of one game, from the scores that it `returned`: in order, by seat, or in an Outcome."""
    outcome = returned if isinstance(returned, Outcome) else Outcome(returned)
    given: Any = outcome.score
    if isinstance(given, Mapping):
        by_name = {name_of(seat): score for seat, score in given.items()}
        given = [by_name.get(seat) for seat in seating.seats] if len(given) == len(seating.seats) else ()
    listed = list(given) if isinstance(given, Sequence) or getattr(given, "ndim", 0) == 1 else []
    if len(listed) != len(seating.seats) or not all(hasattr(each, "__float__") for each in listed):
        raise GameFault(
            f"a game ended with {outcome.score!r:.60}: return a score for each seat "
            f"({', '.join(seating.seats)}), in a list or a dict"
        )
    return replace(outcome, seats=(tuple(map(float, listed)),))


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
