"""What a search gives, as a record that can be stored as JSON."""

from typing import Literal

from msgspec import Struct

from playproof.players.found.rules import Rule

# best score: it won every episode that can be won. no better move: no replayed decision could be improved.
# settled: several rounds changed nothing. effort: the work ran out. time: the CPU time did.
Ending = Literal["best score", "no better move", "settled", "effort", "time", "no choices"]


class ScoredRule(Struct, frozen=True):
    """A rule, with its mean score on seeds that played no part in choosing it."""

    rule: Rule
    score: float | None  # None if there was no time to play it, or an episode did not end


class Leak(Struct, frozen=True):
    """One fact from which the found rule makes the solver's every choice."""

    role: str
    fact: str
    decisions: int


class SearchResult(Struct, frozen=True):
    """The players that a search found, and how far it got."""

    auto: ScoredRule
    fitted: ScoredRule | None  # only where it beats `auto`; `rule.fitted_size` says what it is
    random_score: float | None
    held_out_episodes: int
    leak: Leak | None
    effort: float
    ending: Ending
    still_improving: bool  # the last third of the work still brought a clear gain
    repeatable: bool  # no limit on CPU time was met, so any machine finds the same
    rounds: int
    episodes: int
    cpu_seconds: float


class Progress(Struct, frozen=True):
    """How far a search has got, as reported after each round."""

    share: float  # of the effort
    episodes: int
    rule: Rule  # the best readable one so far
