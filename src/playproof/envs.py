"""Every installed game as a Gymnasium environment. Importing this registers them as playproof/GAME."""

import json
import string
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from playproof import games
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput, require_extra, require_known
from playproof.core.game import Picture
from playproof.core.question import Answer, Question
from playproof.execution.roles import code_players
from playproof.execution.stepping import OpenEpisode

with require_extra("gym"):
    import gymnasium

MOST_OPTIONS = 64  # where a game has no fixed list of them
MOST_MASKED = 100  # actions in a row
_LONGEST_QUESTION = 1 << 17


class GameEnv(gymnasium.Env[str, np.int64]):
    """A playproof game as a Gymnasium environment.

    The observation is the question as JSON text, and the reward is the score, given at the last step.

    Args:
        game: An installed game's name, a Python file or a `Game`.
        level: The level to play. By default each reset draws one.
        set: The game's settings.
        drop: The groups of facts to leave out.
        render_mode: "rgb_array" to have `render` give pictures.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}  # noqa: RUF012

    def __init__(
        self,
        game: games.GameLike,
        level: str | None = None,
        set: Mapping[str, Any] | None = None,
        drop: tuple[str, ...] = (),
        render_mode: str | None = None,
    ) -> None:
        found = games.find(game)
        self._configured = ConfiguredGame(found, settings.parse(found.settings, set or {}, "setting"), drop)
        self._levels = [level] if level else self._configured.conditions.levels
        require_known("level", self._levels, self._configured.conditions.levels)
        self._roles = [name for name, role in found.roles.items() if not role.default]
        listed = [found.roles[role].options for role in self._roles]
        self._fixed = list(dict.fromkeys(name for each in listed for name in each)) if all(listed) else []
        self.action_space = gymnasium.spaces.Discrete(len(self._fixed) or MOST_OPTIONS)
        self.observation_space = gymnasium.spaces.Text(_LONGEST_QUESTION, charset=string.printable)
        modes = ["rgb_array"] if found.draw else []
        self.metadata = {"render_modes": modes, "render_fps": found.pictures_per_second}
        self.render_mode = render_mode
        self._episode: OpenEpisode | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Start an episode. With a `seed` and one level, it is the one that `playproof run` plays."""
        super().reset(seed=seed)
        self.close()
        level = self._levels[self.np_random.integers(len(self._levels))]
        setup = self._configured.setup(level, int(self.np_random.integers(2**31)) if seed is None else seed)
        code = code_players(self._configured.game, setup, "random", {})
        others = {role: player for role, player in code.items() if role not in self._roles}
        self._episode = OpenEpisode(self._configured, setup, others=others)
        self._place = {"level": level, "seed": setup.seed}
        self._picture: Picture | None = None
        self._read_turn(self._episode)
        return self._observation()

    def step(self, action: np.int64) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Choose the option numbered `action`. One that `info["action_mask"]` rules out changes nothing."""
        if (episode := self._episode) is None:
            raise gymnasium.error.ResetNeeded("the episode is over: call reset")
        if name := self._offered.get(int(action)):
            episode.answer(Answer(name))
            self._read_turn(episode)
        else:
            self._masked += 1
        seen, info = self._observation()
        if not (outcome := episode.played and episode.played.outcome):
            return seen, 0.0, False, self._masked >= MOST_MASKED, info
        self.close()
        return seen, outcome.score, True, False, info | {"is_success": outcome.won, "end": outcome.end}

    def render(self) -> Any:
        return self._picture

    def close(self) -> None:
        if self._episode:
            self._episode.close()
        self._episode = None

    def _read_turn(self, episode: OpenEpisode) -> None:
        self._masked, self._asked, self._offered = 0, {}, dict[int, str]()
        if asking := episode.asking:
            self._asked, state = msgspec.to_builtins(asking.question), asking.turn.state
            self._offered = self._numbered(asking.question)
        else:
            assert episode.played and episode.played.outcome
            state = episode.played.outcome.state
        if self.render_mode and state is not None and self._configured.game.draw:
            *_, self._picture = self._configured.game.draw(state)

    def _numbered(self, question: Question) -> dict[int, str]:
        if self._fixed:
            return {self._fixed.index(name): name for name in question.actions}
        if len(question.options) > MOST_OPTIONS:
            raise BadInput(
                f"a question has more than {MOST_OPTIONS} options, which is all that fit the actions"
            )
        return dict(enumerate(question.actions))

    def _observation(self) -> tuple[str, dict[str, Any]]:
        mask = np.zeros(len(self._fixed) or MOST_OPTIONS, dtype=np.int8)
        mask[list(self._offered)] = 1
        return json.dumps(self._asked), {"action_mask": mask, "options": dict(self._offered), **self._place}


for _name in games.names():
    gymnasium.register(f"playproof/{_name}", f"{__name__}:GameEnv", kwargs={"game": _name})
