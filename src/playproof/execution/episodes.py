"""From a run's specification and an episode's number to its stored form, in whichever process plays it."""

import asyncio
import dataclasses
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from playproof.core.episode import ConfiguredGame, Playthrough
from playproof.core.errors import GameFault, ProgramFault
from playproof.core.game import NO_TEXT, Setup
from playproof.core.program import NO_MODEL, Unscored
from playproof.execution.model_pool import ModelPool
from playproof.execution.programs import eager
from playproof.execution.roles import players_for
from playproof.execution.snapshots import StoredSnapshots
from playproof.models.client.cache import CachedModel
from playproof.models.client.call_log import CallLog
from playproof.spec.run import RunSpec
from playproof.storage.records import EpisodeRow, episode_row

_KEPT = "Finished episodes and paid answers are kept"


class EpisodePlayer:
    """Plays a run's episodes. The game is loaded, and the models are reached, only if one is played."""

    def __init__(self, spec: RunSpec, pool: ModelPool, call_log: CallLog, snapshots: str | None) -> None:
        """The models of `spec` come from the `pool`, and their calls go to `call_log`.

        `snapshots` is the folder for the run's snapshots, if it has one.
        """
        self._snapshots = snapshots
        self.spec, self._pool, self._call_log = spec, pool, call_log
        self._bound_to_repeat: dict[str, EpisodeRow] = {}  # by level

    @cached_property
    def configured(self) -> ConfiguredGame:
        return self.spec.load_game()

    @cached_property
    def models(self) -> dict[str, CachedModel]:
        spec = self.spec
        return {
            player.name: CachedModel(
                self._pool.prepare(player),
                self._call_log,
                spec.cache,
                spec.needs(player),
                spec.errors_lose and player == spec.player,
            )
            for player in spec.models()
        }

    async def episode(self, number: int) -> EpisodeRow:
        """Play the episode with this `number`."""
        spec = self.spec
        snapshots = StoredSnapshots(self._snapshots, number) if self._snapshots else None
        setup = self.configured.setup(*spec.place(number), snapshots)
        if row := self._bound_to_repeat.get(setup.level):
            return replace(row, number=number, tally=replace(row.tally, cache_hits=row.tally.requests))
        try:
            played = await self._play(setup, number)
        except Unscored:
            raise
        except ProgramFault as fault:
            raise ProgramFault(str(fault).replace("\n", f". {_KEPT}\n", 1)) from None
        except GameFault as fault:
            raise GameFault(f"{fault}. {_KEPT}") from fault.__cause__
        if played.outcome and played.outcome.end == NO_TEXT and not spec.scores:
            raise GameFault(
                f"{spec.game} fails on the empty text of {spec.player.name}, which cannot write: "
                "let the game go on, or give it `scores`, so that such an episode gets the worst"
            )
        row = episode_row(number, played, spec.loss)
        unseeded = self.configured.conditions.unseeded and not spec.origin  # a user may be wrong about that
        if unseeded and played.outcome and spec.steady and not setup.left_to_chance():
            self._bound_to_repeat[setup.level] = row
        return row

    async def _play(self, setup: Setup[Any], number: int) -> Playthrough:
        players = players_for(self.spec, self.configured.game, setup, self.models, number)
        if not self.spec.program:
            return await self.configured.play(setup, players)
        if not self.models:
            setup = dataclasses.replace(setup, refused=self.spec.player.name == NO_MODEL)
            return await self.configured.play(setup, players, wait=asyncio.wrap_future)
        async with eager(players) as answering:
            return await self.configured.play(setup, answering, wait=asyncio.wrap_future)
