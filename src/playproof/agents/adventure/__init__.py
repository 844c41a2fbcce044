"""The three-level agent: quests, waypoints and routing, for any world that fits `world.World`."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from playproof.agents.adventure import agent, baselines, cards, prompt
from playproof.agents.adventure.journey import Scene
from playproof.agents.adventure.settings import AdventureSettings, remarks
from playproof.agents.adventure.world import RestorableWorld, World
from playproof.core.game import Conditions, Game, Setup
from playproof.core.staging import Staging, Way

S = TypeVar("S", bound=AdventureSettings)

_WAYS = (
    Way("By policy", "The player chooses how to travel, and code walks."),
    Way("Step by step", "The player takes every step to the waypoint.", {"routing": "steps"}),
)


def with_footage(scene: Scene) -> Scene:
    """The `keep` of a world whose pictures can be read later, and more than once."""
    return replace(scene, footage=scene.world.pictures())


def recorded(start: Callable[[Setup[S]], RestorableWorld]) -> Callable[[Setup[S]], World]:
    """A slow world's `start`, with snapshots. Give `adventure` this, and `with_footage` as its `keep`."""

    def start_recorded(setup: Setup[S]) -> World:
        from playproof.agents.adventure.recorded_world import RecordedWorld

        if setup.snapshots is None:
            return start(setup)
        return cast(World, RecordedWorld(partial(start, setup), setup.snapshots))

    return start_recorded


def adventure(
    *,
    settings: type[S],
    conditions: Callable[[S], Conditions],
    start: Callable[[Setup[S]], World],
    keep: Callable[[Scene], Scene] | None = None,
    **more: Any,
) -> Game[S]:
    """Make the game in which the agent plays a world.

    Args:
        settings: The settings' type, which inherits from `AdventureSettings`.
        conditions: Gives the conditions that follow from the settings.
        start: Makes the world for an episode.
        keep: Gives a scene that stays valid, so that a replay can jump to it.
        **more: The other fields of `Game`, such as `name`, `about` and `version`.
    """
    return Game(
        settings=settings,
        conditions=conditions,
        roles=prompt.ROLES,
        groups=prompt.GROUPS,
        prompt=prompt.PROMPT,
        play=partial(agent.play, start=start),
        rules={"rule": baselines.rule},
        writers={"code": baselines.write},
        baselines=("rule", "always:shortest", "always:preserve_health", "always:farm_experience"),
        draw=lambda scene: scene.footage or scene.world.pictures(),
        remarks=remarks,
        staging=Staging(
            suggestions={
                "Show it the whole map, where a few signals would do": "--set context=full",
                "Let it pick every step, with the shortest way as a hint": "--set routing=steps",
            },
            to_watch=_WAYS,
            to_play=_WAYS[::-1],
            keep=keep,
            cards=cards.cards,
        ),
        **more,
    )
