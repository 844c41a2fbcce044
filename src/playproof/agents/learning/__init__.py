"""Self-learning for any game: neutral observations, a planner that writes rules, and restarts."""

import dataclasses
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from playproof.agents.learning import lessons, planners
from playproof.agents.learning.loop import PLANNER, Learning, LearningSettings, Triggers
from playproof.core.game import Conditions, Control, Episode, Game, Role, Setup
from playproof.core.staging import Way

__all__ = ["LearningSettings", "Triggers", "learnable"]

S = TypeVar("S", bound=LearningSettings)

_AUDITED_UNSEEN = 2
_WAYS = (
    Way("Ruled", "The player is briefed on the goal and the rules."),
    Way(
        "Self-learning",
        "It is told nothing. After each failure a planner rewrites its rules.",
        {"mode": "learn"},
        player="rule:follow",  # a player that cannot read rules would show no learning
    ),
)
_CONTROLS = {
    "no plan": Control("restarts with no plan", roles={PLANNER: "none"}),
    "placebo": Control("restarts with rules that say nothing", roles={PLANNER: "placebo"}),
    "code planner": Control("rules from plain code", roles={PLANNER: "code"}, still_learns=True),
}


def learnable(
    game: Game[S], goal: str, triggers: Triggers, progress: Callable[[Any], float] = lambda state: 0.0
) -> Game[S]:
    """A copy of a game that also has `--set mode=learn`.

    Args:
        game: A game whose settings inherit from `LearningSettings`.
        goal: What the player should achieve. Only the planner is told.
        triggers: When the planner is called.
        progress: Gives the score of an attempt that is given up in a state.
    """

    def conditions(settings: S) -> Conditions:
        ruled = game.conditions(settings)
        if settings.mode == "ruled":
            unused, idle = ruled.unused | {"attempts", "unseen"}, ruled.idle_roles | {PLANNER}
            return replace(ruled, unused=unused, idle_roles=idle)
        plays = settings.attempts + settings.unseen
        most = {role: plays * decisions for role, decisions in ruled.limits.most_decisions.items()}
        return replace(
            ruled,
            help=replace(ruled.help, unprompted=frozenset(game.roles)),
            limits=replace(ruled.limits, most_decisions=most | {PLANNER: settings.attempts - 1}),
            audit=replace(
                ruled.audit,
                learners=("rule:follow",),
                controls=_CONTROLS,
                settings={"unseen": _AUDITED_UNSEEN},
            ),
        )

    def play(setup: Setup[S]) -> Episode:
        if setup.settings.mode == "ruled":
            return game.play(setup)
        return Learning(game, setup, goal, triggers, progress).play()

    planner = Role("mode=learn: writes the rules after a failure", default="code", writes=True, advises=True)
    suggestions = {**game.staging.suggestions, "Let it learn the rules by itself": "--set mode=learn"}
    return dataclasses.replace(
        game,
        conditions=conditions,
        roles={**game.roles, PLANNER: planner},
        prompt=f"{game.prompt}\n[{PLANNER}]\n{planners.SYSTEM_PROMPT}",
        play=play,
        rules={**game.rules, "rule:follow": lessons.follow},
        writers=planners.WRITERS,
        staging=dataclasses.replace(game.staging, to_watch=_WAYS, suggestions=suggestions),
    )
