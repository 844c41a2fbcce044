"""Finding out what a user's loop asks for besides plain choices, before anything is searched or paid for."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput, GameFault, Stalled
from playproof.core.game import NO_TEXT, Turn
from playproof.core.question import Answer, Question
from playproof.core.seats import SIMPLE
from playproof.execution.game_cache import GameCache
from playproof.execution.model_pool import ModelPool
from playproof.execution.roles import StopEpisode, play_by_code
from playproof.players.code import BLANK
from playproof.spec.run import Demand, RunSpec

_LEVELS, _TURNS = 4, 2500


def surveyed(spec: RunSpec, models: ModelPool, game_cache: GameCache) -> RunSpec:
    """`spec` with its `demands` filled in. Raises BadInput if one of its players cannot meet them."""
    configured = spec.load_game()
    if not configured.game.open_roles:
        return spec
    what = ("demands", spec.levels, spec.drop)
    demands = game_cache.recall(spec, what, list[Demand])
    if demands is None:
        demands = game_cache.remember(spec, what, _demands(configured, spec.levels))
    for player in spec.models():
        client = models.client(player)
        client.model.require_able(client.name, "text" in demands, "pictures" in demands)
    if "text" in demands:
        _require_writers(spec, configured)
    return replace(spec, demands=demands)


def _demands(configured: ConfiguredGame, levels: Sequence[str]) -> list[Demand]:
    found: set[Demand] = set()

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        if turn.reads_probabilities:
            found.add("probabilities")
        for question in turn.questions:
            found.update(_demands_of(question))
        if number == _TURNS:
            raise StopEpisode

    spread = levels[:: max(1, len(levels) // _LEVELS)][:_LEVELS]
    players = dict.fromkeys(["random", configured.game.best_player])
    for seed, level in enumerate(spread):
        for player in players:
            try:
                with suppress(StopEpisode):
                    outcome = play_by_code(configured, player, level, seed, watch).outcome
                    if outcome and outcome.end == NO_TEXT:
                        found.add("usable text")
            except Stalled:
                raise
            except GameFault:  # the checks, or play itself, say more about it
                continue
    return sorted(found)


def _demands_of(question: Question) -> set[Demand]:
    found: set[Demand] = set()
    if not question.options:
        found.add("text")
    elif question.free_text:
        found.add("optional text")
    if question.pictures:
        found.add("pictures")
    return found


def _require_writers(spec: RunSpec, configured: ConfiguredGame) -> None:
    names = [player.name for player in spec.players() if not player.config]
    if spec.on_invalid == "rule":
        names.append("rule")
    for name in names:
        if name == SIMPLE:
            raise BadInput(
                f"{spec.game} asks for free text, and no search finds an opponent for that: "
                "give it a `rule`, or name one that writes with --opponent"
            )
        if name == "rule" and name not in configured.game.rules:
            raise BadInput(
                f"{spec.game} asks for free text, and no search finds a rule for that: give it one"
            )
        if name not in (BLANK, "perfect", *configured.game.rules):
            raise BadInput(
                f"{spec.game} asks for free text, and {name} only picks among options: "
                f"use a chat model, a command, a Python function, the game's own rule, or {BLANK}"
            )
