"""The game in real time, frame by frame, with Chrome's constants. As there, y grows downward."""

from bisect import bisect_right
from functools import cache, lru_cache
from math import floor
from operator import neg
from random import Random
from typing import Literal

from msgspec import Struct

from playproof.games.dino.rules import Obstacle, bird, large_cactus, small_cactus

FRAMES_PER_SECOND = 60
WIDTH, HEIGHT, GROUND = 600, 150, 140
RUNNER_X, RUNNER_Y, RUNNER_WIDTH = 50, 93, 44
TOP_SPEED, ACCELERATION = 13, 0.001
FIRST_SPAWN = 3 * FRAMES_PER_SECOND
GRAVITY, DROP_VELOCITY = 0.6, -5
RELEASE_Y, CEILING_Y = 63, 30  # above the first a jump may be ended; above the second it ends itself

Key = Literal["none", "jump", "release", "down"]
Box = tuple[int, int, int, int]

_UPRIGHT_BOXES = (
    (22, 0, 17, 16), (1, 18, 30, 9), (10, 35, 14, 8), (1, 24, 29, 5), (5, 30, 21, 4), (9, 34, 15, 4),
)  # fmt: skip
_DUCKING_BOXES = ((1, 18, 55, 25),)
_OBSTACLE_BOXES: dict[str, tuple[Box, ...]] = {
    "small cactus": ((0, 7, 5, 27), (4, 0, 6, 34), (10, 4, 7, 14)),
    "large cactus": ((0, 12, 7, 38), (8, 0, 7, 49), (13, 10, 10, 38)),
    "bird": ((15, 15, 16, 5), (18, 21, 24, 6), (2, 14, 4, 3), (6, 10, 4, 7), (10, 8, 6, 9)),
}


class Runner(Struct, frozen=True):
    pose: Literal["running", "ducking", "jumping", "dropping"] = "running"
    y: int = RUNNER_Y
    velocity: float = 0

    @property
    def airborne(self) -> bool:
        return self.pose in ("jumping", "dropping")


RUNNING, DUCKING = Runner(), Runner("ducking")


class Hazard(Struct, frozen=True):
    """An obstacle on its way across the screen."""

    obstacle: Obstacle
    spawn: int  # the frame in which it appears
    xs: list[int]  # its left edge in that frame and each later one, until it has left
    reached: int  # the first frame in which it could touch the runner
    passed: int  # the first frame in which it is behind the runner


class Course:
    """Obstacles move whatever the runner does, so they are laid out in advance, as they are needed."""

    def __init__(self, rng: Random, speed: float, rising: bool) -> None:
        self._rng = rng
        self._start = speed
        self._gain = ACCELERATION if rising else 0
        self._hazards: list[Hazard] = []
        self._next_spawn = FIRST_SPAWN

    def speed(self, frame: int) -> float:
        return min(TOP_SPEED, self._start + self._gain * frame)

    def __getitem__(self, index: int) -> Hazard:
        while index >= len(self._hazards):
            self._lay_next()
        return self._hazards[index]

    def launch(self, obstacle: Obstacle, spawn: int, drift: float = 0) -> Hazard:
        xs, gone = [WIDTH + obstacle.width], -obstacle.span
        while xs[-1] > gone:
            xs.append(xs[-1] - floor(self.speed(spawn + len(xs)) + drift))
        reached, passed = _age_left_of(RUNNER_X + RUNNER_WIDTH, xs), _age_left_of(RUNNER_X + gone + 1, xs)
        return Hazard(obstacle, spawn, xs, spawn + reached, spawn + passed)

    def _lay_next(self) -> None:
        speed = self.speed(self._next_spawn)
        obstacle = self._pick(speed)
        flies = obstacle.kind == "bird"
        hazard = self.launch(obstacle, self._next_spawn, self._rng.choice((-0.8, 0.8)) if flies else 0)
        least = _rounded(obstacle.span * speed + 0.6 * (150 if flies else 120))
        gap = self._rng.randint(least, _rounded(1.5 * least))
        room = _age_left_of(WIDTH - obstacle.span - gap, hazard.xs)
        self._next_spawn += min(room, len(hazard.xs) - 1)  # an empty screen is refilled at once
        self._hazards.append(hazard)

    def _pick(self, speed: float) -> Obstacle:
        count = self._rng.randint(1, 3)
        kinds = [small_cactus(count), large_cactus(count if speed >= 7 else 1)]
        if speed >= 8.5:
            kinds.append(bird(self._rng.choice((0, 25, 50))))
        last_two = [hazard.obstacle.kind for hazard in self._hazards[-2:]]
        return self._rng.choice([obstacle for obstacle in kinds if last_two.count(obstacle.kind) < 2])


class World(Struct, frozen=True):
    """The state of one frame."""

    course: Course
    frame: int = FIRST_SPAWN
    runner: Runner = RUNNING
    cleared: int = 0
    crashed: bool = False


class Stretch(Struct, frozen=True):
    """The state in real time: every frame since the last turn."""

    worlds: list[World]
    appeared: int  # how many obstacles have come on screen


def step(world: World, key: Key) -> World:
    """The world one frame later, with `key` held."""
    frame = world.frame + 1
    runner = move_runner(world.runner, key, world.course.speed(frame))
    hazard = world.course[world.cleared]
    cleared = world.cleared + (frame >= hazard.passed)
    crashed = hazard.reached <= frame < hazard.passed and touches(
        hazard.obstacle, runner.pose == "ducking", hazard.xs[frame - hazard.spawn], runner.y
    )
    return World(world.course, frame, runner, cleared, crashed)


def move_runner(runner: Runner, key: Key, speed: float) -> Runner:
    pose, y, velocity = runner.pose, runner.y, runner.velocity
    if not runner.airborne:
        if key != "jump" or pose == "ducking":
            return DUCKING if key == "down" else RUNNING
        pose, velocity = "jumping", -10 - speed / 10
    elif key == "down" and pose == "jumping":
        pose, velocity = "dropping", 1
    elif key == "release" and y < RELEASE_Y:
        velocity = max(velocity, DROP_VELOCITY)
    y += _rounded(velocity * (3 if pose == "dropping" else 1))
    velocity += GRAVITY
    if y < CEILING_Y:
        velocity = max(velocity, DROP_VELOCITY)
    return RUNNING if y > RUNNER_Y else Runner(pose, y, velocity)


@lru_cache(maxsize=1 << 17)
def touches(obstacle: Obstacle, ducking: bool, x: int, runner_y: int) -> bool:
    """Whether the runner collides with an `obstacle` whose left edge is at `x`."""
    ours = (RUNNER_X + 1, runner_y + 1, 42, 45)
    theirs = (x + 1, GROUND - obstacle.bottom - obstacle.height + 1, obstacle.span - 2, obstacle.height - 2)
    return _overlap(ours, theirs) and any(
        _overlap(_inside(ours, our_part), _inside(theirs, their_part))
        for our_part in (_DUCKING_BOXES if ducking else _UPRIGHT_BOXES)
        for their_part in _boxes(obstacle)
    )


@cache
def _boxes(obstacle: Obstacle) -> tuple[Box, ...]:
    if obstacle.count == 1:
        return _OBSTACLE_BOXES[obstacle.kind]
    left, (x, y, _, height), right = _OBSTACLE_BOXES[obstacle.kind]
    return left, (x, y, obstacle.span - left[2] - right[2], height), (obstacle.span - right[2], *right[1:])


def _age_left_of(x: int, xs: list[int]) -> int:
    return bisect_right(xs, -x, key=neg)


def _inside(outer: Box, part: Box) -> Box:
    return outer[0] + part[0], outer[1] + part[1], part[2], part[3]


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[0] + b[2] and b[0] < a[0] + a[2] and a[1] < b[1] + b[3] and b[1] < a[1] + a[3]


def _rounded(value: float) -> int:
    return floor(value + 0.5)  # halves go up, as in JavaScript
