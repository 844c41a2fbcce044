"""Dino's harness, with one turn for each obstacle, in each mode that a model plays."""

from collections.abc import Mapping
from math import ceil

from playproof.core.game import Episode, Outcome, Setup, Turn
from playproof.core.question import Answer
from playproof.games.dino import challenge, keyboard, physics, rules, timing
from playproof.games.dino.facts import NEXT_OBSTACLE, questions
from playproof.games.dino.physics import Stretch
from playproof.games.dino.rules import Encounter, Move, State
from playproof.games.dino.settings import Settings


def play(setup: Setup[Settings]) -> Episode:
    modes = {"turns": _turns, "realtime": _realtime, "keys": keyboard.play}
    return modes.get(setup.settings.mode, _single_answers)(setup)


def _turns(setup: Setup[Settings]) -> Episode:
    rng, total = setup.rng(), setup.settings.obstacles
    last = None
    for cleared in range(total):
        obstacle = rules.next_obstacle(rng)
        answers = yield Turn(State(obstacle, cleared, last), questions(setup, obstacle))
        last = Encounter(obstacle, _move(answers))
        if not rules.clears(obstacle, last.move):
            return Outcome(cleared / total, False, "wrong", State(None, cleared, last))
    return Outcome(1.0, True, "cleared", State(None, total, last))


def _single_answers(setup: Setup[Settings]) -> Episode:
    """The challenge's cases, or obstacles that are chosen as it goes. A wrong answer ends neither."""
    marks: list[float] = []
    right, last = 0, None
    chosen = setup.settings.mode == "chosen"
    for case in [None] * setup.settings.obstacles if chosen else challenge.cases(setup.rng()):
        obstacle = case or rules.BY_NAME[(yield Turn(None, [NEXT_OBSTACLE]))[NEXT_OBSTACLE.role].choice]
        answers = yield Turn(State(obstacle, right, last), questions(setup, obstacle)[:1])
        last = Encounter(obstacle, _move(answers))
        marks.append(float(rules.clears(obstacle, last.move)))
        right += int(marks[-1])
    counts = {"right answers": right, "wrong answers": len(marks) - right}
    state = State(None, right, last)
    return Outcome(right / len(marks), right == len(marks), "answered", state, counts, tuple(marks))


def _realtime(setup: Setup[Settings]) -> Episode:
    settings = setup.settings
    course = physics.Course(setup.rng(), settings.speed, settings.rising)
    pilot, world = timing.Autopilot(), physics.World(course)
    worlds = [world]
    while not world.crashed and world.cleared < settings.obstacles:
        index = len(pilot.plans)
        if index < settings.obstacles and (hazard := course[index]).spawn <= world.frame:
            answers = yield Turn(Stretch(worlds, index + 1), questions(setup, hazard.obstacle))
            move, arrives = _move(answers), world.frame + 1 + _frames_late(settings, answers)
            pilot.plans.append(timing.Plan(move, arrives, timing.safe_starts(course, hazard, move)))
            worlds = []
        world = physics.step(world, pilot.key(world))
        worlds.append(world)

    late = [_is_late(course, course[i], plan) for i, plan in enumerate(pilot.plans[: world.cleared + 1])]
    if not world.crashed:
        end = "cleared"
    elif late[-1] or pilot.plans[world.cleared].safe:
        end = "late"  # a right answer also fails when a late one before it has left the runner in the air
    else:
        end = "wrong"
    state = Stretch(worlds, len(pilot.plans))
    return Outcome(
        world.cleared / settings.obstacles, not world.crashed, end, state, {"late answers": sum(late)}
    )


def _move(answers: Mapping[str, Answer]) -> Move:
    short = "jump_profile" in answers and answers["jump_profile"].choice == "short"
    return Move(answers["maneuver"].choice, short)


def _frames_late(settings: Settings, answers: Mapping[str, Answer]) -> int:
    if settings.delay == "measured":
        milliseconds = 1000 * sum(answer.latency for answer in answers.values())
    else:
        milliseconds = settings.delay
    return ceil(milliseconds * physics.FRAMES_PER_SECOND / 1000)


def _is_late(course: physics.Course, hazard: physics.Hazard, plan: timing.Plan) -> bool:
    return plan.arrives > (plan.safe[-1] if plan.safe else timing.last_chance(course, hazard))
