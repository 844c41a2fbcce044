"""Code owns the timing: a maneuver becomes the right keys at the right frames."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import repeat

from msgspec import Struct

from playproof.games.dino.physics import (
    RUNNER_Y,
    RUNNING,
    Course,
    Hazard,
    Key,
    Runner,
    World,
    move_runner,
    touches,
)
from playproof.games.dino.rules import Move

MOVES = (Move("keep_running"), Move("duck"), Move("jump"), Move("jump", short=True))
_DUCK_EARLY = 6  # frames
_MARGIN = 20  # frames: longer than any obstacle takes to pass


class Plan(Struct, frozen=True):
    """An answer's move, with the frames in which it can start."""

    move: Move
    arrives: int  # the first frame in which the answer can be acted on
    safe: Sequence[int]  # see safe_starts


@lru_cache(maxsize=1 << 14)
def arc(speed: float, short: bool) -> list[Runner]:
    """The runner in each frame of a jump, until it lands."""
    runners = [move_runner(RUNNING, "jump", speed)]
    while (runner := move_runner(runners[-1], "release" if short else "none", speed)).airborne:
        runners.append(runner)
    return runners


@lru_cache(maxsize=1 << 14)
def _heights(speed: float, short: bool) -> list[int]:
    """The runner's y through a jump, with a margin on the ground before and after it."""
    ground = [RUNNER_Y] * _MARGIN
    return ground + [runner.y for runner in arc(speed, short)] + ground


def safe_starts(course: Course, hazard: Hazard, move: Move) -> Sequence[int]:
    """The frames in which starting the move clears the obstacle."""
    crossing = hazard.xs[hazard.reached - hazard.spawn : hazard.passed - hazard.spawn]
    collides = partial(touches, hazard.obstacle, move.maneuver == "duck")
    if move.maneuver != "jump":
        touched = any(map(collides, crossing, repeat(RUNNER_Y)))
        return () if touched else range(hazard.spawn + 1, hazard.reached + 1)
    # The jump has to be under way as the middle of the obstacle goes by.
    middle, length = _middle(hazard), len(arc(course.speed(hazard.reached), move.short))
    safe = []
    for start in range(middle - length + 1, middle):
        heights = _heights(course.speed(start), move.short)[_MARGIN + hazard.reached - start :]
        if not any(map(collides, crossing, heights)):
            safe.append(start)
    return safe


def last_chance(course: Course, hazard: Hazard) -> int:
    """The last frame in which some move can still start and clear the obstacle."""
    return max(start for move in MOVES for start in safe_starts(course, hazard, move)[-1:])


class Autopilot:
    """The code that presses keys for the answers that have arrived. Until one has, the runner just runs."""

    def __init__(self) -> None:
        self.plans: list[Plan] = []
        self._jumping_over = -1

    def key(self, world: World) -> Key:
        frame, target = world.frame + 1, world.cleared
        if world.runner.airborne:
            if self._jumping_over != target:
                return "down"  # land early, to be ready for the next obstacle
            return "release" if self.plans[target].move.short else "none"
        if target >= len(self.plans) or frame < self.plans[target].arrives:
            return "none"
        plan, hazard = self.plans[target], world.course[target]
        if plan.move.maneuver == "duck":
            return "down" if frame >= hazard.reached - _DUCK_EARLY else "none"
        if plan.move.maneuver == "jump" and self._jumping_over != target and world.runner.pose == "running":
            # A jump that cannot succeed is still made, centred on the obstacle.
            starts = plan.safe or [
                _middle(hazard) - len(arc(world.course.speed(frame), plan.move.short)) // 2
            ]
            if frame in starts:
                self._jumping_over = target
                return "jump"
        return "none"


def _middle(hazard: Hazard) -> int:
    return (hazard.reached + hazard.passed) // 2
