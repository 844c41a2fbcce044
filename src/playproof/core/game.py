"""What a game declares, and what its harness yields and returns.

A harness is a generator. It yields a `Turn`, receives the answers by role, and returns an `Outcome`:

    def play(setup: Setup[Settings]) -> Episode:
        secret = setup.rng().choice(["left", "right"])
        question = setup.question("door", {"draught": secret}, {"left": "Go left", "right": "Go right"})
        answers = yield Turn(secret, [question])
        won = answers["door"].choice == secret
        return Outcome(float(won), won)
"""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import repeat
from random import Random
from typing import Any, Generic, Literal, Protocol, TypeVar

from msgspec import Struct

from playproof.core.program import ANY_ROLE, Program
from playproof.core.question import Answer, Question
from playproof.core.seats import OPPONENT, is_opponents
from playproof.core.staging import Caption, Staging
from playproof.core.staging import Picture as Picture

S = TypeVar("S", bound=Struct)
Solver = Callable[[Any, Question], str]
Help = Literal["seen", "derived", "memory", "lookahead", "route", "solution"]  # from least to most
Rule = Callable[[Question, Random], str]

# In Outcome.counts, where a game can tell who lost an episode.
BLAME = {"harness": "the harness's failures", "player": "the player's failures"}
TEXTS = "texts written"  # in Outcome.counts, where a user's loop asks for free text
NO_TEXT = "failed on empty text"  # how such a loop ends, if it cannot go on with a player that cannot write
# In Outcome.counts, where a game has its own rule on invalid moves.
FORFEITS, OPPONENTS_FORFEITS = "games forfeited by invalid moves", "games forfeited by the opponent"


class TreeSearch(Struct, frozen=True):
    """A game's own search of its true state, which plays as `mcts` or `mcts:SIMULATIONS`.

    Attributes:
        make: Gives one episode's player, for a number of simulations a move and its random numbers.
        simulations: The usual number.
        is_quick: Whether that is quick enough for an audit's ladder.
    """

    make: Callable[[int, Random], Solver]
    simulations: int
    is_quick: bool


class Remembering(Struct, frozen=True):
    """A rule that keeps a memory. `make` is called for a fresh one in each episode."""

    make: Callable[[], Rule]


class Turn(Struct, frozen=True):
    """What a harness yields: the questions to answer now, and the game's true state.

    Attributes:
        state: The true state, for drawing and solving only. None when there is nothing new to draw.
        questions: At most one question for each role.
        forget: Whether players that keep a memory are made afresh before they answer.
        withheld: The options that filters took from the first question, each with the reason.
        text: The questions as JSON, or a digest of what is new in them, if the harness has that at hand.
            It saves encoding them for the episode's fingerprint. A program gives the JSON.
        reward: What the step before added to the score, if the game says. Only the rule search reads it.
        reads_probabilities: Whether the game may act on the probabilities or the confidence.
        caption: Where the episode stands, for whoever watches or plays it.
        notes: The dict that will be `Outcome.notes`, so that they can be read before the end.
        following: In a program's episode, its next turn, or None at the end. A turn with no questions only
            says that the harness will block until then.
        opponent: If the turn is the opponent's, the player's seat and the seat that is asked.
    """

    state: Any
    questions: Sequence[Question]
    forget: bool = False
    withheld: Mapping[str, str] | None = None
    text: bytes | None = None
    reward: float | None = None
    reads_probabilities: bool = False
    caption: Caption | None = None
    notes: Mapping[int, str] | None = None
    following: "Future[Turn | None] | None" = None
    opponent: tuple[int, int] | None = None


class Outcome(Struct, frozen=True):
    """What a harness returns: how an episode ended.

    Attributes:
        score: The score of the player under test. Higher is better.
        won: Whether that player won.
        end: Why the episode ended, in a word or two.
        state: The final state, for drawing.
        counts: Events to add up over a run, by name.
        parts: The scores of independent trials, if `score` is their mean.
        measures: More figures from 0 to 1, with the same names in every episode of a level.
        notes: Remarks for a reader of the decisions, by turn.
        seconds: How long this much play takes at the game's own speed, if that is known.
        seats: In a game with seats, every seat's score in each game. The player had seat k in game k.
        lost_at: The turn whose choice lost the episode, if the game can tell. The last turn is -1.
    """

    score: float
    won: bool = False
    end: str = "ended"
    state: Any = None
    counts: dict[str, int] = {}
    parts: tuple[float, ...] = ()
    measures: dict[str, float] = {}
    notes: dict[int, str] = {}
    seconds: float = 0.0
    seats: tuple[tuple[float, ...], ...] = ()
    lost_at: int | None = None


Episode = Generator[Turn, Mapping[str, Answer], Outcome]


class Role(Struct, frozen=True):
    """One kind of question that a game asks. Each role can have its own player.

    Attributes:
        about: What the role decides.
        options: Every option that it can offer, if that is a fixed list.
        default: The name of its player. None means the player under test.
        only_after: A role and a choice. This role is asked ahead, and its answer is used only after that.
        writes: Whether it is answered with text, by a chat model, a program or one of `Game.writers`.
        advises: Whether its text is only shown to the player. Baselines then need no model for it.
    """

    about: str
    options: tuple[str, ...] = ()
    default: str | None = None
    only_after: tuple[str, str] | None = None
    writes: bool = False
    advises: bool = False


class Group(Struct, frozen=True):
    """Facts that `--drop` leaves out together, or a filter on the options.

    Attributes:
        gives: How much the group gives away.
        about: What it holds.
        keys: Its keys in the facts, or in the options' facts. A filter has none.
    """

    gives: Help
    about: str
    keys: tuple[str, ...] = ()


class Control(Struct, frozen=True):
    """A change that an audit makes to the player under test, to see whether it learns.

    Attributes:
        about: The change, in words that follow "it does better on".
        settings: The settings that it changes.
        roles: The players that it replaces, by role.
        still_learns: Whether this is a rival way to learn. Other controls take learning away.
        caveat: What to say when the user's own code does not beat this control.
    """

    about: str
    settings: dict[str, Any] = {}
    roles: dict[str, str] = {}
    still_learns: bool = False
    caveat: str = ""


class HarnessHelp(Struct, frozen=True, kw_only=True):
    """How some settings change what the player is told.

    Attributes:
        gives: The groups that give away more or less than their `Group.gives` says.
        least: What the settings give away even when every group is dropped.
        unprompted: The roles whose instructions are not sent.
        wording: The settings that change only how the facts are put, which `improve` may try.
    """

    gives: dict[str, Help] = {}
    least: Help = "seen"
    unprompted: frozenset[str] = frozenset()
    wording: tuple[str, ...] = ()


class PlayLimits(Struct, frozen=True, kw_only=True):
    """What the code that plays episodes must respect.

    Attributes:
        lacks: What the user has yet to supply, as an error message. Nothing is played while it is set.
        most_open: The most episodes that may be in progress at once.
        most_decisions: The most decisions in an episode, by role, if the rule's count is a poor forecast.
        timed: Whether the harness reads each answer's latency, so that no cached answer may be used.
        unassisted: Whether the rule is forbidden to answer in the player's place.
    """

    lacks: str = ""
    most_open: int = 1000
    most_decisions: dict[str, int] = {}
    timed: bool = False
    unassisted: bool = False


class AuditDefaults(Struct, frozen=True, kw_only=True):
    """What only an audit reads.

    Attributes:
        episodes: The most episodes that it plays, over all levels, unless the user says otherwise.
        settings: The settings that it uses, unless the user has set them.
        learners: Code players that learn. They are on the ladder, but are never the baseline.
        controls: The changes that it tries on the player, by name, to see whether the player learns.
    """

    episodes: int = 200
    settings: dict[str, Any] = {}
    learners: tuple[str, ...] = ()
    controls: dict[str, Control] = {}


class Conditions(Struct, frozen=True):
    """What follows from a game's settings. Most games give `levels` and little else.

    Attributes:
        levels: The names of the levels.
        absent: The groups that these settings leave out.
        unused: The settings that have no effect, given the others.
        idle_roles: The roles that are never asked.
        scores: The worst and the best score, or None if they are not known.
        unseeded: Whether the game is the same on every seed.
        frames_per_second: The rate of real-time play, if each turn is one frame.
        where: Which levels these are, in words that end a sentence.
        inputs: A digest of the files that the levels come from.
        help: How these settings change what the player is told.
        limits: What the code that plays episodes must respect.
        audit: What only an audit reads.
    """

    levels: tuple[str, ...]
    absent: frozenset[str] = frozenset()
    unused: frozenset[str] = frozenset()
    idle_roles: frozenset[str] = frozenset()
    scores: tuple[float, float] | None = (0, 1)
    unseeded: bool = False
    frames_per_second: int = 0
    where: str = ""
    inputs: str = ""
    help: HarnessHelp = HarnessHelp()
    limits: PlayLimits = PlayLimits()
    audit: AuditDefaults = AuditDefaults()


class Snapshots(Protocol):
    """Where a slow harness keeps what lets it catch up when this episode is played again.

    Any of it may be lost, or be from a play that went another way, so the harness must check what it loads.
    """

    def load(self, number: int) -> bytes | None: ...

    def save(self, number: int, data: bytes) -> None: ...


@dataclass(frozen=True)
class Setup(Generic[S]):
    """Everything that an episode depends on, apart from the answers. A harness is called with one.

    Attributes:
        level: The level's name.
        seed: The episode's seed. Use `rng` for random numbers.
        settings: The game's settings.
        instructions: The prompt's text for each role.
        dropped: The names of the groups that are left out.
        dropped_keys: The facts that belong to those groups.
        pictures: Whether pictures among a user's facts are taken as such, and not as numbers or text.
        refused: Whether a program's requests are all refused, so that no player is asked.
        opponents: What the opponent's questions are built with, if the player's have been changed.
        snapshots: Where to keep snapshots, if anywhere. They must never change how the episode goes.
    """

    level: str
    seed: int
    settings: S
    instructions: Mapping[str, str]
    dropped: frozenset[str]
    dropped_keys: frozenset[str]
    pictures: bool = True
    refused: bool = False
    opponents: "Setup[S] | None" = None
    snapshots: Snapshots | None = field(default=None, compare=False)
    _streams: list[tuple[str, Random]] = field(default_factory=list, init=False, compare=False, repr=False)

    def rng(self, purpose: str = "game") -> Random:
        """A random stream that depends on the level, the seed and `purpose` alone."""
        key = f"{self.level}/{self.seed}/{purpose}"
        self._streams.append((key, stream := Random(key)))
        return stream

    def left_to_chance(self) -> bool:
        """Whether a random number has been drawn from any stream that `rng` gave."""
        return any(stream.getstate() != Random(key).getstate() for key, stream in self._streams)

    def question(self, role: str, facts: dict[str, Any], options: dict[str, Any]) -> Question:
        """The question for `role`, with its instructions, and with dropped groups taken out.

        Args:
            role: Who is asked.
            facts: What the player is told about the situation.
            options: Each option's name, with its description or its own facts.
        """
        if self.dropped_keys:
            facts, options = self.without_dropped(facts, options)
        return Question(role, self.instructions[role], facts, options)

    def without_dropped(
        self, facts: dict[str, Any], options: dict[str, Any]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """A question's `facts` and `options`, with dropped groups taken out."""
        if any(map(isinstance, options.values(), repeat(dict))):
            options = {name: self._kept(o) if isinstance(o, dict) else o for name, o in options.items()}
        return self._kept(facts), options

    def _kept(self, facts: dict[str, Any]) -> dict[str, Any]:
        if self.dropped_keys.isdisjoint(facts):
            return facts
        return {key: value for key, value in facts.items() if key not in self.dropped_keys}


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where a user's game is found again, and which version of its code this is.

    Attributes:
        address: What `games.find` takes. It is empty if the game exists in this process alone.
        code: A digest of the game's code.
        program: What is known of it, if the game is a program.
    """

    address: str
    code: str
    program: Program | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Game(Generic[S]):
    """A game in full. Most games need only a function, which `playproof.game` turns into one of these.

    Attributes:
        name: The name that users call it by.
        about: What it is, in a sentence.
        version: A number to raise whenever the rules or the questions change.
        settings: A frozen `msgspec.Struct` with a default for each field, which `--set` fills in.
        conditions: Gives the levels, and whatever else follows from the settings.
        roles: The kinds of question, by name.
        groups: The groups of facts that can be dropped, by name.
        prompt: The default instructions.
        play: The harness, which plays one episode.
        rules: The game's code players, by name: "rule" or "rule:NAME".
        baselines: The simple players that a model has to beat. Earlier ones win ties.
        open_roles: Whether questions may name roles of their own, which the first role's player answers.
        seats: The names of its seats, if it has several. It then has the role "opponent".
        writers: Code players for the roles that write, by name.
        solver: Makes one episode's perfect player, which reads the true state.
        tree_search: A strong player that reads the true state, and may err.
        right: Gives the right options for a state and a question, or none if that is slow to know.
        draw: Gives the pictures since the last turn, up to a state.
        pictures_per_second: How fast those pictures are shown.
        isolated: Whether it is known to use no global generator and no event loop, so needs no guard on them.
        remarks: Gives the sentences that are shown with each result, for some settings.
        staging: How the game is presented to people.
        origin: Where a user's game came from. It is filled in when the game is found.
    """

    name: str
    about: str
    version: int
    settings: type[S]
    conditions: Callable[[S], Conditions]
    roles: Mapping[str, Role]
    groups: Mapping[str, Group]
    prompt: str
    play: Callable[[Setup[S]], Episode]
    rules: Mapping[str, Rule | Remembering]
    baselines: tuple[str, ...]
    open_roles: bool = False
    seats: tuple[str, ...] = ()
    writers: Mapping[str, Rule] = field(default_factory=dict)
    solver: Callable[[], Solver] | None = None
    tree_search: TreeSearch | None = None
    right: Callable[[Any, Question], Sequence[str]] = lambda state, question: ()
    draw: Callable[[Any], Iterable[Picture]] | None = None
    pictures_per_second: int = 20
    isolated: bool = False
    remarks: Callable[[S], Sequence[str]] = lambda settings: ()
    staging: Staging = field(default_factory=Staging)
    origin: Origin | None = None

    def role_for(self, asked: str) -> str:
        """The one of `roles` whose player answers a question that has the role `asked`."""
        if asked in self.roles:
            return asked
        if self.seats and is_opponents(asked):
            return OPPONENT
        return ANY_ROLE if self.program else next(iter(self.roles))

    @property
    def program(self) -> Program | None:
        """What is known of the program, if this game is one."""
        return self.origin.program if self.origin else None

    @property
    def has_own_rule(self) -> bool:
        """Whether it has a `rule`, other than the found one that stands in where there is none."""
        return self.rules.get("rule") is not self.rules.get("rule:auto")

    @property
    def best_player(self) -> str:
        """The name of the strongest player that comes with the game."""
        if self.solver:
            return "perfect"
        return "rule" if "rule" in self.rules else "random"
