"""The functions that play."""

import os
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from playproof import games
from playproof.analysis.run_result import RunResult
from playproof.api.naming import RunLike, StoredResult, ref_of
from playproof.api.players import PlayerLike, functions_again, named, named_one, with_opponent_named
from playproof.api.signatures import with_options
from playproof.core.errors import BadInput, within
from playproof.core.seats import EACH, SIMPLE
from playproof.execution.experiment import Experiment, Result
from playproof.execution.runner import Runner
from playproof.execution.scheduler import ProgressCallback
from playproof.execution.survey import surveyed
from playproof.experiments.audit.ladder import (
    audit_searches,
    build_audit,
    require_sound_solver,
    stored_audit,
    with_audit_settings,
)
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.conformance import checked
from playproof.experiments.found_rules import (
    needs_search,
    with_found_rules,
    with_simple_player,
    without_searching,
)
from playproof.experiments.improve.experiment import ImproveExperiment
from playproof.experiments.improve.record import improvement_of
from playproof.experiments.leaderboard.experiment import (
    Leaderboard,
    build_leaderboard,
    require_plain_audit,
)
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.experiments.leaderboard.round_robin import (
    build_round_robin,
    require_even_sides,
    stored_leaderboard,
)
from playproof.experiments.run import PlainRun
from playproof.experiments.solve import Solved, solve_levels
from playproof.experiments.study.design import SHAPING, plan_study
from playproof.experiments.study.experiment import StudyExperiment
from playproof.experiments.study.file import read_study, shipped
from playproof.experiments.study.result import StudyResult
from playproof.games import GameLike
from playproof.models.client.forecast import Forecast
from playproof.models.protocols.python import Function
from playproof.players.found import FITTED
from playproof.spec.options import AuditOptions, Options, ResumeOptions, parse_options
from playproof.spec.player import HUMAN, PlayerSpec, identify
from playproof.spec.run import EPISODES, RunSpec, make_spec


@with_options
def run(
    game: GameLike, player: PlayerLike, *, progress: ProgressCallback | None = None, **options: Any
) -> RunResult | Forecast:
    """Play episodes and store them.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The score, with its interval, and what the run cost. With `dry_run`, only the estimate.

    Example:
        result = playproof.run("dino", "rule", episodes=20, set={"obstacles": 10})
        print(result.score.mean)
    """
    chosen, functions = named_one(player)
    parsed = parse_options(Options, with_opponent_named(options, functions))
    with Runner(parsed, progress, functions) as runner:
        spec = ready(runner, spec_for(game, chosen, parsed), parsed)
        return start(runner, PlainRun(spec, parsed.episodes or EPISODES), parsed)


@with_options
def audit(
    game: GameLike,
    player: PlayerLike | Sequence[PlayerLike] = "local",
    *,
    progress: ProgressCallback | None = None,
    **options: Any,
) -> AuditResult | LeaderboardResult | Forecast:
    """Find out whether a player adds anything over simple code, or over a stored run.

    The player and the game's baselines play the same episodes, until the verdict is clear.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each. A list of players
            makes a leaderboard.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The `verdict` (better, worse, same or unclear), its `summary` in a sentence, and each player's
        result in `ladder`. `not_worse` says whether a loss larger than the margin is ruled out.
        For several players, their `ranking` and the `pick`. With `dry_run`, only the estimate.

    Example:
        result = playproof.audit("dino", "overlap", episodes=20, max_cost=0.50)
        print(result.verdict, result.summary)
    """
    options["against"] = ref_of(options.get("against", "")) or None
    players, functions = named(player)
    parsed = parse_options(AuditOptions, with_opponent_named(options, functions))
    with Runner(parsed, progress, functions) as runner:
        parsed = with_audit_settings(runner.store, games.find(game), parsed)
        if len(players) > 1 or parsed.opponent == EACH:
            return start(runner, _leaderboard(runner, game, players, parsed), parsed)
        spec = ready(runner, spec_for(game, players[0], parsed), parsed)
        return start(runner, build_audit(runner, spec, parsed), parsed)


@with_options
def study(
    study: str | os.PathLike[str],
    /,
    player: PlayerLike = "local",
    *,
    progress: ProgressCallback | None = None,
    **options: Any,
) -> StudyResult | Forecast:
    """Play the arms of a study, and compare them.

    Args:
        study: The name of one that ships, which `playproof study` lists, or a TOML file.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        Each arm's result in `arms`, and the `comparisons`. With `dry_run`, only the estimate.

    Example:
        estimate = playproof.study("dino", "overlap", episodes=2, dry_run=True)
        print(estimate.episodes)
    """
    chosen, functions = named_one(player)
    parsed = parse_options(Options, with_opponent_named(options, functions))
    given = {option: getattr(parsed, option) for option in SHAPING if options.get(option) is not None}
    design, arms = plan_study(os.fspath(study), chosen, given)
    with Runner(parsed, progress, functions) as runner:
        for name, arm in arms.items():
            with within(f"arm {name!r}"):
                arms[name] = replace(arm, spec=ready(runner, arm.spec, parsed))
        return start(runner, StudyExperiment(design, arms, parsed.name), parsed)


def studies() -> dict[str, str]:
    """The titles of the studies that ship, by name."""
    return {name: read_study(name).title for name in shipped()}


@with_options
def resume(
    run: RunLike,
    player: PlayerLike | Sequence[PlayerLike] | None = None,
    *,
    opponent: Function | None = None,
    progress: ProgressCallback | None = None,
    **options: Any,
) -> StoredResult:
    """Finish a run, an audit or a study that stopped.

    Args:
        run: A result, its id, its name or "last".
        player: The function that played it, if its player was passed in as one. For a leaderboard, the
            same list as at first.
        opponent: The same, for its opponent.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The result, as if it had never stopped.

    Example:
        result = playproof.resume("last", max_cost=2)
    """
    run, parsed = ref_of(run), parse_options(ResumeOptions, options)
    functions: dict[str, Function] = {}
    with Runner(parsed, progress, functions) as runner:
        experiment = _stored_experiment(runner, run)
        for name, stored in experiment.runs.items():
            asks_a_model = experiment.arms[name].playable and stored.spec.models()
            if asks_a_model and needs_search(replace(stored.spec, on_invalid=parsed.on_invalid)):
                stored.spec = with_found_rules(runner, stored.spec)
        specs = [arm.spec for arm in experiment.arms.values() if arm.playable]
        functions |= functions_again(run, specs, player, opponent)
        result: StoredResult = runner.resume(experiment, parsed.on_invalid)
        return result


@with_options
def solve(game: GameLike, *, progress: ProgressCallback | None = None, **options: Any) -> Solved:
    """Let the game's solver play each level, to learn what can be scored. Nothing is stored.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        For each of its `levels`, whether it was solved, the moves and the score.

    Example:
        print(playproof.solve("dino", set={"obstacles": 10}).levels)
    """
    parsed = parse_options(Options, options)
    return solve_levels(
        make_spec(games.find(game), PlayerSpec("perfect"), parsed), parsed.episodes or 1, progress
    )


def spec_for(name: GameLike, player: str | PlayerSpec, options: Options) -> RunSpec:
    """What `player` plays in the game called `name`, with these `options`."""
    game = games.find(name)
    return make_spec(game, identify(player, game) if isinstance(player, str) else player, options)


def _leaderboard(
    runner: Runner, game: GameLike, players: Sequence[str | PlayerSpec], options: AuditOptions
) -> Leaderboard:
    require_plain_audit(options)
    if options.opponent != EACH:
        specs = [spec_for(game, each, options) for each in players]
        return build_leaderboard(runner, _all_ready(runner, specs, options), options)
    specs = [spec_for(game, each, replace(options, opponent=None)) for each in players]
    require_even_sides(specs[0], [spec.player.name for spec in specs], options)
    return build_round_robin(runner, _all_ready(runner, specs, options), options)


def ready(runner: Runner, spec: RunSpec, options: Options) -> RunSpec:
    """`spec`, once a user's game has passed its checks, and any rule that it needs has been found."""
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


def _all_ready(runner: Runner, specs: Sequence[RunSpec], options: Options) -> list[RunSpec]:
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


def _stored_experiment(runner: Runner, ref: str) -> Experiment[Any]:
    """The run, audit or study that `ref` names or belongs to, claimed so that it can be resumed."""
    store = runner.store
    if whole := store.study(ref):
        return StudyExperiment.stored(store, whole)
    found = store.find(ref)
    found = store.parent(found) or found
    found.spec.require_sound()
    found = store.claim(found)
    if found.spec.player == HUMAN:
        raise BadInput(f"{found.ref} is a person's play, which goes on in `playproof ui`")
    if record := improvement_of(found):
        return ImproveExperiment.stored(runner, found, record)
    if found.is_leaderboard:
        return stored_leaderboard(store, found)
    return stored_audit(runner, found) if found.audit else PlainRun(found.spec, found.progress.rounds, found)
