"""Playing one seed from each seat, as the harness of every game with several seats does."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import tee
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from playproof.adapters.requests import ROLE
from playproof.core.game import NO_TEXT, Episode, Outcome, Role, Setup, Turn
from playproof.core.question import Question
from playproof.core.seats import OPPONENT, Result, opponents_role, result_of
from playproof.core.staging import Caption

OPENING = "random_opening"
Opening = Annotated[
    int, Meta(ge=0, description="Choices at the start of each game that are drawn from the seed, for variety")
]

_USUAL_END = Outcome(0).end
_IN_WORDS: dict[Result, str] = {"win": "won", "draw": "drawn", "loss": "lost"}


def opponent_role(default: str) -> dict[str, Role]:
    """The opponent's role. Its `default` plays wherever no run has named one, as in the checks."""
    return {OPPONENT: Role("every other seat (--opponent)", default=default)}


class Seating:
    """Who sits where in one game of an episode.

    Attributes:
        setup: The episode's.
        seats: The seats' names, or none in a game of one seat.
        own: The number of the player's seat.
        luck: Random numbers from 0 to 1, which are the same in each game.
        opening: How many choices are still to be drawn at random.
        caption: Which game of the episode this is, for people.
        forget: Whether the player has yet to be asked in this game. It must not recall the game before,
            which had the same deal.
    """

    def __init__(
        self,
        setup: Setup[Any],
        seats: tuple[str, ...],
        own: int,
        before: Result | None,
        luck: Iterator[float],
    ) -> None:
        self.luck = luck
        self.seats, self.own, self.forget = seats, own, own > 0
        self.setup = setup
        self.opening: int = getattr(setup.settings, OPENING, 0)
        if self.opening:
            self._dice = setup.rng("opening")
        self.caption = _caption(seats, own, before) if seats else None
        self._instructions = setup.instructions[ROLE]
        self._opponents_instructions = (setup.opponents or setup).instructions[ROLE]

    def setup_for(self, seat: int) -> Setup[Any]:
        """The setup that builds a `seat`'s questions. An edited prompt or a drop is the player's alone."""
        return self.setup if seat == self.own else self.setup.opponents or self.setup

    def opening_choice(self, options: Sequence[Any]) -> Any:
        """The next choice of the random opening, which is the same from each seat."""
        self.opening = max(0, self.opening - 1)
        return self._dice.choice(options)

    def turn(
        self,
        seat: int,
        state: Any,
        facts: dict[str, Any],
        options: dict[str, Any],
        free_text: bool = False,
        text: bytes | None = None,
    ) -> Turn:
        """The turn that asks a `seat` for one move, in a game that has no fact groups.

        The other arguments are the fields of those names in `Turn` and `Question`.
        """
        if seat != self.own:
            asked = Question(OPPONENT, self._opponents_instructions, facts, options, free_text=free_text)
            return Turn(state, [asked], text=text, caption=self.caption, opponent=(self.own, seat))
        asked = Question(ROLE, self._instructions, facts, options, free_text=free_text)
        forget = self.forget
        if forget:
            self.forget = asked.is_forced
        return Turn(state, [asked], forget, text=text, caption=self.caption)

    def outcome(self, scores: Sequence[float], state: Any, counts: dict[str, int] | None = None) -> Outcome:
        """The outcome of a game that ended in `state`, with these `scores` by seat."""
        seats = (tuple(scores),) if self.seats else ()
        return Outcome(scores[self.own], state=state, counts=counts or {}, seats=seats)

    def seated(self, turn: Turn, seat: int) -> Turn:
        """A `turn` for a `seat`, marked as the player's or the opponent's."""
        if seat != self.own:
            questions = [replace(each, role=opponents_role(each.role)) for each in turn.questions]
            return replace(turn, questions=questions, caption=self.caption, opponent=(self.own, seat))
        forget = self.forget
        if forget and any(not question.is_forced for question in turn.questions):
            self.forget = False
        return replace(turn, forget=forget, caption=self.caption)


def _luck(setup: Setup[Any]) -> Iterator[float]:
    yield from iter(setup.rng().random, None)  # seeded at the first draw, which many games never make


def alone(setup: Setup[Any]) -> Seating:
    """The seating of a game of one seat."""
    return Seating(setup, (), 0, None, _luck(setup))


@cache
def _caption(seats: tuple[str, ...], own: int, before: Result | None) -> Caption:
    heading = f"Game {own + 1} of {len(seats)}, from seat {seats[own]}"
    return Caption(heading, f"Game {own} was {_IN_WORDS[before]}." if before else "", before == "win")


def from_each_seat(
    setup: Setup[Any], seats: tuple[str, ...], one_game: Callable[[Seating], Episode]
) -> Episode:
    """An episode in which the player takes each of the `seats` in turn.

    Args:
        setup: The episode's level and seed, which every game shares.
        seats: The seats' names.
        one_game: The harness of one game. Its outcome has one row in `seats`, with each seat's score.
    """
    games: list[tuple[float, ...]] = []
    results: list[Result] = []
    counts: dict[str, int] = {}
    measures: dict[str, float] = {}
    for own, luck in enumerate(tee(_luck(setup), len(seats))):
        outcome = yield from one_game(Seating(setup, seats, own, results[-1] if results else None, luck))
        if outcome.end == NO_TEXT:
            return outcome
        games.append(outcome.seats[0])
        results.append(result_of(games[-1], own))
        own_end = {} if outcome.end == _USUAL_END else {str(outcome.end): 1}
        for name, times in (outcome.counts | own_end).items():
            counts[name] = counts.get(name, 0) + times
        for name, value in outcome.measures.items():
            measures[name] = measures.get(name, 0) + value / len(seats)
    return Outcome(
        sum(scores[own] for own, scores in enumerate(games)) / len(seats),
        won=results.count("win") == len(seats),
        end=" and ".join(results),
        state=outcome.state,
        counts=counts,
        measures=measures,
        seats=tuple(games),
    )
