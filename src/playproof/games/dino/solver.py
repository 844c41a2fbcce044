"""What is right, from the true state."""

from random import Random

from playproof.core.errors import BadInput
from playproof.core.question import Question
from playproof.games.dino import physics, rules, timing
from playproof.games.dino.physics import Stretch
from playproof.games.dino.settings import Settings

_SAMPLE_COURSES = 10
_TO_TOP_SPEED = 200  # obstacles: more than it takes


def right(state: rules.State | Stretch | physics.World, question: Question) -> list[str]:
    """The options that clear the obstacle, where that is known."""
    if isinstance(state, physics.World) or question.role == "next_obstacle":
        return []
    if isinstance(state, Stretch):
        course = state.worlds[-1].course
        safe = [move for move in timing.MOVES if timing.safe_starts(course, course[state.appeared - 1], move)]
    else:
        safe = [move for move in timing.MOVES if state.ahead and rules.clears(state.ahead, move)]
    if question.role == "maneuver":
        return list(dict.fromkeys(move.maneuver for move in safe))
    return ["short" if move.short else "full" for move in safe if move.maneuver == "jump"]


def best(state: rules.State | Stretch | physics.World, question: Question) -> str:
    if isinstance(state, physics.World):
        raise BadInput("mode=keys is for a person, and has no perfect player")
    return next(iter(right(state, question) or question.options))


def time_to_answer(settings: Settings) -> list[str]:
    """How slow a model may be, from the deadlines for right answers on a few sample courses."""
    if settings.mode != "realtime":
        return []
    frames = []
    for seed in range(_SAMPLE_COURSES):
        course = physics.Course(Random(seed), settings.speed, settings.rising)
        for index in range(min(settings.obstacles, _TO_TOP_SPEED)):
            hazard = course[index]
            move = rules.Move(rules.right_maneuver(hazard.obstacle))
            frames.append(timing.safe_starts(course, hazard, move)[-1] - hazard.spawn - 1)
    least, most = (extreme(frames) * 1000 // physics.FRAMES_PER_SECOND for extreme in (min, max))
    due = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    return [
        f"A model slower than about {least:,} ms starts to lose: "
        f"here an answer is due {due} ms after its obstacle appears."
    ]
