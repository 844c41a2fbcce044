"""An episode that is played as it is watched. It moves only when asked, so a closed tab spends nothing."""

from collections import deque
from contextlib import ExitStack
from time import monotonic
from typing import Self

from msgspec.structs import replace

from playproof.core.episode import Player, Unusable, at_once
from playproof.core.errors import Stop, require_known
from playproof.core.question import Answer
from playproof.execution import single
from playproof.execution.roles import players_for
from playproof.execution.stepping import Asking, OpenEpisode
from playproof.models.client.budget import OutOfBudget
from playproof.spec.run import Pick, RunSpec
from playproof.storage.calls import StoredCallLog
from playproof.storage.records import Run
from playproof.storage.store import Store
from playproof.web.ui.episodes.view import EpisodeView
from playproof.web.ui.exclusive import exclusively, is_exclusive
from playproof.web.ui.model_pool import CallLimit, SharedModelPool, UsageRecorder

_MOST_SECONDS = 0.5  # of play for one request, so that a long way can be followed, and stopped
_MOST_PICKS = 8


class LiveEpisode(EpisodeView):
    """An episode whose players are asked turn by turn. It is stored as a run of its own."""

    is_stored = True

    def __init__(self, spec: RunSpec, episode: int = 0, most_calls: int | None = None) -> None:
        super().__init__(spec, episode, configured := spec.load_game())
        self.picks: deque[str] = deque()  # the visitor's, which are yet to be played
        self.stopped = ""  # why; any thread may set it
        self.outlives_page = not is_exclusive(configured)
        self.call_limit = CallLimit(most_calls)
        self._configured = configured
        self._open = ExitStack()
        self._store: Store | None = None
        self._run: Run | None = None

    @property
    def visitor(self) -> str | None:
        role = self._configured.game.staging.visitor
        return role if role in self.spec.others else None

    def start(self, pool: SharedModelPool) -> Self:
        try:
            self._set_up(pool)
        except BaseException:
            self._open.close()
            raise
        return self

    def _set_up(self, pool: SharedModelPool) -> None:
        spec = self.spec
        self._open.enter_context(exclusively(self._configured))
        for player in spec.models():  # refuse what can be refused before a run is made
            pool.prepare(player)
        self._store = self._open.enter_context(Store(create=True)) if self.is_stored else None
        if self._store and spec.models():  # code's play is free, and is stored only if it is finished
            self._run = single.begin(self._store, spec)
        call_log = StoredCallLog(self._store, self._run) if self._store and self._run else None
        recorder = UsageRecorder(self.receipts, self.call_limit, call_log, lambda: self.stopped)
        self._models = {player.name: pool.answers(player, recorder, spec.cache) for player in spec.models()}
        self._setup = self._configured.setup(self.level, self.seed, self.game_snapshots)
        self._players = self._seat_players()
        self._episode = OpenEpisode(self._configured, self._setup, self.note)
        self._open.callback(self._episode.close)

    def _seat_players(self) -> dict[str, Player]:
        return players_for(self.spec, self._configured.game, self._setup, self._models, 0)

    def pick(self, option: str) -> None:
        offered = self._configured.game.roles[self.visitor].options if self.visitor else ()
        require_known("option", [option], offered)
        if len(self.picks) < _MOST_PICKS:
            self.picks.append(option)

    def reach(self, number: int) -> int:
        due = monotonic() + _MOST_SECONDS
        known = len(self.turns)
        while not self.ended and len(self.turns) <= number:
            if len(self.turns) > known and monotonic() > due:
                break
            self._step()
        return super().reach(number)

    def divergence(self, other: EpisodeView) -> int | None:
        """The first turn at which the two differ. Code plays on to find it, at no cost."""
        while (found := super().divergence(other)) is None and not self.ended and not self.spec.models():
            self.reach(2 * len(self.turns))
        return found

    def stop(self, why: str) -> None:
        if not self.ended:
            self.remark = f"Stopped: {why}."
            self.end(None)
            if self._store and self._run:
                while self.picks:  # so that `resume` plays those that were in line
                    self._take_pick()
                self.remark += f" To finish it: playproof resume {self._run.ref}"
                self._run.progress.stopped = why
                self._store.save(self._run)
            self._finish()
        self._open.close()

    def _finish(self) -> None:
        self._open.close()
        if self._run:
            self.game_snapshots.store(self._run, self.episode)

    def close(self) -> None:
        try:
            self.stop(self.stopped or single.LEFT)
        finally:
            super().close()

    def _step(self) -> None:
        try:
            if self.stopped:
                raise Stop(self.stopped)
            if asking := self._episode.asking:
                self._episode.answer(self._decide(asking))
        except Unusable as failure:
            self.remark = f"No usable reply came: {failure}"
            self._episode.give_up(failure)
        except OutOfBudget as error:
            self.stop(str(error))
            if self.receipts.trouble:
                self.remark = f"The last call failed: {self.receipts.trouble}. {self.remark}"
        except Exception as error:  # a user's game or player too: the page says so, and what was paid is kept
            self.stop(str(error) or type(error).__name__)
        if played := self._episode.played:
            self.end(played.outcome)
            if self._store:
                self._run = self._run or single.begin(self._store, self.spec)
                single.finish(self._store, self._run, self.episode, played)
                self.ref = self.run_name = self._run.ref
            self._finish()

    def _decide(self, asking: Asking) -> Answer:
        role = asking.question.role
        if role == self.visitor and self.picks:
            return Answer(self._take_pick(), by="other")
        answer = self._ask(asking)
        gated = self.spec.gate is not None and self.spec.is_own(role)
        if gated and answer.request and answer.confidence is None and not self.marks["fallback"]:
            self._lift_gate()
        return answer

    def _ask(self, asking: Asking) -> Answer:
        player = self._players[self._configured.game.role_for(asking.question.role)]
        return at_once(player.decide(asking.question, asking.turn, asking.number))

    def _take_pick(self) -> str:
        """The visitor's next pick, which from now on is part of the run."""
        assert self.visitor
        pick = Pick(self.seed, len(self.turns), self.visitor, self.picks.popleft())
        self._amend(replace(self.spec, picks=[*self.spec.picks, pick]))
        return pick.choice

    def _lift_gate(self) -> None:
        """Play on with no veto. Only its first reply shows that a model gives no probabilities."""
        self._amend(replace(self.spec, gate=None, fallback=None))
        seated = self._seat_players()
        self._players |= {role: seated[role] for role in seated if role not in self.spec.others}
        self.remark = f"{self.spec.player.name} gives no probabilities, so it plays with no veto."

    def _amend(self, spec: RunSpec) -> None:
        self.spec = spec
        if self._store and self._run:
            self._run.spec = spec
            self._store.save(self._run)
