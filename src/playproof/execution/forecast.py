"""What play will cost, from the questions that the game's rule meets in a few episodes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import ceil
from statistics import fmean

import msgspec

from playproof.core.episode import ConfiguredGame
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.execution.roles import StopEpisode, play_by_code, roles_of
from playproof.models.client.calls import ModelClient
from playproof.models.client.forecast import Forecast, added, priced
from playproof.players.model import bundle
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec

_REHEARSALS, _OPENING = 3, 300


def one_episode(spec: RunSpec, configured: ConfiguredGame, clients: Mapping[str, ModelClient]) -> Forecast:
    turns: list[tuple[Turn, Mapping[str, Answer]]] = []
    bounds = configured.conditions.limits.most_decisions
    for index in range(_REHEARSALS if clients else 0):
        level = spec.levels[index * len(spec.levels) // _REHEARSALS]
        opening = len(turns) + _OPENING

        def watch(_: int, turn: Turn, answers: Mapping[str, Answer], opening: int = opening) -> None:
            turns.append((turn, answers))
            if bounds and len(turns) == opening:  # their number is known, so a sample of sizes will do
                raise StopEpisode

        with suppress(StopEpisode):
            # Random play also meets the questions that follow a failure.
            play_by_code(
                configured,
                "random" if bounds or "rule" not in configured.game.rules else "rule",
                level,
                spec.seed + index,
                watch,
            )

    def shares(player: PlayerSpec) -> Iterator[Forecast]:
        model, meter = clients[player.name].model, clients[player.name].meter
        roles = roles_of(player, spec, configured.game)
        roles += roles_of(spec.player, spec, configured.game) if player == spec.fallback else []
        requests = [
            sent for turn, answers in turns for sent in _requests(turn, answers, roles, model.bundles)
        ]
        for role in roles:
            if sent := [questions for questions in requests if questions[0].role == role]:
                calls = bounds.get(role, len(sent) / _REHEARSALS)
                size = fmean(len(msgspec.json.encode(q)) for q in sent)
                tokens, cost = meter.expected(size, sent[0])
                yield priced(1, ceil(calls), ceil(calls) * tokens, ceil(calls) * cost, meter.pricing)

    return added((share for player in spec.models() for share in shares(player)), 1)


def _requests(
    turn: Turn, answers: Mapping[str, Answer], roles: Sequence[str], bundles: bool
) -> Iterable[list[Question]]:
    asked = [q for q in turn.questions if q.role in roles and q.role in answers and len(q.options) != 1]
    sent = (bundle(q, turn, roles) if bundles else [q] for q in asked)
    return {questions[0].role: questions for questions in sent}.values()
