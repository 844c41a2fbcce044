"""An episode that is played as it is watched. It moves only when asked, so a closed tab spends nothing."""

from collections import deque
from contextlib import ExitStack
from time import monotonic

from playproof.core.episode import Unusable, at_once
from playproof.core.errors import Stop, require_known
from playproof.core.question import Answer
from playproof.execution import single
from playproof.execution.roles import players_for
from playproof.execution.stepping import Asking, OpenEpisode
from playproof.spec.run import RunSpec
from playproof.storage.calls import StoredCallLog
from playproof.storage.records import Run
from playproof.storage.store import Store
from playproof.web.ui.episodes.view import EpisodeView
from playproof.web.ui.exclusive import exclusively, is_exclusive
from playproof.web.ui.model_pool import SharedModelPool, UsageRecorder

_MOST_SECONDS = 0.5  # of play for one request, so that a long way can be followed, and stopped
_MOST_PICKS = 8


class LiveEpisode(EpisodeView):
    def __init__(self, spec: RunSpec, episode: int = 0, most_calls: int | None = None) -> None:
        super().__init__(spec, episode, configured := spec.load_game())
        self.picks: deque[str] = deque()  # the visitor's, which are yet to be played
        self.stopped = ""  # why; any thread may set it
        self.given: dict[tuple[int, str], Answer] = {}  # by turn and role: answers that are settled
        self.source: EpisodeView | None = None  # where they come from
        self.outlives_page = not is_exclusive(configured)
        self._configured, self._most_calls = configured, most_calls
        self._open = ExitStack()
        self._store: Store | None = None
        self._run: Run | None = None

    @property
    def visitor(self) -> str | None:
        role = self._configured.game.staging.visitor
        return role if role in self.spec.others and not self.source else None

    def start(self, pool: SharedModelPool, stored: bool) -> "LiveEpisode":
        try:
            self._set_up(pool, stored)
        except BaseException:
            self._open.close()
            raise
        while self.source and is_exclusive(self._configured) and not self.spec.models() and not self.ended:
            self._step()  # which frees the game for the next episode
        return self

    def _set_up(self, pool: SharedModelPool, stored: bool) -> None:
        spec, game = self.spec, self._configured.game
        self._open.enter_context(exclusively(self._configured))
        for player in spec.models():  # refuse what can be refused before a run is made
            pool.answers(player, UsageRecorder(self.receipts), "off", spec.needs(player))
        self._store = self._open.enter_context(Store(create=True)) if stored else None
        if self._store and spec.models():  # code's play is free, and is stored only if it is finished
            self._run = single.begin(self._store, spec)
        call_log = StoredCallLog(self._store, self._run) if self._store and self._run else None
        recorder = UsageRecorder(self.receipts, call_log, lambda: self.stopped)
        models = {
            player.name: pool.answers(player, recorder, spec.cache, spec.needs(player))
            for player in spec.models()
        }
        setup = self._configured.setup(self.level, self.seed)
        self._players = players_for(spec, game, setup, models, 0)
        self._episode = OpenEpisode(self._configured, setup, self.note)
        self._open.callback(self._episode.close)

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

    def decider(self, turn: int, role: str) -> str:
        if self.source and (turn, role) in self.given:
            return self.source.decider(turn, role)
        return super().decider(turn, role)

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
                self.remark += f" To finish it: playproof resume {self._run.ref}"
                self._run.progress.stopped = why
                self._store.save(self._run)
        self._open.close()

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
        except Exception as error:  # a user's game or player too: the page says so, and what was paid is kept
            self.stop(str(error) or type(error).__name__)
        if played := self._episode.played:
            self.end(played.outcome)
            if self._store:
                self._run = self._run or single.begin(self._store, self.spec)
                single.finish(self._store, self._run, self.episode, played)
                self.ref = self.run_name = self._run.ref
            self._open.close()

    def _decide(self, asking: Asking) -> Answer:
        role = asking.question.role
        player, settled = self.spec.others.get(role, self.spec.player), self.given.get((asking.number, role))
        if role == self.visitor and self.picks:
            return Answer(self.picks.popleft(), by="other")
        fallback = None if role in self.spec.others else self.spec.fallback
        if settled and (player.config or player.name == "perfect" or (fallback and fallback.config)):
            return settled
        if player.config and self._most_calls is not None and self._would_overspend(asking):
            raise Stop(f"its budget of {self._most_calls:,} calls is used up")
        # Code is asked even where the answer is settled, so that its memory and its dice keep up.
        answer = at_once(self._players[role].decide(asking.question, asking.turn, asking.number))
        return settled or answer

    def _would_overspend(self, asking: Asking) -> bool:
        """Whether the budget is used up. A turn that is partly paid for is still finished."""
        begun = any(turn == asking.number for turn, _ in self.receipts)
        return not begun and self.receipts.calls >= (self._most_calls or 0)
