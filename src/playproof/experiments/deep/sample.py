"""A sample of the player's stored decisions, and other ways that play could have gone from each."""

from collections.abc import Mapping
from random import Random

from msgspec import Struct

from playproof.core.cancel import CancelToken
from playproof.core.episode import ConfiguredGame, Player, Playthrough, at_once
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.core.seats import OPPONENT
from playproof.execution.replay import rebuild
from playproof.execution.roles import code_players
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store

_MOST_MOMENTS, _MOST_TURNS = 4000, 300_000
_PROGRAM_SECONDS = 10  # for each kind of playing on


class Moment(Struct, frozen=True):
    """One of the player's decisions, with its question and the right options where they are known."""

    episode: int
    index: int  # among the episode's decisions
    turn: int
    question: Question
    answer: Answer
    right: list[str]


class DecisionSample:
    """A run's finished episodes, and an even sample of the player's decisions in them."""

    def __init__(self, store: Store, run: Run, cancel_token: CancelToken) -> None:
        """Playing on from a decision raises Stop once `cancel_token` is cancelled."""
        self.cancel_token = cancel_token
        self.run, self.configured = run, run.spec.load_game()
        self.rows: dict[int, EpisodeRow] = {}
        self.turns = 0
        for row in store.episodes(run):
            if row.score is not None and self.turns < _MOST_TURNS:
                self.rows[row.number] = row
                self.turns += sum(times for _, _, times in row.tally.decided)
        # Decisions are drawn evenly. By episode, the short ones, which end on a mistake, would weigh more.
        own = [(number, index) for number, row in self.rows.items() for index in _own(row)]
        drawn = Random(0).sample(own, min(_MOST_MOMENTS, len(own)))
        by_episode: dict[int, list[int]] = {}
        for number, index in drawn:
            by_episode.setdefault(number, []).append(index)
        found = {
            (number, moment.index): moment
            for number, indices in by_episode.items()
            for moment in _moments(self.configured, run, self.rows[number], indices)
        }
        self.moments = [found[place] for place in drawn if place in found]  # in random order

    def affordable(self, plays: int) -> int:
        """The number of episodes that may be played out: `plays`, or fewer if they are long."""
        if program := self.run.spec.program:  # each play is a process, and must come to the same place
            plays = min(plays, int(_PROGRAM_SECONDS / (program.seconds + 0.01))) if program.replayable else 0
        by_length = _MOST_TURNS * len(self.rows) // max(1, self.turns)
        return min(plays, by_length, plays * self.configured.conditions.audit.episodes // 200)

    def own_decisions(self, episode: int) -> list[int]:
        return _own(self.rows[episode])

    def go_on(
        self, episode: int, index: int, player: str, first: str | None = None, draw: int = 0
    ) -> tuple[float, str]:
        """The score if `player` takes over at a decision, or after `first` there, and the choice made."""
        played = self.branch(episode, index, player, first, draw)
        assert played.outcome
        return played.outcome.score, played.decisions[index].answer.choice

    def branch(
        self,
        episode: int,
        index: int,
        player: str,
        first: str | None = None,
        draw: int = 0,
        as_played: bool = False,
    ) -> Playthrough:
        """The whole episode of `go_on`. With `as_played`, later choices stay while they are on offer."""
        self.cancel_token.check()
        spec, game = self.run.spec, self.configured.game
        setup = self.configured.setup(*spec.place(episode))
        players = code_players(game, setup, player, spec.others, f"branch/{draw}")
        made = self.rows[episode].decisions()
        kept = [*made[:index], *made[index + 1 :]] if as_played else made[:index]
        branch = _Branch({(d.turn, d.role): d.answer for d in kept}, first, players)
        seated: dict[str, Player] = dict.fromkeys(game.roles, branch)
        if spec.seats:  # with the same random numbers, it repeats its moves until the player's differ
            seated[OPPONENT] = players[OPPONENT]
        return at_once(self.configured.play(setup, seated))


class _Branch:
    def __init__(
        self, past: Mapping[tuple[int, str], Answer], first: str | None, then: Mapping[str, Player]
    ) -> None:
        self._past, self._first, self._then = past, first, then

    async def decide(self, question: Question, turn: Turn, number: int) -> Answer:
        answer = self._past.get((number, question.role))
        if answer and (answer.choice in question.options or not question.options):
            return answer
        first, self._first = self._first, None
        player = self._then.get(question.role) or next(iter(self._then.values()))  # as `Game.role_for` has it
        return Answer(first) if first else await player.decide(question, turn, number)


def _own(row: EpisodeRow) -> list[int]:
    return [index for index, decision in enumerate(row.decisions()) if decision.answer.by == "player"]


def _moments(configured: ConfiguredGame, run: Run, row: EpisodeRow, picked: list[int]) -> list[Moment]:
    decisions = row.decisions()
    wanted = {(decisions[index].turn, decisions[index].role): index for index in picked}
    found: dict[int, Moment] = {}

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        for question in turn.questions:
            if (index := wanted.get((number, question.role))) is not None:
                right = configured.right(turn, question)
                found[index] = Moment(row.number, index, number, question, answers[question.role], right)

    return [found[index] for index in picked] if rebuild(configured, run, row, watch) else []
