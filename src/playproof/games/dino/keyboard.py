"""The harness for a person in real time: one turn a frame, and the options are the keys that are held."""

from playproof.core.game import Episode, Outcome, Setup, Turn
from playproof.games.dino import physics
from playproof.games.dino.facts import questions
from playproof.games.dino.settings import Settings

_KEYS: dict[str, physics.Key] = {"jump": "jump", "duck": "down", "keep_running": "release"}


def play(setup: Setup[Settings]) -> Episode:
    settings = setup.settings
    world = physics.World(physics.Course(setup.rng(), settings.speed, settings.rising))
    while not world.crashed and world.cleared < settings.obstacles:
        hazard = world.course[world.cleared]
        question = questions(setup, hazard.obstacle)[0]
        question.facts["frames_away"] = hazard.reached - world.frame
        answers = yield Turn(world, [question])
        world = physics.step(world, _KEYS[answers["maneuver"].choice])
    end = "crashed" if world.crashed else "cleared"
    return Outcome(world.cleared / settings.obstacles, not world.crashed, end, world)
