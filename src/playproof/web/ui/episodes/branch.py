"""An episode that is another one up to a decision, and then goes its own way. It is never stored."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from msgspec import Struct

from playproof.core.episode import Player, Unusable
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.execution.roles import players_for
from playproof.execution.snapshots import HeldSnapshots
from playproof.execution.stepping import Asking
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec
from playproof.web.ui.episodes.live import LiveEpisode
from playproof.web.ui.episodes.view import EpisodeView, Place
from playproof.web.ui.exclusive import is_exclusive
from playproof.web.ui.model_pool import SharedModelPool


class Fork(Struct, frozen=True):
    """All that the viewer changed at one decision."""

    place: Place
    player: str  # from there on
    choice: str | None  # that was forced
    written: bool  # the choice is a text, and not an option
    edited: bool  # the instructions, from there on

    def __str__(self) -> str:
        player = f"{self.player} with edited instructions" if self.edited else self.player
        if self.choice is None:
            return f"{player} from turn {self.place[0]}"
        return f"{'your text' if self.written else self.choice} at turn {self.place[0]}, then {player}"


class Branch(LiveEpisode):
    """It keeps its source's answers for as long as nothing has changed, so that only a change can matter.

    Args:
        spec: Who plays, and with what instructions.
        source: The episode that it branches from.
        forks: The changes that led to it, ending with its own. With none it is `spec`'s from the start.
    """

    is_stored = False

    def __init__(self, spec: RunSpec, source: EpisodeView, forks: Sequence[Fork]) -> None:
        super().__init__(spec, source.episode)
        self.source, self.forks, self.call_limit = source, forks, source.call_limit
        self.game_snapshots = HeldSnapshots(source.game_snapshots)
        self.label = "; ".join(map(str, forks)) or spec.player.name
        if forks:
            origin = source
            while isinstance(origin, Branch) and origin.forks:
                origin = origin.source
            self.run_name = f"a branch of {origin.run_name or origin.label}"
        self.outlives_page &= bool(forks)
        if forks and forks[-1].choice is not None:
            self.forced = forks[-1].place
        self._follows = bool(forks)
        self._kept: set[Place] = set()
        self._replaying: Answer | None = None  # what the player answered in the source, at the present turn

    @property
    def visitor(self) -> None:
        return None

    def start(self, pool: SharedModelPool) -> Self:
        super().start(pool)
        while is_exclusive(self._configured) and not self.spec.models() and not self.ended:
            self._step()  # which frees the game for the next episode
        return self

    def decided_in(self, turn: int, role: str) -> EpisodeView:
        return self.source.decided_in(turn, role) if (turn, role) in self._kept else self

    def _seat_players(self) -> dict[str, Player]:
        def recalling(player_spec: PlayerSpec, player: Player) -> Player:
            return _Recalling(self, player_spec, player, getattr(player, "remembers", False))

        return players_for(self.spec, self._configured.game, self._setup, self._models, 0, recalling)

    def _decide(self, asking: Asking) -> Answer:
        place = turn, role = asking.number, asking.question.role
        if self.forks and place == self.forks[-1].place:
            before = self.source.spec
            self._follows = self.spec.player.name == before.player.name and self.spec.prompt == before.prompt
        is_the_course = role == self._configured.game.staging.visitor
        stored = self.source.turns[turn].answers.get(role) if turn < len(self.source.turns) else None
        if not stored or not (self._follows or is_the_course or place == self.forced):
            return super()._decide(asking)
        self._keep_up(asking)
        if place != self.forced:
            self._kept.add(place)
        elif (choice := self.forks[-1].choice) is not None and choice != stored.choice:
            self._follows = False
            return Answer(choice, by="other", latency=stored.latency)  # a timed game reads the latency
        return stored

    def _keep_up(self, asking: Asking) -> None:
        """Put a settled question to the players, so that their dice and memories are as in the source."""
        turn, role = asking.number, asking.question.role
        if self.spec.player_of(role).name == "perfect":
            return
        answered = self.source.decided_in(turn, role)
        while isinstance(answered, Branch) and answered.forced == (turn, role):
            answered = answered.source.decided_in(turn, role)
        self._replaying = answered.turns[turn].answers[role]
        try:
            self._ask(asking)
        finally:
            self._replaying = None

    def recalled(self, model: PlayerSpec) -> Answer | None:
        """What the `model` answered to the present question, if that is settled."""
        stored = self._replaying
        if stored is None or model == self.spec.fallback:
            return stored
        if stored.by == "fallback" and not stored.request and self.spec.on_invalid in ("rule", "random"):
            raise Unusable("as it was in the source")
        return stored


@dataclass
class _Recalling:
    """A model that is not paid again for a settled answer."""

    branch: Branch
    spec: PlayerSpec
    player: Player
    remembers: bool

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        if (recalled := self.branch.recalled(self.spec)) is None:
            return await self.player.decide(question, turn, number)
        if self.remembers:
            with suppress(Unusable):
                await self.player.decide(question, turn, number)
        return recalled
