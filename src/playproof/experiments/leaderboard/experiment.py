"""A leaderboard as an experiment: each player gets more rounds until its place is settled."""

from collections.abc import Collection, Generator, Mapping, Sequence
from math import ceil

from playproof.analysis.sentence import listed
from playproof.core.cancel import CancelToken
from playproof.core.errors import BadInput, Postponed, Stop
from playproof.execution.experiment import Play, Steps
from playproof.execution.run_executor import NothingUsable
from playproof.execution.runner import Runner
from playproof.experiments.audit.experiment import LadderExperiment
from playproof.experiments.audit.ladder import add_rung, like_the_player, plan_ladder, played_by
from playproof.experiments.leaderboard.result import LeaderboardResult, leaderboard_result
from playproof.experiments.leaderboard.standings import Standings, standings
from playproof.spec.options import AuditOptions
from playproof.spec.run import RunSpec
from playproof.storage.records import Headline
from playproof.storage.store import Store

_IN_THIS_PROCESS = ("python", "embedding")  # protocols
FEWEST_WITH_NO_RANGE = 30  # episodes


class Leaderboard(LadderExperiment[LeaderboardResult]):
    """The baselines play as many rounds as the player that plays most."""

    def steps(self, store: Store, cancel_token: CancelToken) -> Steps:
        stops: dict[str, Stop] = {}
        postponable = [name for name in self.audit.players if name not in self._needed_by_all()]
        found = yield from self._until_settled(store, stops, postponable)
        if any(isinstance(stop, Postponed) for stop in stops.values()):
            stops = {name: stop for name, stop in stops.items() if not isinstance(stop, Postponed)}
            found = yield from self._until_settled(store, stops, [])
        if found.left_out:
            # Only after a NothingUsable does resuming ask the unusable questions again.
            broken = all(
                name in stops and not isinstance(stops[name], NothingUsable) for name in found.left_out
            )
            raise (Stop if broken else NothingUsable)(f"there is no rank for {listed(list(found.left_out))}")

    def _until_settled(
        self, store: Store, stops: dict[str, Stop], postponable: list[str]
    ) -> Generator[Play, Mapping[str, Stop], Standings]:
        """Play on without the players in `stops`, and add each one that fails to those."""
        audit = self.audit
        audit.failed = {name: str(stop) for name, stop in stops.items()}
        wanted = {name: self.runs[name].progress.rounds for name in self._arms_without(stops)}
        if audit.least_rounds:  # their scores show how wide the range may be
            wanted |= dict.fromkeys(self._baselines(), audit.most_rounds)
        while True:
            for group in self._groups(wanted):
                stopped = yield Play({name: wanted[name] for name in group}, postponable=postponable)
                for stop in stopped.values():
                    if stop.model in self._needed_by_all():  # which is no player's fault
                        raise stop
                stops |= {self._blamed(arm, stop): stop for arm, stop in stopped.items()}
                audit.failed = {name: str(stop) for name, stop in stops.items()}
            self.update_margin(store)
            found = standings(store, audit, self.runs)
            open_arms = self._to_play_on(found)
            played = min((self.runs[name].progress.rounds for name in open_arms), default=audit.most_rounds)
            if played >= audit.most_rounds:
                return found
            look = next(rounds for rounds in audit.looks if rounds > played)
            wanted = dict.fromkeys(open_arms + self._baselines(), look)

    def _needed_by_all(self) -> set[str]:
        """The models that no player can go on without, such as the opponent."""
        return {model.name for name in self._baselines() for model in self.arms[name].spec.models()}

    def _blamed(self, arm: str, stop: Stop) -> str:
        """The player whose failure `stop` is, which has ended the play of this `arm`."""
        return arm

    def _arms_without(self, players: Collection[str]) -> list[str]:
        """The arms in which none of the `players` takes part."""
        return [name for name in self.arms if name not in players]

    def _to_play_on(self, found: Standings) -> list[str]:
        """The arms that need more episodes."""
        return found.unsettled

    def _baselines(self) -> list[str]:
        """The arms that keep up with those."""
        audit = self.audit
        return self._arms_without(set(audit.players) - {*audit.baselines, *audit.only_for_better})

    def _groups(self, wanted: Mapping[str, int]) -> list[list[str]]:
        """Models on servers play last, since work in this process would add to their latency."""
        configs = {name: self.arms[name].spec.player.config for name in wanted}
        remote = [
            name for name, config in configs.items() if config and config.protocol not in _IN_THIS_PROCESS
        ]
        return [[name for name in wanted if name not in remote], remote]

    def result(self, store: Store) -> LeaderboardResult:
        return leaderboard_result(store, self.first_run)

    def headlines(self, result: LeaderboardResult) -> Mapping[str, Headline]:
        return {next(iter(self.arms)): result.headline()}


def require_plain_audit(options: AuditOptions) -> None:
    """Refuse the options that are about one player."""
    if options.deep or options.against:
        raise BadInput(f"--{'deep' if options.deep else 'against'} is for one player: audit them one by one")


def build_leaderboard(runner: Runner, players: Sequence[RunSpec], options: AuditOptions) -> Leaderboard:
    """A new leaderboard of the `players`, whose specifications differ in nothing else."""
    audit, specs = plan_ladder(runner, players[0], options)
    for spec in players[1:]:
        for name in like_the_player(spec):
            specs.setdefault(name, played_by(name, spec, spec.load_game()))
            audit.only_for_better = [name]
    audit.other_players = [add_rung(specs, spec) for spec in players[1:]]
    if audit.fixed:
        least = ceil(FEWEST_WITH_NO_RANGE / len(players[0].levels))
        audit.fixed, audit.least_rounds = False, min(least, audit.most_rounds)
    return Leaderboard(audit, specs)
