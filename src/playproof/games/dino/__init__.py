"""Dino: one decision for each obstacle, while code owns the timing."""

from playproof.core.game import Game
from playproof.core.staging import Staging, Way, unchanging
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
    staging=Staging(
        suggestions={
            "Take away the harness's help, and give it raw pixels": "--set state=raw",
            "Play in real time, where a slow answer is a late one": "--set mode=realtime",
        },
        keys={"up": "jump", "action": "jump", "down": "duck", "right": "keep_running", "": "keep_running"},
        to_watch=(
            Way(
                "You choose the obstacles",
                "The player picks each maneuver. When it is unsure, the rule vetoes it.",
                {"mode": "chosen"},
                gate=0.5,
            ),
            Way("Turn by turn", "A course from the seed, with perfect timing."),
            Way("Against the clock", "Frame physics: a slow answer is a late one.", {"mode": "realtime"}),
        ),
        to_play=(
            Way("Real time", "Sixty frames a second. Hold the key for a higher jump.", {"mode": "keys"}),
            Way("Turn by turn", "One choice for each obstacle, as a model plays."),
        ),
        visitor="next_obstacle",
        keep=unchanging,
        example=True,
    ),
)
