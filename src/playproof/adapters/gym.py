"""Any Gymnasium environment with discrete actions, as a game."""

import dataclasses
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from playproof.adapters.asking import MOST_DECISIONS, question_for
from playproof.adapters.function import game
from playproof.adapters.gym_envs import MASK, EnvPool, mask_of
from playproof.adapters.observations import cache_key, default_facts
from playproof.adapters.requests import ROLE
from playproof.core.errors import BadInput, require_known
from playproof.core.game import Conditions, Episode, Game, Group, Outcome, Setup, Turn
from playproof.core.settings import pin_files
from playproof.core.user_files import Script

Describe = Callable[[Any], Any]
_Steps = Annotated[int, Meta(ge=1, le=MOST_DECISIONS, description="An episode is truncated after so many")]


class Settings(Struct, frozen=True):
    describe: Annotated[str | None, Meta(description="FILE.py:FUNCTION, from observation to facts")] = None
    actions: Annotated[str | None, Meta(description="The actions' names in order, comma-separated")] = None
    make: Annotated[str | None, Meta(description="Keywords for gymnasium.make, as a JSON object")] = None
    worst: Annotated[float | None, Meta(description="The lowest total reward of an episode")] = None
    best: Annotated[float | None, Meta(description="The highest total reward of an episode")] = None
    steps: _Steps = 10_000
    unseeded: Annotated[bool, Meta(description="It is meant to be the same on every seed")] = False

    def __post_init__(self) -> None:
        pin_files(self, "describe")


def gym_game(
    env_id: str,
    *,
    describe: Describe | None = None,
    actions: Sequence[str] | Mapping[str, str] | None = None,
    make: Mapping[str, Any] | None = None,
    **parts: Any,
) -> Game[Any]:
    """Make a game of a Gymnasium environment with discrete actions, scored by its total reward.

    Args:
        env_id: What `gymnasium.make` takes, such as "FrozenLake-v1".
        describe: Turns an observation into words or facts.
        actions: The actions' names in order, or a dict of their descriptions.
        make: Keywords for `gymnasium.make`.
        **parts: Those of `playproof.game`, but for `levels`. `solver` and `draw` get the environment.
    """

    describers: dict[str | None, Describe | None] = {None: describe}

    @cache
    def pool(keywords: str | None) -> EnvPool:
        return EnvPool(env_id, {**(make or {}), **_keywords(keywords)})

    def conditions(settings: Settings) -> Conditions:
        envs, own, ends = pool(settings.make), base.conditions(settings), (settings.worst, settings.best)
        envs.actions_for(settings.actions or actions)
        if ends != (None, None) and not (ends[0] is not None and ends[1] is not None and ends[0] < ends[1]):
            raise BadInput("set worst and best together, with worst below best")
        code = ""
        if settings.describe:
            code = _script_of(settings.describe).digest
            describers[settings.describe] = _describer(settings.describe, code)
        return replace(
            own,
            scores=own.scores if ends[0] is None else ends,
            inputs=own.inputs + envs.code + code,
            absent=frozenset(() if envs.masks else ["mask"]),
            unseeded=own.unseeded or settings.unseeded,
        )

    def harness(setup: Setup[Settings]) -> Episode:
        envs, described = pool(setup.settings.make), describers[setup.settings.describe]
        return _play(setup, envs, described, envs.actions_for(setup.settings.actions or actions))

    if "levels" in parts:
        raise BadInput("an environment has no levels: make a game for each, with its own `make`")
    draws = False
    with suppress(BadInput):  # it may need keywords that only the settings give
        draws = pool(None).draws
    mask = Group("derived", "the environment's action mask")
    parts["groups"] = {"mask": mask, **(parts.get("groups") or {})}
    usual = {
        "instructions": f"You play {env_id}. Choose the action that leads to the highest total reward.",
        "name": f"gym:{env_id}",
        "draw": (lambda env: env.render()) if draws else None,
    }
    base = game(_no_play, **usual | parts)
    about = f"The Gymnasium environment {env_id}."
    return dataclasses.replace(
        base, about=about, settings=Settings, conditions=conditions, play=harness, open_roles=False
    )


def _no_play(choose: Any) -> None: ...


def _play(
    setup: Setup[Settings], envs: EnvPool, describe: Describe | None, actions: dict[str, Any]
) -> Episode:
    numbers = {name: envs.first_action + at for at, name in enumerate(actions)}
    masked, offered, total = envs.masks and "mask" not in setup.dropped, actions, 0.0
    turns: dict[Hashable, Turn] = {}  # a grid world shows the same few views again and again
    with envs.borrow() as env:
        seen, info = env.reset(seed=setup.seed)
        reward = 0.0
        for _ in range(setup.settings.steps):
            if masked:
                allowed = zip(actions.items(), mask_of(env, seen, info), strict=True)
                offered = {name: about for (name, about), on in allowed if on} or actions
            if envs.masks and isinstance(seen, dict):
                seen = {key: value for key, value in seen.items() if key != MASK}
            key = None if describe or masked else cache_key(seen)
            if not (turn := turns.get((key, float(reward)))):
                if describe:
                    asked = [question_for(setup, describe(seen), offered, [*offered.values()])]
                else:
                    asked = [setup.question(ROLE, default_facts(seen), offered)]
                turn = Turn(env, asked, text=msgspec.json.encode(asked), reward=float(reward))
                if key:
                    turns[key, turn.reward] = turn
            answers = yield turn
            seen, reward, terminated, truncated, info = env.step(numbers[answers[ROLE].choice])
            total += float(reward)
            if terminated or truncated:
                break
        # No reward shows a win: reward_threshold is a bar for the mean, and a pole that falls still earns 1.
        return Outcome(total, bool(info.get("is_success")), "terminated" if terminated else "truncated", env)


def _keywords(text: str | None) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text or "{}", type=dict[str, Any])
    except msgspec.DecodeError:
        example = '{"map_name": "8x8"}'
        raise BadInput(f"setting make cannot be {text!r}: it takes JSON, such as {example}") from None


def _script_of(function: str) -> Script:
    file, colon, _ = function.rpartition(":")
    if not colon:
        raise BadInput("write the setting describe as FILE.py:FUNCTION")
    return Script(Path(file))


@cache
def _describer(function: str, code: str) -> Describe:
    defined = {name: value for name, value in vars(_script_of(function).run()).items() if callable(value)}
    require_known("function", [name := function.rpartition(":")[2]], defined)
    found: Describe = defined[name]
    return found
