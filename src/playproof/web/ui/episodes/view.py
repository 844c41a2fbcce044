"""An episode that is open for viewing: each turn's questions and answers, and the way back to its state."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from playproof.core.episode import ConfiguredGame
from playproof.core.game import Outcome, Turn
from playproof.core.pictures import side_by_side
from playproof.core.question import Answer, Question
from playproof.core.staging import Caption, Card
from playproof.execution.snapshots import HeldSnapshots
from playproof.experiments.deep.parts import Costly
from playproof.spec.run import RunSpec
from playproof.web.ui.episodes.departures import Departures
from playproof.web.ui.episodes.rewind import Rewind
from playproof.web.ui.exclusive import is_exclusive
from playproof.web.ui.model_pool import CallLimit, Receipts
from playproof.web.ui.pictures import Image, drawn, encoded

Place = tuple[int, str]  # of a decision: its turn and role

_MOST_REWOUND = 64  # snapshots that are kept, since going back to one means playing again from the start
_STEPS_BACK = 20  # that are drawn on the way to a turn, when one goes back


class PlayedTurn(Struct, frozen=True):
    questions: dict[str, Question]  # by role; those that are known
    answers: Mapping[str, Answer]
    withheld: Mapping[str, str] = {}
    by_rule: dict[str, str] = {}  # by role: what the rule would have chosen, where that is something else
    state: Any = None  # where the game can keep one
    caption: Caption | None = None


class Snapshot(Struct, frozen=True):
    """What the true state shows at a turn."""

    pictures: Sequence[Image] = ()
    cards: list[Card] = []
    right: dict[str, list[str]] = {}  # by role


class EpisodeView:
    """An episode that is open for viewing, from one thread. Turn `len(turns)` is its end, if any."""

    def __init__(self, spec: RunSpec, episode: int, configured: ConfiguredGame | None) -> None:
        """`configured` is None if the game cannot rebuild it, which leaves only the stored answers."""
        self.spec, self.episode, self.configured = spec, episode, configured
        self.level, self.seed = spec.place(episode)
        self.turns: list[PlayedTurn] = []
        self.marks: dict[str, list[int]] = {"fallback": [], "departure": [], "plan": []}
        self.notes: Mapping[int, str] = {}  # the harness's, by turn
        self.costly: dict[Place, Costly] = {}  # what a deep audit found
        self.receipts, self.call_limit = Receipts(), CallLimit()
        self.ended = False
        self.outcome: Outcome | None = None  # none after the end, if it was cut short
        self.ref: str | None = None  # of the run that it is stored in
        self.run_name = ""  # of the same
        self._last_state: Any = None
        self.remark = ""
        self.outlives_page = False  # it is kept when its page is left, since a link could not make it again
        self.label = spec.player.name
        self.forced: Place | None = None  # a choice that the viewer made
        self.game_snapshots = HeldSnapshots()  # with which a slow game catches up
        self._departures = Departures(configured, self.level, self.seed) if configured else None
        # An exclusive game cannot be played again beside this episode, so it is drawn as it goes.
        self._snapshots: list[Snapshot] | None = [] if configured and is_exclusive(configured) else None
        self._rewind: Rewind | None = None
        if configured and self._snapshots is None and not spec.program:  # which shows no true state
            self._rewind = Rewind(configured, self.level, self.seed)
        self._rewound: dict[int, Snapshot] = {}

    @property
    def visitor(self) -> str | None:
        """The role in which whoever is watching has a say."""
        return None

    @property
    def draws(self) -> bool:
        """Whether it has pictures: the game's own, or those in its questions."""
        return bool(self.configured and (self.configured.game.draw or "pictures" in self.spec.demands))

    def note(self, number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        """Record a turn that has been played. The episode loop calls this."""
        assert self.configured and self._departures
        keep = self.configured.game.staging.keep
        state = keep(turn.state) if keep and turn.state is not None else None
        questions = {question.role: question for question in turn.questions}
        self._draw_now(turn.state, questions)
        own = {role: answer for role, answer in answers.items() if self.spec.is_own(role)}
        by_rule = self._departures.at(turn, own)
        self.add(PlayedTurn(questions, answers, turn.withheld or {}, by_rule, state, turn.caption))
        if turn.notes is not None:
            self.notes = turn.notes

    def add(self, played: PlayedTurn) -> None:
        kinds = {
            "fallback": any(answer.by == "fallback" for answer in played.answers.values()),
            "departure": played.by_rule,
            "plan": not played.answers.keys().isdisjoint(self.spec.writing_roles),
        }
        for kind in filter(kinds.get, kinds):
            self.marks[kind].append(len(self.turns))
        self.turns.append(played)

    def end(self, outcome: Outcome | None) -> None:
        self._draw_now(outcome and outcome.state, {})
        self.ended, self.outcome = True, outcome
        if outcome:
            self.notes = outcome.notes
        keep = self.configured and self.configured.game.staging.keep
        self._last_state = keep(outcome.state) if keep and outcome and outcome.state is not None else None

    def reach(self, number: int) -> int:
        """The existing turn that is nearest to `number`. A live episode plays on towards it."""
        return max(0, min(number, len(self.turns) - (not self.ended)))

    def decided_in(self, turn: int, role: str) -> "EpisodeView":
        """The episode in which a decision was really made. A branch takes some from another."""
        return self

    def decider(self, role: str) -> str:
        name = self.spec.player_of(role).name
        if self.configured and role == self.configured.game.staging.visitor:
            return f"the visitor or {name}"
        return name

    def state(self, number: int) -> Any:
        """The true state at turn `number`. It is valid until another is asked for."""
        if not self.configured or not self._rewind:
            return None
        if self.configured.game.staging.keep:
            return self.turns[number].state if number < len(self.turns) else self._last_state
        if number == len(self.turns) and not self.outcome:
            return None
        return self._rewind.to(number, lambda turn: self.turns[turn].answers)

    def snapshot(self, number: int) -> Snapshot:
        if self._snapshots is not None:
            return self._snapshots[number]
        if not self.configured or not self._rewind or self.configured.game.staging.keep:
            return self._look_at(number)
        if number not in self._rewound:
            first = max(0, number - _STEPS_BACK) if self._rewind.is_past(number) else number
            for turn in range(first, number + 1):
                self._rewound.pop(turn, None)
                self._rewound[turn] = _encoded(self._look_at(turn))
            self._rewound = dict(list(self._rewound.items())[-_MOST_REWOUND:])
        return self._rewound[number]

    def still(self, number: int) -> Sequence[Image]:
        """The last picture that had been drawn by this turn."""
        earlier = range(number, -1, -1) if self.draws else ()
        return next((pictures[-1:] for turn in earlier if (pictures := self.snapshot(turn).pictures)), [])

    def divergence(self, other: "EpisodeView") -> int | None:
        """The first turn at which the two choose differently, of those that are known so far."""
        for number, (ours, theirs) in enumerate(zip(self.turns, other.turns, strict=False)):
            if _choices(ours) != _choices(theirs):
                return number
        shorter, longer = sorted((self, other), key=lambda view: len(view.turns))
        return len(shorter.turns) if shorter.outcome and len(shorter.turns) < len(longer.turns) else None

    def stop(self, why: str) -> None:
        """Play no further. What has been played can still be seen."""

    def close(self) -> None:
        if self._rewind:
            self._rewind.close()

    def _look_at(self, number: int) -> Snapshot:
        asked = self.turns[number].questions if number < len(self.turns) else {}
        return self._look(self.state(number), asked)

    def _look(self, state: Any, asked: Mapping[str, Question]) -> Snapshot:
        if not self.configured or state is None:
            return Snapshot()
        right = {role: self.configured.right(Turn(state, ()), question) for role, question in asked.items()}
        game = self.configured.game
        shown = next((question.pictures for question in asked.values() if question.pictures), ())
        pictures = [side_by_side(shown)] if shown and not game.draw else drawn(game, state)
        return Snapshot(pictures, list(game.staging.cards(state) if game.staging.cards else ()), right)

    def _draw_now(self, state: Any, asked: Mapping[str, Question]) -> None:
        if self._snapshots is not None:
            self._snapshots.append(_encoded(self._look(state, asked)))


def _encoded(snapshot: Snapshot) -> Snapshot:
    return replace(snapshot, pictures=list(map(encoded, snapshot.pictures)))


def _choices(played: PlayedTurn) -> dict[str, str]:
    return {role: answer.choice for role, answer in played.answers.items()}
