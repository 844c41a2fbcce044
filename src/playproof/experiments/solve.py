"""Whether each level can be finished, by letting the game's solver play it."""

from statistics import fmean
from time import process_time

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.wins import known_wins
from playproof.core.errors import BadInput
from playproof.execution.roles import play_by_code
from playproof.execution.scheduler import ProgressCallback
from playproof.spec.run import RunSpec


class SolvedLevel(Struct, frozen=True):
    """How the solver did on one level."""

    solved: bool | None  # on every seed; None where the game shows no wins
    moves: int | None  # the most that a seed took
    seconds: float
    score: float  # the mean


class Solved(Struct, frozen=True):
    """How the solver did on each of the `levels`."""

    levels: dict[str, SolvedLevel]


def solve_levels(spec: RunSpec, seeds: int, progress: ProgressCallback | None) -> Solved:
    """Let the game's best player play each level of `spec` on so many `seeds`."""
    configured = spec.load_game()
    if configured.game.best_player == "random":
        raise BadInput(f"{spec.game} has no solver and no rule, so nothing can show that it can be finished")
    main_role = next(role for role in configured.game.roles if role not in configured.conditions.idle_roles)
    levels, wins = {}, 0
    for done, level in enumerate(spec.levels):
        if progress:
            progress(configured.game.best_player, done * seeds, len(spec.levels) * seeds, 0)
        began = process_time()
        played = [
            play_by_code(configured, configured.game.best_player, level, spec.seed + k) for k in range(seeds)
        ]
        outcomes = [each.outcome for each in played if each.outcome]
        won = sum(outcome.won for outcome in outcomes)
        solved, wins = won == seeds, wins + won
        moves = max(
            sum(configured.game.role_for(decision.role) == main_role for decision in each.decisions)
            for each in played
        )
        seconds, score = round(process_time() - began, 3), fmean(outcome.score for outcome in outcomes)
        levels[level] = SolvedLevel(solved, moves if solved else None, seconds, score)
    if known_wins(spec, wins, fmean(found.score for found in levels.values())) is None:
        levels = {level: replace(found, solved=None) for level, found in levels.items()}
    return Solved(levels)
