"""The puzzle room: find the key, unlock the door and reach the exit, knowing only what has been seen."""

from playproof.agents.learning import Triggers, learnable
from playproof.core.game import Game
from playproof.core.staging import Staging, unchanging
from playproof.games.room import baselines, draw, facts, harness, settings, solver

_RULED = Game(
    name="room",
    about="A room seen from inside: find the key, unlock the door and reach the exit.",
    version=1,
    settings=settings.Settings,
    conditions=settings.conditions,
    roles=facts.ROLES,
    groups=facts.GROUPS,
    prompt=facts.PROMPT,
    play=harness.play,
    rules={"rule": baselines.rule},
    baselines=("rule", "always:forward"),
    solver=lambda: solver.best,
    right=solver.right,
    draw=draw.pictures,
    pictures_per_second=draw.PICTURES_PER_SECOND,
    staging=Staging(
        suggestions={
            "Take away the memory that the harness keeps for it": "--drop known",
            "Show it a map of what it has seen": "--set view=map",
        },
        keys={"up": "forward", "left": "left", "right": "right"},
        keep=unchanging,
    ),
)

GAME = learnable(
    _RULED,
    progress=solver.progress,
    goal="Find the key, unlock the door and reach the exit.",
    # Nothing fails here until the steps run out, so a player that wanders must be able to ask early.
    triggers=Triggers(insufficient=0, ends={"out of steps": "ran out of steps"}),
)
