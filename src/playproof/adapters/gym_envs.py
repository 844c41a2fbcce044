"""Making Gymnasium environments, and reading what they say of their actions."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import EnumType
from importlib import import_module
from pathlib import Path
from typing import Any

from playproof.core.errors import BadInput, GameFault, require_extra
from playproof.core.user_code import located
from playproof.core.user_files import digest

MASK = "action_mask"
_REGISTERED_BY = {"MiniGrid": "minigrid", "BabyAI": "minigrid", "ALE/": "ale_py"}


def mask_of(env: Any, seen: Any, info: Mapping[str, Any]) -> Any:
    if MASK in info or (isinstance(seen, dict) and MASK in seen):
        return info[MASK] if MASK in info else seen[MASK]
    return env.get_wrapper_attr("action_masks")() if env.has_wrapper_attr("action_masks") else None


class EnvPool:
    """Environments of one kind. Making one can take longer than playing it, so each is used again."""

    def __init__(self, env_id: str, keywords: dict[str, Any]) -> None:
        with require_extra("gym"):
            import gymnasium

        self._id, self._keywords = env_id, {"disable_env_checker": True} | keywords
        env = self._make_env()
        if not isinstance(space := env.action_space, gymnasium.spaces.Discrete):
            raise BadInput(f"{env_id} has the actions {space}, and only Discrete ones can be options")
        self.first_action, self._count = int(space.start), int(space.n)
        try:
            self.masks = mask_of(env, *env.reset(seed=0)) is not None
        except Exception as error:
            raise GameFault(f"gym:{env_id} cannot be reset: {located(error)}") from error
        self.draws = "rgb_array" in env.metadata.get("render_modes", ())
        self._own_names = _own_names(env.unwrapped, self.first_action, self._count)
        kinds = (kind for kind in type(env.unwrapped).__mro__[:-1] if issubclass(kind, gymnasium.Env))
        files = (getattr(sys.modules.get(kind.__module__), "__file__", None) for kind in kinds)
        self.code = digest(Path(file) for file in files if file)  # a notebook's class has no file
        env.close()
        self._keywords |= {"render_mode": "rgb_array"} if self.draws else {}
        self._idle: list[Any] = []

    def _make_env(self) -> Any:
        import gymnasium

        if ":" in self._id and str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))  # the module that registers it may be here
        try:
            for start, package in _REGISTERED_BY.items():
                if self._id.startswith(start):
                    import_module(package)
            return gymnasium.make(self._id, **self._keywords)
        except Exception as error:
            cause = error if isinstance(error, gymnasium.error.Error | ImportError) else located(error)
            raise BadInput(f"gym:{self._id} cannot be made: {cause}") from None

    @contextmanager
    def borrow(self) -> Iterator[Any]:
        env = self._idle.pop() if self._idle else self._make_env()
        try:
            yield env
        finally:
            self._idle.append(env)

    def actions_for(self, given: str | Sequence[str] | Mapping[str, str] | None) -> dict[str, Any]:
        """Each action's description by its name, from the user's `given` names or the environment's."""
        names = given or self._own_names
        if isinstance(names, str):
            names = [name.strip() for name in names.split(",")]
        actions = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names)
        if len(actions) != self._count or len(names) != self._count:
            raise BadInput(f"{self._id} has {self._count} actions, so give as many different names")
        return actions


def _own_names(env: Any, first: int, count: int) -> list[str]:
    if hasattr(env, "get_action_meanings"):
        return list(env.get_action_meanings())
    listed = getattr(env, "actions", None)
    members: Mapping[str, Any] = listed.__members__ if isinstance(listed, EnumType) else {}
    names = {action.value: name for name, action in members.items()}
    return [names.get(number, str(number)) for number in range(first, first + count)]
