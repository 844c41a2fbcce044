"""A TextArena environment as a game, scored by its rewards."""

import re
from functools import partial
from typing import Any
from zlib import crc32

from textarena import ObservationType

from playproof.adapters.asking import MOST_DECISIONS
from playproof.adapters.library import LibrarySettings, library_game
from playproof.adapters.seating import Seating
from playproof.adapters.textarena.environment import Environment
from playproof.adapters.textarena.moves import GAME, Trial, listed
from playproof.core.errors import GameFault
from playproof.core.game import FORFEITS, OPPONENTS_FORFEITS, TEXTS, Episode, Game

_PROMPT = (
    "You play a text game. Read the observation, and reply with your move in the form that it asks for.\n"
)
_USUAL_SCORES = (-1.0, 1.0)
_PAYS_POINTS = re.compile(r"set_outcome\(\s*reward=[^,]*(?:score|cards)")  # which plain play may never earn
_BOARD, _MOST_MOVES = ObservationType.GAME_BOARD, MOST_DECISIONS // 50


def textarena_game(name: str) -> Game[LibrarySettings]:
    """The TextArena environment `name`, which may have keywords, as in "Poker-v0(num_players=4)"."""
    environment = Environment(name)
    trial = Trial(environment)
    has_range = all(-1 <= reward <= 1 for reward in trial.rewards) and not _PAYS_POINTS.search(
        environment.source
    )
    where = ""
    if trial.moves:
        where = f"where plain code knows only {len(trial.moves)} moves, made from the examples in the rules"
    return library_game(
        name=f"textarena:{name}",
        about=f"TextArena's {name}.",
        prompt=_PROMPT,
        players=environment.players,
        scores=_USUAL_SCORES if has_range else None,
        has_luck=trial.has_luck,
        one_game=partial(_one_game, environment, trial.moves),
        opponent="random" if trial.lists_moves or trial.moves else "blank",
        where=where,
        isolated=environment.is_isolated,
    )


def _one_game(environment: Environment, unlisted: dict[str, None], seating: Seating) -> Episode:
    env, dice = environment.start(seating.setup.seed)
    call, observe, step, state = environment.call, env.get_observation, env.step, env.state
    options = [unlisted] * environment.players  # a list holds until the seat is given another
    texts = 0
    for _ in range(_MOST_MOVES):
        news = state.observations[state.current_player_id]
        seat, observation = call(dice, observe)
        options[seat] = offered = listed(news) or options[seat]
        if seating.opening and offered:
            move = seating.opening_choice(list(offered))
        else:
            # The observation grows with the game, and so would the time to encode it.
            told = b"%d" % crc32("".join([text for _, text, _ in news]).encode(errors="replace"))
            answers = yield seating.turn(seat, None, _facts(observation, news), offered, True, told)
            (answer,) = answers.values()
            move = answer.choice
            texts += not offered and seat == seating.own
        if call(dice, step, move)[0]:
            rewards, about = call(dice, env.close)
            counts = {TEXTS: texts} if texts else {}
            for seat in about:
                if about[seat].get("invalid_move"):
                    counts[FORFEITS if seat == seating.own else OPPONENTS_FORFEITS] = 1
            return seating.outcome(_scores(rewards, environment.players), None, counts)
    raise GameFault(f"TextArena has not ended the game after {_MOST_MOVES:,} moves")


def _facts(observation: Any, news: list[tuple[int, str, Any]]) -> dict[str, Any]:
    """The `observation` as TextArena gives it and, for rules to test, the latest board among the `news`."""
    if type(observation) is not str:  # an environment with no wrappers gives only its new messages
        observation = "\n".join(
            f"[{'GAME' if by == GAME else f'Player {by}'}] {text}" for by, text, _ in news
        )
    for _, text, kind in reversed(news):
        if kind is _BOARD:
            return {"observation": observation, "board": text}
    return {"observation": observation}


def _scores(rewards: Any, players: int) -> list[float]:
    """Each seat's reward. Some games give a forfeit its reason in place of a reward, which counts as 0."""
    try:
        return [0.0 if type(rewards[seat]) is str else float(rewards[seat]) for seat in range(players)]
    except (LookupError, TypeError):
        raise GameFault(f"TextArena ended the game without a reward for each seat: {rewards!r:.60}") from None
