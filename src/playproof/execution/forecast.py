"""What play will cost, from the questions that the game's rule meets in a few episodes."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from math import ceil
from statistics import fmean
from time import monotonic, thread_time

import msgspec
from msgspec import Struct

from playproof.core.episode import ConfiguredGame
from playproof.core.game import Turn
from playproof.core.program import Unscored
from playproof.core.question import Answer, Question
from playproof.core.seats import OPPONENT
from playproof.execution.model_pool import ModelPool
from playproof.execution.roles import StopEpisode, play_by_code, questions_for, roles_of
from playproof.models.base import Model
from playproof.models.client.forecast import Forecast, added, priced
from playproof.models.picture_tokens import usual_tokens
from playproof.players.model import bundle
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec

_EPISODES, _OPENING = 3, 300
_SECONDS = 1.0  # once a command has sampled for so long, each further sample is one episode


class _Sample(Struct):
    """The turns of a few episodes by plain code."""

    turns: list[tuple[Turn, Mapping[str, Answer]]] = []
    episodes: int = 0


class Forecaster:
    """Estimates a command's runs. Those that ask the same questions share one sample of episodes."""

    def __init__(self, models: ModelPool) -> None:
        self._models = models
        self._samples: dict[bytes, _Sample] = {}
        self._seconds = 0.0
        self.rests_on_chance = False  # whether some sample had no better player than random

    def one_episode(self, spec: RunSpec) -> Forecast:
        """The calls, tokens and cost of an episode of `spec`."""
        if not spec.models():
            return added([], 1)
        configured = spec.load_game()
        # One sample of a program does for all its runs, since sampling would hold up those that are open.
        edits = [] if spec.program else [spec.drop, spec.prompt, spec.seed]
        key = msgspec.json.encode(
            [spec.game, spec.origin and spec.origin.code, spec.settings, spec.levels, spec.opponent, edits]
        )
        if key not in self._samples:
            self._samples[key] = self._sample(spec, configured)
        shares = (self._shares(spec, configured, player, self._samples[key]) for player in spec.models())
        return added((share for each in shares for share in each), 1)

    def one_question(self, player: PlayerSpec, question: Question) -> Forecast:
        """The tokens and cost of putting a `question` to the model `player`, outside any episode."""
        meter = self._models.client(player).meter
        tokens, cost = meter.expected(len(msgspec.json.encode([question])), [question])
        return priced(0, 1, tokens, cost, meter.pricing)

    def _sample(self, spec: RunSpec, configured: ConfiguredGame) -> _Sample:
        sample, bounds = _Sample(), configured.conditions.limits.most_decisions
        # Random play also meets the questions that follow a failure.
        player = "random" if bounds else _stand_in(spec, configured)
        self.rests_on_chance |= player == "random" and not bounds
        opponent = {OPPONENT: spec.opponent} if spec.opponent else {}
        unseen, due = bounds.keys() - configured.conditions.idle_roles, thread_time() + _SECONDS

        def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
            sample.turns.append((Turn(None, turn.questions), answers))
            unseen.difference_update(answers)
            # Where their number is known, a sample of sizes will do, and in a slow game a small one.
            if bounds and (number + 1 == _OPENING or (not unseen and thread_time() > due)):
                raise StopEpisode

        for index in range(_EPISODES):
            began, level = monotonic(), spec.levels[index * len(spec.levels) // _EPISODES]
            with suppress(StopEpisode, Unscored):
                play_by_code(configured, player, level, spec.seed + index, watch, opponent)
            sample.episodes = index + 1
            self._seconds += monotonic() - began
            if self._seconds > _SECONDS:
                break
        return sample

    def _shares(
        self, spec: RunSpec, configured: ConfiguredGame, player: PlayerSpec, sample: _Sample
    ) -> Iterator[Forecast]:
        """A forecast for each role that the model `player` fills."""
        client, roles = self._models.client(player), roles_of(player, spec, configured.game)
        if player == spec.fallback:
            roles += roles_of(spec.player, spec, configured.game)
        by_role: dict[str, list[list[Question]]] = {}
        for turn, answers in sample.turns:
            if spec.seats and configured.game.role_for(turn.questions[0].role) not in roles:
                continue  # the turn is the other side's
            own = questions_for(roles, configured.game)
            for questions in _requests(turn, answers, own, client.model):
                client.model.require_takes(client.name, questions)
                by_role.setdefault(questions[0].role, []).append(questions)
        for role, sent in by_role.items():
            calls = ceil(configured.conditions.limits.most_decisions.get(role, len(sent) / sample.episodes))
            size = fmean(len(msgspec.json.encode(questions)) for questions in sent)
            tokens, cost = client.meter.expected(size, max(sent, key=usual_tokens))
            yield priced(1, calls, calls * tokens, calls * cost, client.meter.pricing)


def _stand_in(spec: RunSpec, configured: ConfiguredGame) -> str:
    """The code player whose episodes are most like a good player's. A dry run has searched for no rule."""
    if configured.game.has_own_rule or spec.found_rule is not None or (spec.search and spec.search.episodes):
        return "rule"
    return "perfect" if configured.game.solver else "random"


def _requests(
    turn: Turn, answers: Mapping[str, Answer], roles: Container[str] | None, model: Model
) -> Iterable[list[Question]]:
    own = (model.as_sent(q) for q in turn.questions if roles is None or q.role in roles)
    asked = [q for q in own if q.role in answers and not q.is_forced]
    sent = (bundle(q, turn, roles) if model.takes_together(q) else [q] for q in asked)
    return {questions[0].role: questions for questions in sent}.values()
