"""Manic Miner: the 1983 rules, and a harness whose every kind of help can be taken away."""

from collections.abc import Iterable
from typing import Any

from playproof.core.game import Episode, Game, Picture, Setup, Solver
from playproof.core.staging import Staging, Way, unchanging
from playproof.games.miner import baselines, prompt, settings

# The engine loads numba, so it waits until someone plays.


def _play(setup: Setup[settings.Settings]) -> Episode:
    from playproof.games.miner.harness.episode import play

    return play(setup)


def _solver() -> Solver:
    from playproof.games.miner.harness.perfect import Perfect

    return Perfect()


def _draw(view: Any) -> Iterable[Picture]:
    from playproof.games.miner.art.draw import picture

    return (picture(view.cavern, state) for state in view.frames())


GAME = Game(
    name="miner",
    about="Manic Miner: collect a cavern's keys and reach its portal, past guardians and crumbling floors.",
    version=1,
    settings=settings.Settings,
    conditions=settings.conditions,
    roles=prompt.ROLES,
    groups=prompt.GROUPS,
    prompt=prompt.PROMPT,
    play=_play,
    rules={"rule": baselines.rule, "rule:memory": baselines.rule_with_memory},
    writers={"code": baselines.nearest_first},
    baselines=("rule", "rule:memory"),
    solver=_solver,
    draw=_draw,
    staging=Staging(
        suggestions={
            "Give it less help: a guess at the way up, in place of the route": "--set progress=way_up",
            "Try caverns that no harness was tuned to": "--set generate=1",
        },
        keys={
            "": "wait",
            "down": "wait",
            "left": "walk_left",
            "right": "walk_right",
            **dict.fromkeys(("action", "up"), "jump_up"),
            **{f"{way}+{jump}": f"jump_{way}" for way in ("left", "right") for jump in ("action", "up")},
        },
        to_play=(
            Way("Real time", "Twelve frames a second, as in 1983.", {"mode": "keys", "start": "fixed"}),
            Way("Move by move", "One choice for each move, with the help that a model gets."),
        ),
        keep=unchanging,
    ),
)
