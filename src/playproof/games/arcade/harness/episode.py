"""The arcade's harness, in which one episode is the whole test."""

from statistics import fmean

from playproof.agents.grid_harness.memory import Memory
from playproof.core.game import Episode, Outcome, Setup, Turn
from playproof.core.staging import Caption
from playproof.core.text import counted
from playproof.games.arcade.engine.rules import ACTIONS
from playproof.games.arcade.engine.session import ArcadeSession, Result
from playproof.games.arcade.harness import facts
from playproof.games.arcade.sets import levels_of
from playproof.games.arcade.settings import Settings


def play(setup: Setup[Settings]) -> Episode:
    hidden, wiped = setup.settings.hidden, setup.settings.memory == "wiped"
    session = ArcadeSession(levels_of(setup.seed if hidden == "each" else hidden))
    memory, seen, won = Memory(), session.observation(), 0
    caption = Caption(f"Level 1 of {len(session.levels)}")
    while not session.done:
        forget = wiped and seen["moves"] == 0
        memory = Memory() if forget else memory
        answers = yield Turn(session, [facts.question(setup, seen, memory)], forget, caption=caption)
        action = answers["action"].choice
        result = session.step(ACTIONS.index(action))
        before, seen = seen, session.observation()
        if result:
            how = "won" if result["won"] else "lost, out of moves,"
            memory.note_end(before["game"], action, before["grid"], how, result["moves"])
            won += result["won"]
            caption = _caption(session, result)
        else:
            memory.note_move(before["game"], action, before["grid"], seen["grid"])
    all_won = won == len(session.levels)
    end = "all levels won" if all_won else "some levels lost"
    counts = {"levels won": won, "levels lost": len(session.levels) - won}
    return Outcome(session.score()["score"], all_won, end, session, counts, measures=_measures(session))


def _caption(session: ArcadeSession, result: Result) -> Caption:
    """The caption of the level that follows the one with this `result`."""
    ended, moves = len(session.level_scores), counted(result["moves"], "move")
    how = f"was won in {moves}" if result["won"] else f"was lost: its {moves} ran out"
    return Caption(f"Level {ended + 1} of {len(session.levels)}", f"Level {ended} {how}.", result["won"])


def _measures(session: ArcadeSession) -> dict[str, float]:
    """Means of level scores. A lead in them over the same player with no memory is what was learned."""
    first: dict[str, float] = {}
    later: dict[str, list[float]] = {}
    for level, score in zip(session.levels, session.level_scores, strict=True):
        if level.part == "learn" and level.game in first:
            later.setdefault(level.game, []).append(score)
        elif level.part == "learn":
            first[level.game] = score
    parts = session.score()
    return {
        "learn": parts["learn"],
        "first levels": fmean(first.values()),
        "second levels (speed-up)": fmean(map(fmean, later.values())),
        **{f"second level of {game}": fmean(scores) for game, scores in later.items()},
        "remix (transfer)": parts["remix"],
        "return (retention)": parts["return"],
    }
