"""The continual-learning arcade: 28 levels of grid games with no instructions."""

from copy import copy

from playproof.agents.grid import Learner
from playproof.agents.grid_harness.memory import GROUPS
from playproof.core.game import Game
from playproof.core.staging import BUTTONS, Staging, Way
from playproof.games.arcade import baselines, draw, settings, solver
from playproof.games.arcade.env import Arcade
from playproof.games.arcade.harness import episode, facts

__all__ = ["GAME", "Arcade", "Learner"]

GAME = Game(
    name="arcade",
    about="A test of continual learning: 28 levels of grid games, with no instructions.",
    version=1,
    settings=settings.Settings,
    conditions=settings.conditions,
    roles=facts.ROLES,
    groups=GROUPS,
    prompt=facts.PROMPT,
    play=episode.play,
    rules=baselines.RULES,
    baselines=("rule",),
    solver=lambda: solver.best,
    right=solver.right,
    draw=lambda session: [draw.picture(session.observation())],
    pictures_per_second=6,
    staging=Staging(
        suggestions={"Take new tests, which a secret --seed keeps from being tuned to": "--set hidden=each"},
        keys={button: "use" if button == "action" else button for button in BUTTONS},
        to_play=(
            Way(
                "The scored test",
                "All 28 levels once, in order. Work out each game by playing. Every key press counts.",
            ),
        ),
        keep=copy,  # a step replaces all that is drawn or solved from
        score_table={"Learn": "learn", "Remix": "remix (transfer)", "Return": "return (retention)"},
        rivals=("perfect", "random"),
    ),
)
