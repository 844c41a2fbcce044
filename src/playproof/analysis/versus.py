"""One arm against one or more rivals, in a test that may stop early."""

from collections.abc import Mapping
from math import inf

from msgspec import Struct

from playproof.analysis.scores import Scores, paired
from playproof.analysis.stats.rivals import Decided, Rivalry, deciding_rival
from playproof.analysis.stats.verdicts import critical_z


class Versus(Struct, frozen=True):
    """The arm `player` is `better` only if it is better than each of its `rivals`.

    The first rival must have been chosen without sight of the scores. Those that count `only_for_better`
    cannot give another verdict before the `rivals` have been beaten. In a leaderboard, `family`
    is the number of comparisons to correct for.
    """

    player: str
    rivals: list[str]
    only_for_better: list[str] = []
    family: int | None = None

    def rivalry(self, rival: str, scores: Mapping[str, Scores], margin: float, most_rounds: int) -> Rivalry:
        """The paired scores against one `rival`. The other arguments are as for `decide`."""
        both = paired(scores[self.player], scores[rival])
        # A player is the same as itself under any margin. It waits until the others have had their episodes.
        itself = rival == self.player and both.rounds == most_rounds
        z = critical_z(both.rounds, most_rounds, many=self.family is not None)
        return Rivalry(both.ours, both.theirs, both.scale, z, inf if itself else margin)

    def decide(self, scores: Mapping[str, Scores], margin: float, most_rounds: int) -> Decided:
        """The verdict, and the rival that decides it.

        Args:
            scores: Each arm's, by name.
            margin: Differences within this count as the same.
            most_rounds: The most rounds that the test may take.
        """
        rivalries = {name: self.rivalry(name, scores, margin, most_rounds) for name in self.all_rivals}
        decided = deciding_rival({name: rivalries[name] for name in self.rivals}, self.family or 1)
        if decided.verdict == "better" and self.only_for_better:
            return deciding_rival(rivalries, self.family or 1)
        return decided

    @property
    def all_rivals(self) -> list[str]:
        return [*self.rivals, *self.only_for_better]
