"""A leaderboard whose players meet one another, and random play and simple code."""

from collections.abc import Collection, Sequence
from itertools import combinations

from msgspec.structs import replace

from playproof.analysis.stats.scale import UNIT, usual_margin
from playproof.core.errors import BadInput, Stop
from playproof.core.seats import SIMPLE
from playproof.execution.experiment import Arm
from playproof.execution.runner import Runner
from playproof.experiments.audit.ladder import audit_searches, by_chance, like_the_player, plan_ladder
from playproof.experiments.audit.record import Audit, audit_of
from playproof.experiments.audit.result import rungs_of
from playproof.experiments.found_rules import with_simple_player
from playproof.experiments.leaderboard.experiment import Leaderboard
from playproof.experiments.leaderboard.matches import pair_of
from playproof.experiments.leaderboard.standings import Standings, field_scores
from playproof.players.code import BY_POSITION
from playproof.players.found import AUTO, FITTED
from playproof.spec.options import AuditOptions
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec
from playproof.storage.records import Run
from playproof.storage.store import Store

_MOST_PLAYERS, _MOST_FIXED_CHOICES = 16, 2  # each is a match for every player


class RoundRobin(Leaderboard):
    """Each arm is the match of one pair. All go on together, so that everyone meets the same field."""

    def _arm(self, name: str, spec: RunSpec) -> Arm:
        return Arm(spec, self.audit.most_rounds, stops_alone=True)

    def _blamed(self, arm: str, stop: Stop) -> str:
        first, second = pair_of(self.arms[arm].spec)
        return second if stop.model == second else first

    def _arms_without(self, players: Collection[str]) -> list[str]:
        return [name for name, arm in self.arms.items() if set(players).isdisjoint(pair_of(arm.spec))]

    def _to_play_on(self, found: Standings) -> list[str]:
        return self._arms_without(found.left_out) if found.unsettled else []

    def _baselines(self) -> list[str]:
        return []

    def update_margin(self, store: Store) -> None:
        if self.audit.margin_from_scores:  # a stated range may be far wider than any lead
            seen = [each.table() for each in field_scores(store, self.audit, self.runs)[0].values()]
            self.audit.margin = usual_margin((UNIT.low, UNIT.high), seen)


def require_even_sides(spec: RunSpec, players: Sequence[str], options: AuditOptions) -> None:
    """Refuse what would treat the two sides of a match differently. `spec` is any one player's."""
    if not spec.seats:
        raise BadInput(f"{spec.game} has one seat, so its players cannot meet: leave out --opponent")
    if len(players) > _MOST_PLAYERS:
        raise BadInput(f"a round robin takes at most {_MOST_PLAYERS} players, not {len(players)}")
    if options.gate is not None or options.sample or options.on_invalid == "lose":
        raise BadInput(
            "--gate, --sample and --on-invalid lose reach one side only, so a round robin has none"
        )
    found = [AUTO, FITTED] if spec.load_game().game.has_own_rule else [AUTO, FITTED, "rule"]
    if name := next((name for name in players if name in found), None):
        raise BadInput(f"{name} is fitted to one opponent: in a round robin, {SIMPLE} takes its place")


def build_round_robin(runner: Runner, players: Sequence[RunSpec], options: AuditOptions) -> RoundRobin:
    """A new round robin of the `players`, whose specifications differ in nothing else."""
    spec, (ladder, _) = replace(players[0], symmetric=True), plan_ladder(runner, players[0], options)
    baselines = ["rule"] if spec.load_game().game.has_own_rule else []
    if "text" not in spec.demands and audit_searches(spec, options):
        searching = replace(spec, player=PlayerSpec(SIMPLE))
        found = with_simple_player(None if options.dry_run else runner, searching, options.search_effort)
        spec = replace(spec, simple=found.simple)
        # A dry run has tried none out, and its estimate must allow for their matches.
        baselines += [
            SIMPLE,
            *(BY_POSITION if options.dry_run else ladder.fixed_choices[:_MOST_FIXED_CHOICES]),
        ]
    baselines += dict.fromkeys(name for each in players for name in like_the_player(each))
    baselines += by_chance(spec)[:1]
    # The baselines come last, so that a player's calls are never an opponent's in a match with one of them.
    everyone = [each.player for each in players if each.player.name not in baselines]
    everyone += map(PlayerSpec, baselines)
    if len(everyone) < 2:
        raise BadInput("a round robin needs two players")
    audit = Audit(
        player=players[0].player.name,
        other_players=[each.player.name for each in players[1:]],
        round_robin=True,
        baseline=baselines[0],
        simple=baselines[1:],
        margin=usual_margin((UNIT.low, UNIT.high)) if options.margin is None else options.margin,
        margin_from_scores=options.margin is None,
        most_rounds=ladder.most_rounds,
        fixed=ladder.fixed,
        missing=ladder.missing,
    )
    matches = {
        f"{a.name} vs {b.name}": replace(spec, player=a).against(b) for a, b in combinations(everyone, 2)
    }
    return RoundRobin(audit, matches)


def stored_leaderboard(store: Store, run: Run) -> Leaderboard:
    """The leaderboard, of either kind, that `run` owns, to be resumed."""
    audit, runs = audit_of(run), rungs_of(store, run)
    kind = RoundRobin if audit.round_robin else Leaderboard
    return kind(audit, {name: rung.spec for name, rung in runs.items()}, runs)
