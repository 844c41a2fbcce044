"""Dino: one decision for each obstacle, while code owns the timing."""

from playproof.core.game import Game
from playproof.games.dino import baselines, draw, facts, harness, settings, solver

GAME = Game(
    name="dino",
    about="A dinosaur runs at cacti and birds: jump, duck or keep running.",
    version=1,
    settings=settings.Settings,
    conditions=settings.conditions,
    roles=facts.ROLES,
    groups=facts.GROUPS,
    prompt=facts.PROMPT,
    play=harness.play,
    rules={"rule": baselines.rule},
    baselines=("rule", "always:jump"),
    solver=lambda: solver.best,
    right=solver.right,
    draw=draw.pictures,
    pictures_per_second=draw.PICTURES_PER_SECOND,
    remarks=solver.time_to_answer,
    suggestions={
        "Take away the harness's help, and give it raw pixels": "--set state=raw",
        "Play in real time, where a slow answer is a late one": "--set mode=realtime",
    },
)
