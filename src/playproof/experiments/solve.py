"""Whether each level can be finished, by letting the game's solver play it."""

from statistics import fmean
from time import process_time

from msgspec import Struct
from msgspec.structs import replace

from playproof.core.errors import BadInput
from playproof.runs.cast import rehearse
from playproof.runs.plan import Plan
from playproof.runs.session import Progress
from playproof.runs.wins import known_wins


class SolvedLevel(Struct, frozen=True):
    solved: bool | None  # on every seed; None where the game shows no wins
    moves: int | None  # the most that a seed took
    seconds: float
    score: float  # the mean


class Solved(Struct, frozen=True):
    levels: dict[str, SolvedLevel]


def solve_levels(plan: Plan, seeds: int, progress: Progress | None) -> Solved:
    match = plan.match()
    if match.game.best_player == "random":
        raise BadInput(f"{plan.game} has no solver and no rule, so nothing can show that it can be finished")
    main_role = next(role for role in match.game.roles if role not in match.conditions.idle_roles)
    levels, wins = {}, 0
    for done, level in enumerate(plan.levels):
        if progress:
            progress(match.game.best_player, done * seeds, len(plan.levels) * seeds, 0)
        began = process_time()
        played = [rehearse(match, match.game.best_player, level, plan.seed + k) for k in range(seeds)]
        outcomes = [each.outcome for each in played if each.outcome]
        won = sum(outcome.won for outcome in outcomes)
        solved, wins = won == seeds, wins + won
        moves = max(sum(decision.role == main_role for decision in each.decisions) for each in played)
        seconds, score = round(process_time() - began, 3), fmean(outcome.score for outcome in outcomes)
        levels[level] = SolvedLevel(solved, moves if solved else None, seconds, score)
    if known_wins(plan, wins, fmean(found.score for found in levels.values())) is None:
        levels = {level: replace(found, solved=None) for level, found in levels.items()}
    return Solved(levels)
