"""What the store holds about a run, a study and an episode."""

import zlib
from collections import Counter
from collections.abc import Collection
from hashlib import blake2b

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof.core.episode import Decision, Playthrough
from playproof.core.game import Outcome
from playproof.spec.run import RunSpec

UNUSABLE = "unusable reply"

_pack = msgspec.msgpack.Encoder().encode
_unpack_decisions = msgspec.msgpack.Decoder(list[Decision]).decode


class Headline(Struct, frozen=True):
    """A result in brief, so that listing the store does not work out every result again."""

    status: str = "stopped"
    finished: int | None = None
    score: float | None = None
    verdict: str | None = None


class RunProgress(Struct):
    """How far a run has come."""

    rounds: int  # planned so far; an audit adds more
    versions: dict[str, str] = {}  # of each model, by player name
    stopped: str | None = None  # why the last command ended early
    retry_unusable: bool = False
    warnings: list[str] = []
    headline: Headline = Headline()
    reused: int = 0  # episodes that were copied from other runs
    game_copy: str | None = None  # the artifact that holds the files of a user's game


class Run(Struct):
    """A stored run: what it plays, and how far it has come."""

    id: int
    ref: str  # the id that users see
    name: str | None
    created: str
    spec: RunSpec
    progress: RunProgress
    audit: bytes | None  # an audit is its player's run, with this record of the other rungs

    @property
    def called(self) -> str:
        """Its name, or else its id. Commands take either."""
        return self.name or self.ref

    @property
    def episodes(self) -> int:
        return self.progress.rounds * len(self.spec.levels)

    @property
    def most_rounds(self) -> int | None:
        """The most rounds that an audit could have played, on which its intervals depend. None for a run."""
        return self._design.most_rounds

    @property
    def rungs(self) -> dict[str, str]:
        """The ids of an audit's runs, by name."""
        return self._design.rungs

    @property
    def is_leaderboard(self) -> bool:
        return bool(self._design.other_players) or self._design.round_robin

    @property
    def _design(self) -> "_Design":
        return msgspec.json.decode(self.audit, type=_Design) if self.audit else _Design()


class _Design(Struct):
    """The fields of an audit's record that the store and the statistics need."""

    most_rounds: int | None = None
    rungs: dict[str, str] = {}
    other_players: list[str] = []
    round_robin: bool = False


class Study(Struct, frozen=True):
    """A stored study. The record never changes: its progress is in its arms, which are plain runs."""

    ref: str
    name: str | None
    created: str
    after_run: int  # the newest run's id when it was stored, which places it among the runs
    arms: dict[str, str]  # each arm's run
    design: bytes

    @property
    def called(self) -> str:
        """Its name, or else its id. Commands take either."""
        return self.name or self.ref


class Tally(Struct, frozen=True, array_like=True, omit_defaults=True):
    """What a result needs from an episode, without unpacking its decisions."""

    decided: list[tuple[str, str, int]]  # role, who decided, how often
    requests: int = 0
    cache_hits: int = 0
    counts: dict[str, int] = {}
    parts: tuple[float, ...] = ()
    measures: dict[str, float] = {}
    seconds: float = 0.0
    confidence: dict[str, tuple[float, int]] = {}  # by role: the sum over a model's answers, and their number
    deploy_cost: float | None = (
        None  # at list price with no cache; None if that was not known when it was stored
    )
    seats: tuple[tuple[float, ...], ...] = ()  # as in the outcome
    opponents_requests: int = 0  # `requests`, `cache_hits` and `confidence` leave the opponent out


class EpisodeRow(Struct, frozen=True):
    """A stored episode, with its decisions packed."""

    number: int
    score: float | None  # None when it is unfinished
    won: bool
    end: str
    fingerprint: bytes
    tally: Tally
    packed: bytes

    def decisions(self) -> list[Decision]:
        return _unpack_decisions(zlib.decompress(self.packed))


def episode_row(number: int, played: Playthrough, loss: float | None) -> EpisodeRow:
    """The stored form of the episode `played`. If an unusable reply cut it short, it scores `loss`."""
    outcome = played.outcome or Outcome(0.0, False, UNUSABLE)
    decided = Counter([(decision.role, decision.answer.by) for decision in played.decisions])
    by_models = [decision for decision in played.decisions if decision.answer.request]
    own = [decision for decision in by_models if decision.answer.by != "opponent"]
    requests = {(decision.turn, decision.answer.request): decision.answer.cached for decision in own}
    confidence: dict[str, tuple[float, int]] = {}
    for decision in own:
        if decision.answer.confidence is not None:
            total, count = confidence.get(decision.role, (0.0, 0))
            confidence[decision.role] = (total + decision.answer.confidence, count + 1)
    return EpisodeRow(
        number,
        outcome.score if played.outcome else loss,
        outcome.won,
        outcome.end,
        played.fingerprint,
        Tally(
            [(role, by, times) for (role, by), times in decided.items()],
            len(requests),
            sum(requests.values()),
            outcome.counts,
            outcome.parts,
            outcome.measures,
            outcome.seconds,
            confidence,
            seats=outcome.seats,
            opponents_requests=len({(d.turn, d.answer.request) for d in by_models}) - len(requests),
        ),
        zlib.compress(_pack(played.decisions), 1),
    )


def with_cache_hits(row: EpisodeRow, own: Collection[tuple[int, bytes]]) -> EpisodeRow:
    """The `row` with every request marked as cached, but for its `own`, by turn and digest."""
    decisions = [
        replace(d, answer=replace(d.answer, cached=(d.turn, d.answer.request) not in own))
        if d.answer.request
        else d
        for d in row.decisions()
    ]
    hits = {(d.turn, d.answer.request) for d in decisions if d.answer.cached and d.answer.by != "opponent"}
    tally = replace(row.tally, cache_hits=len(hits))
    return replace(row, tally=tally, packed=zlib.compress(_pack(decisions), 1))


def unscored_row(number: int, end: str) -> EpisodeRow:
    """The row of a program's episode that gets no score. `end` says why."""
    nothing = Playthrough(None, [], blake2b(digest_size=12).digest())
    return replace(episode_row(number, nothing, None), end=end)
