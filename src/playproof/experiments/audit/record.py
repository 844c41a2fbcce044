"""What is stored about an audit, besides its runs."""

import msgspec
from msgspec import Struct

from playproof.analysis.stats.verdicts import LOOKS, LOOKS_FOR_MANY, looks
from playproof.core.game import Control
from playproof.experiments.deep.parts import DeepRecord
from playproof.storage.records import Run

AUDITED = " (audited)"  # ends the name of a player's rung where a baseline has its name


class Audit(Struct, kw_only=True):
    """An audit's design, which is stored with the audited player's run."""

    player: str  # the rung's name
    other_players: list[str] = []  # the further players of a leaderboard
    round_robin: bool = False  # they meet one another, and each rung is the match of one pair
    failed: dict[str, str] = {}  # why the last command could not go on with some of a leaderboard's players
    baseline: str  # the rival that was picked before any episode was played
    margin: float
    most_rounds: int
    against: str | None = None  # the stored run that the baseline's episodes come from
    baseline_versions: dict[str, str] = {}  # of the models that played them
    baseline_plays_on: bool = False  # whether it can play episodes that the stored run lacks
    baseline_can_restart: bool = False  # only the game differs, so today's player can play the old one
    baseline_afresh: bool = False  # it takes no stored episodes, and plays the stored run's game anew
    rungs: dict[str, str] = {}  # each rung's run
    controls: dict[str, Control] = {}  # by rung
    deep: DeepRecord | None = None
    fixed: bool = False  # it plays all its rounds: a few scores say little of a range that is not known
    least_rounds: int = 0  # before a leaderboard first looks, where the range is not known
    missing: list[str] = []  # what the game does not bring, and what that would add
    simple: list[str] = []  # the other rungs that `better` must hold against
    only_for_better: list[str] = []  # rungs that count only if the player beats all those
    fixed_choices: list[str] = []  # those of them that share one row of the ladder
    margin_from_scores: bool = False  # `margin` is the default, which follows the scores so far

    @property
    def looks(self) -> list[int]:
        if self.fixed:
            return [self.most_rounds]
        every = looks(self.most_rounds, LOOKS_FOR_MANY if self.other_players else LOOKS)
        return [rounds for rounds in every if rounds >= self.least_rounds]

    @property
    def players(self) -> list[str]:
        return [self.player, *self.other_players]

    @property
    def players_rungs(self) -> list[str]:
        """The rungs that hold the episodes of the players under test."""
        return list(self.rungs) if self.round_robin else self.players

    @property
    def baselines(self) -> list[str]:
        """The rungs that the verdict is against."""
        return [self.baseline, *self.simple]


def audit_of(run: Run) -> Audit:
    """The record of the audit whose player's run is `run`."""
    assert run.audit
    return msgspec.json.decode(run.audit, type=Audit)
