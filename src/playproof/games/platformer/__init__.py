"""The platformer: run to the flag, and spend a few jumps on the pits."""

from playproof.agents.learning import Triggers, learnable
from playproof.core.game import Game
from playproof.core.staging import Staging, unchanging
from playproof.games.platformer import baselines, draw, facts, harness, settings, solver

GAME = learnable(
    Game(
        name="platformer",
        about="Run to the flag, with a few jumps to get over the pits.",
        version=1,
        settings=settings.Settings,
        conditions=settings.conditions,
        roles=facts.ROLES,
        groups=facts.GROUPS,
        prompt=facts.PROMPT,
        play=harness.play,
        rules={"rule": baselines.rule},
        baselines=("rule", "always:run", "always:jump"),
        solver=lambda: solver.best,
        right=solver.right,
        draw=draw.pictures,
        staging=Staging(
            suggestions={"Take away the hint": "--set text=unguided"},
            keys={"right": "run", "action": "jump", "up": "jump"},
            keep=unchanging,
        ),
    ),
    progress=lambda state: state.score,
    goal="Reach the flag.",
    triggers=Triggers(
        insufficient=0.99,
        ends={"fell": "fell into a hole", "stuck": "asked three times in a row to jump, with no jumps left"},
    ),
)
