"""An episode that is open for viewing: each turn's questions and answers, and the way back to its state."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from playproof.core.episode import ConfiguredGame
from playproof.core.game import Outcome, Turn
from playproof.core.question import Answer, Question
from playproof.core.staging import Card
from playproof.spec.run import RunSpec
from playproof.web.ui.alone import plays_alone
from playproof.web.ui.departures import Departures
from playproof.web.ui.pictures import Image, drawn, encoded
from playproof.web.ui.purse import Receipts
from playproof.web.ui.rewind import Rewind

_MOST_REWOUND = 64  # sights that are remembered, since going back to one means playing again from the start
_STEPS_BACK = 20  # that are drawn on the way to a turn, when one goes back


class Moment(Struct, frozen=True):
    questions: dict[str, Question]  # by role; those that are known
    answers: Mapping[str, Answer]
    withheld: Mapping[str, str] = {}
    by_rule: dict[str, str] = {}  # by role: what the rule would have chosen, where that is something else
    state: Any = None  # where the game can keep one


class Sight(Struct, frozen=True):
    """What the true state shows at a turn."""

    pictures: Sequence[Image] = ()
    cards: list[Card] = []
    right: dict[str, list[str]] = {}  # by role


class EpisodeView:
    """Turn `len(moments)` is the end, once there is one. Use a reel from one thread."""

    def __init__(self, spec: RunSpec, episode: int, configured: ConfiguredGame | None) -> None:
        """With no `match`, the game can no longer rebuild it, and there are only the stored answers."""
        self.spec, self.episode, self.configured = spec, episode, configured
        self.level, self.seed = spec.place(episode)
        self.moments: list[Moment] = []
        self.marks: dict[str, list[int]] = {"fallback": [], "departure": [], "plan": []}
        self.receipts = Receipts()
        self.ended = False
        self.outcome: Outcome | None = None  # none after the end, if it was cut short
        self.ref: str | None = None  # of the run that it is stored in
        self._last_state: Any = None
        self.remark = ""
        self.lasts = False  # it is kept when its page is left, since a link could not make it again
        self.label = spec.player.name
        self.forced: tuple[int, str] | None = None  # the turn and role of a choice that the viewer made
        self._departures = Departures(configured, self.level, self.seed) if configured else None
        # A game that plays alone cannot be played again beside this episode, so it is drawn as it goes.
        self._sights: list[Sight] | None = [] if configured and plays_alone(configured) else None
        self._rewind = (
            Rewind(configured, self.level, self.seed) if configured and self._sights is None else None
        )
        self._rewound: dict[int, Sight] = {}

    @property
    def visitor(self) -> str | None:
        """The role in which whoever is watching has a say."""
        return None

    def note(self, number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        """The episode's watcher."""
        assert self.configured and self._departures
        keep = self.configured.game.staging.keep
        state = keep(turn.state) if keep and turn.state is not None else None
        questions = {question.role: question for question in turn.questions}
        self._draw_now(turn.state, questions)
        own = {role: answer for role, answer in answers.items() if role not in self.spec.others}
        self.add(Moment(questions, answers, turn.withheld or {}, self._departures.at(turn, own), state))

    def add(self, moment: Moment) -> None:
        kinds = {
            "fallback": any(answer.by == "fallback" for answer in moment.answers.values()),
            "departure": moment.by_rule,
            "plan": not moment.answers.keys().isdisjoint(self.spec.writing_roles),
        }
        for kind in filter(kinds.get, kinds):
            self.marks[kind].append(len(self.moments))
        self.moments.append(moment)

    def end(self, outcome: Outcome | None) -> None:
        self._draw_now(outcome and outcome.state, {})
        self.ended, self.outcome = True, outcome
        keep = self.configured and self.configured.game.staging.keep
        self._last_state = keep(outcome.state) if keep and outcome and outcome.state is not None else None

    def reach(self, number: int) -> int:
        """The nearest turn to this one that there is. A reel that is being played plays on to it."""
        return max(0, min(number, len(self.moments) - (not self.ended)))

    def decider(self, turn: int, role: str) -> str:
        name = self.spec.others.get(role, self.spec.player).name
        return (
            f"the visitor or {name}"
            if self.configured and role == self.configured.game.staging.visitor
            else name
        )

    def state(self, number: int) -> Any:
        """Valid until another is asked for."""
        if not self.configured or not self._rewind:
            return None
        if self.configured.game.staging.keep:
            return self.moments[number].state if number < len(self.moments) else self._last_state
        if number == len(self.moments) and not self.outcome:
            return None
        return self._rewind.to(number, lambda turn: self.moments[turn].answers)

    def sight(self, number: int) -> Sight:
        if self._sights is not None:
            return self._sights[number]
        if not self.configured or not self._rewind or self.configured.game.staging.keep:
            return self._look_at(number)
        if number not in self._rewound:
            first = max(0, number - _STEPS_BACK) if self._rewind.is_past(number) else number
            for turn in range(first, number + 1):
                self._rewound.pop(turn, None)
                self._rewound[turn] = _packed(self._look_at(turn))
            self._rewound = dict(list(self._rewound.items())[-_MOST_REWOUND:])
        return self._rewound[number]

    def still(self, number: int) -> Sequence[Image]:
        """The last picture that had been drawn by this turn."""
        earlier = range(number, -1, -1) if self.configured and self.configured.game.draw else ()
        return next((pictures[-1:] for turn in earlier if (pictures := self.sight(turn).pictures)), [])

    def parting(self, other: "EpisodeView") -> int | None:
        """The first turn at which the two choose differently, of those that are known so far."""
        for number, (ours, theirs) in enumerate(zip(self.moments, other.moments, strict=False)):
            if _choices(ours) != _choices(theirs):
                return number
        return None

    def stop(self, why: str) -> None:
        """Play no further. What has been played can still be seen."""

    def close(self) -> None:
        if self._rewind:
            self._rewind.close()

    def _look_at(self, number: int) -> Sight:
        asked = self.moments[number].questions if number < len(self.moments) else {}
        return self._look(self.state(number), asked)

    def _look(self, state: Any, asked: Mapping[str, Question]) -> Sight:
        if not self.configured or state is None:
            return Sight()
        right = {role: self.configured.right(Turn(state, ()), question) for role, question in asked.items()}
        return Sight(
            drawn(self.configured.game, state), list(self.configured.game.staging.cards(state)), right
        )

    def _draw_now(self, state: Any, asked: Mapping[str, Question]) -> None:
        if self._sights is not None:
            self._sights.append(_packed(self._look(state, asked)))


def _packed(sight: Sight) -> Sight:
    return replace(sight, pictures=list(map(encoded, sight.pictures)))


def _choices(moment: Moment) -> dict[str, str]:
    return {role: answer.choice for role, answer in moment.answers.items()}
