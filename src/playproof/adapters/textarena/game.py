"""A TextArena environment as a game, scored by its rewards."""

import re
from functools import partial
from typing import Any

from playproof.adapters.library import LibrarySettings, library_game
from playproof.adapters.seating import Seating
from playproof.adapters.textarena.environment import Environment
from playproof.adapters.textarena.messages import GAME, Message, SeatNotes
from playproof.adapters.textarena.trial import Trial
from playproof.core.errors import GameFault
from playproof.core.game import FORFEITS, OPPONENTS_FORFEITS, TEXTS, Episode, Game

_PROMPT = (
    "You play a text game. Read the observation, and reply with your move in the form that it asks for.\n"
)
_USUAL_SCORES = (-1.0, 1.0)
_PAYS_POINTS = re.compile(r"set_outcome\(\s*reward=[^,]*(?:score|cards)")  # which plain play may never earn
_MOST_MOVES = 2000  # each is sent all that came before


def textarena_game(name: str) -> Game[LibrarySettings]:
    """The TextArena environment `name`, which may have keywords, as in "Poker-v0(num_players=4)"."""
    environment = Environment(name)
    trial = Trial(environment)
    # A puzzle that pays less than nothing for negative progress has no lowest score.
    is_unbounded = (abs(each) > 1 or (environment.players == 1 and -1 < each < 0) for each in trial.rewards)
    pays_points = _PAYS_POINTS.search(environment.source) or any(is_unbounded)
    where = ""
    if trial.moves:
        where = f"where plain code knows only {len(trial.moves)} moves, made from the examples in the rules"
    return library_game(
        name=f"textarena:{name}",
        about=f"TextArena's {name}.",
        prompt=_PROMPT,
        players=environment.players,
        scores=None if pays_points else _USUAL_SCORES,
        has_luck=trial.has_luck,
        one_game=partial(_one_game, environment, trial.moves),
        opponent="random" if trial.lists_moves or trial.moves else "blank",
        where=where,
        isolated=environment.is_isolated,
    )


def _one_game(environment: Environment, unlisted: dict[str, None], seating: Seating) -> Episode:
    env, dice = environment.start(seating.setup.seed)
    call, observe, step, state = environment.call, env.get_observation, env.step, env.state
    notes = [SeatNotes(unlisted) for _ in range(environment.players)]
    texts = 0
    for _ in range(_MOST_MOVES):
        news = state.observations[state.current_player_id]
        seat, observation = call(dice, observe)
        own = notes[seat]
        own.read(news)
        if seating.opening and own.moves:
            move = seating.opening_choice(list(own.moves))
        else:
            facts = {"observation": observation if type(observation) is str else _as_text(news), **own.stated}
            # The observation grows with the game, and so would the time to encode it.
            answers = yield seating.turn(seat, None, facts, own.moves, True, b"%d" % own.digest)
            (answer,) = answers.values()
            move = answer.choice
            texts += not own.moves and seat == seating.own
        if call(dice, step, move)[0]:
            rewards, about = call(dice, env.close)
            counts = {TEXTS: texts} if texts else {}
            for seat in about:
                if about[seat].get("invalid_move"):
                    counts[FORFEITS if seat == seating.own else OPPONENTS_FORFEITS] = 1
            return seating.outcome(_scores(rewards, environment.players), None, counts)
    raise GameFault(f"TextArena has not ended the game after {_MOST_MOVES:,} moves")


def _as_text(news: list[Message]) -> str:
    """The observation of an environment with no wrappers, which gives only its new messages."""
    return "\n".join(
        f"[{'GAME' if sender == GAME else f'Player {sender}'}] {text}" for sender, text, _ in news
    )


def _scores(rewards: Any, players: int) -> list[float]:
    """Each seat's reward. Some games give a forfeit its reason in place of a reward, which counts as 0."""
    try:
        return [0.0 if type(rewards[seat]) is str else float(rewards[seat]) for seat in range(players)]
    except (LookupError, TypeError):
        raise GameFault(f"TextArena ended the game without a reward for each seat: {rewards!r:.60}") from None
