"""A leaderboard as an experiment: each player gets more rounds until its place is settled."""

from collections.abc import Mapping, Sequence

from playproof.analysis.sentence import listed
from playproof.core.cancel import CancelToken
from playproof.core.errors import BadInput, Stop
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


class Leaderboard(LadderExperiment[LeaderboardResult]):
    """The baselines play as many rounds as the player that plays most."""

    def steps(self, store: Store, cancel_token: CancelToken) -> Steps:
        audit, stops = self.audit, dict[str, Stop]()
        audit.failed = {}
        wanted = {name: run.progress.rounds for name, run in self.runs.items()}
        while True:
            for group in self._groups(wanted):
                stopped = yield Play({name: wanted[name] for name in group})
                stops |= {self._blamed(arm, stop): stop for arm, stop in stopped.items()}
                audit.failed = {name: str(stop) for name, stop in stops.items()}
            self.update_margin(store)
            found = standings(store, audit, self.runs)
            open_arms, baselines = self._to_play_on(found)
            played = min((self.runs[name].progress.rounds for name in open_arms), default=audit.most_rounds)
            if played >= audit.most_rounds:
                break
            look = next(rounds for rounds in audit.looks if rounds > played)
            wanted = dict.fromkeys(open_arms + baselines, look)
        if found.left_out:
            # Only after a NothingUsable does resuming ask the unusable questions again.
            broken = all(
                name in stops and not isinstance(stops[name], NothingUsable) for name in found.left_out
            )
            raise (Stop if broken else NothingUsable)(f"there is no rank for {listed(list(found.left_out))}")

    def _blamed(self, arm: str, stop: Stop) -> str:
        """The player whose failure `stop` is, which has ended the play of this `arm`."""
        return arm

    def _to_play_on(self, found: Standings) -> tuple[list[str], list[str]]:
        """The arms that need more episodes, and those that keep up with them."""
        audit = self.audit
        only_players = set(audit.players) - {*audit.baselines, *audit.only_for_better}
        return found.unsettled, [name for name in self.arms if name not in only_players]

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
    return Leaderboard(audit, specs)
