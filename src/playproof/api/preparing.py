"""The steps from what a user asked for to an experiment that is under way."""

from collections.abc import Sequence

from msgspec.structs import replace

from playproof import games
from playproof.core.seats import EACH, SIMPLE
from playproof.execution.experiment import Experiment, Result
from playproof.execution.runner import Runner
from playproof.execution.survey import surveyed
from playproof.experiments.audit.ladder import (
    audit_searches,
    require_sound_solver,
)
from playproof.experiments.conformance import checked
from playproof.experiments.found_rules import (
    needs_search,
    with_found_rules,
    with_simple_player,
    without_searching,
)
from playproof.games import GameLike
from playproof.models.client.forecast import Forecast
from playproof.players.found import FITTED
from playproof.spec.options import AuditOptions, Options
from playproof.spec.player import PlayerSpec, identify
from playproof.spec.run import RunSpec, make_spec


def spec_for(name: GameLike, player: str | PlayerSpec, options: Options) -> RunSpec:
    """What `player` plays in the game called `name`, with these `options`."""
    game = games.find(name)
    return make_spec(game, identify(player, game) if isinstance(player, str) else player, options)


def ready(runner: Runner, spec: RunSpec, options: Options) -> RunSpec:
    """`spec`, once a user's game has passed its checks, and any rule that it needs has been found."""
    if spec.origin and spec.program:
        spec = replace(
            spec, origin=replace(spec.origin, program=replace(spec.program, workers=options.workers))
        )
    has_ladder = (
        isinstance(options, AuditOptions) and options.opponent != EACH and audit_searches(spec, options)
    )
    searches = needs_search(spec) or has_ladder
    if options.dry_run:
        spec = with_simple_player(None, spec)
        return without_searching(spec) if searches else spec
    for model in spec.models():  # a missing key should not wait for a search
        runner.models.prepare(model)
    spec = checked(surveyed(spec, runner.models, runner.game_cache), runner.game_cache)
    if isinstance(options, AuditOptions):
        require_sound_solver(spec, runner.game_cache)
    spec = with_simple_player(runner, spec, options.search_effort)
    if not searches or "text" in spec.demands:  # the search finds only rules that pick
        return spec
    return with_found_rules(runner, spec, options.search_effort)


def all_ready(runner: Runner, specs: Sequence[RunSpec], options: Options) -> list[RunSpec]:
    """The same for `specs` that differ only in their players, with the checks and the search made once."""
    if not options.dry_run:
        for model in (model for spec in specs for model in spec.models()):
            runner.models.prepare(model)
    most_demanding = max(specs, key=lambda spec: (spec.player.name == FITTED, needs_search(spec)))
    first = ready(runner, most_demanding, options)
    if simple := next((spec.player for spec in specs if spec.player.name == SIMPLE), None):
        first = with_simple_player(
            None if options.dry_run else runner, replace(first, player=simple), options.search_effort
        )
    specs = [replace(first, player=spec.player) for spec in specs]
    return specs if options.dry_run else [surveyed(spec, runner.models, runner.game_cache) for spec in specs]


def start(runner: Runner, experiment: Experiment[Result], options: Options) -> Result | Forecast:
    """The result of the `experiment`, or only its estimate for a dry run."""
    if options.dry_run:
        return runner.forecast(experiment)
    return runner.start(experiment, None if experiment.independent else options.name)
