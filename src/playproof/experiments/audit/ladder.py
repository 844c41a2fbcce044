"""Planning an audit: its rungs, the baselines to beat, and how far it may go."""

from math import ceil
from typing import Any

from msgspec.structs import replace

from playproof.analysis.stats.scale import usual_margin
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput
from playproof.core.game import Control, Game
from playproof.core.program import NO_MODEL
from playproof.execution.game_cache import GameCache
from playproof.execution.runner import Runner
from playproof.experiments.audit.against import can_play_on, on_the_same_episodes, plan_baseline
from playproof.experiments.audit.deep_experiment import DeepAudit, why_not_deep
from playproof.experiments.audit.experiment import AuditExperiment
from playproof.experiments.audit.missing import missing_parts
from playproof.experiments.audit.record import AUDITED, Audit, audit_of
from playproof.experiments.audit.result import rungs_of
from playproof.experiments.audit.tryouts import Picks, Tryout
from playproof.experiments.conformance.direction import require_solver_beats_chance
from playproof.experiments.deep.arms import droppable
from playproof.experiments.deep.parts import DeepRecord
from playproof.players.code import BLANK, MCTS
from playproof.players.found import AUTO, FITTED
from playproof.spec.options import AuditOptions
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec
from playproof.storage.records import Run
from playproof.storage.store import Store


def with_audit_settings(store: Store, game: Game[Any], options: AuditOptions) -> AuditOptions:
    """The `options`, with the settings that an audit of `game` uses unless the user has set them."""
    extra = game.conditions(settings.parse(game.settings, options.set, "setting")).audit.settings
    if options.against:  # so that they do not show as a change
        stored = store.find(options.against).spec.settings
        extra = {name: stored[name] for name in extra if name in stored}
    return replace(options, set=extra | options.set)


def audit_searches(spec: RunSpec, options: AuditOptions) -> bool:
    """Whether the audit's ladder has found players. A user's own rule may be weak, so it is never enough."""
    if options.against:
        return False
    return (
        options.deep
        or bool(options.search_effort or spec.origin)
        or "rule" not in spec.load_game().game.rules
    )


def require_sound_solver(spec: RunSpec, game_cache: GameCache) -> None:
    """Refuse a user's game whose solver loses to chance. A pass is kept in the `game_cache`."""
    if spec.origin and not game_cache.recall(spec, "solver is sound", bool):
        require_solver_beats_chance(spec.load_game())
        game_cache.remember(spec, "solver is sound", True)


def build_audit(runner: Runner, spec: RunSpec, options: AuditOptions) -> AuditExperiment:
    """A new audit of the player of `spec`. The `runner` supplies the store, and what is known of the game."""
    audit, specs = plan_ladder(runner, spec, options)
    if options.against:
        return AuditExperiment(audit, specs)
    configured = spec.load_game()
    for name, control in configured.conditions.audit.controls.items():
        if (varied := _under(spec, control)) != spec:
            audit.controls[name], specs[name] = control, varied
    if not options.deep:
        return AuditExperiment(audit, specs)
    rule = next(name for name in (audit.baseline, *specs) if name.startswith("rule"))
    audit.deep = DeepRecord(rule, droppable(configured))
    return DeepAudit(audit, specs)


def plan_ladder(runner: Runner, spec: RunSpec, options: AuditOptions) -> tuple[Audit, dict[str, RunSpec]]:
    """The record of an audit of the player of `spec`, and its rungs by name, without any controls."""
    earlier = runner.store.find_one_player(options.against) if options.against else None
    if earlier:
        spec = on_the_same_episodes(spec, earlier, bool(options.levels))
    if options.deep and (why_not := why_not_deep(spec)):
        raise BadInput(why_not)
    configured = spec.load_game()
    audit = Audit(
        player="",
        baseline="",
        margin=usual_margin(spec.scores) if options.margin is None else options.margin,
        most_rounds=options.episodes or ceil(configured.conditions.audit.episodes / len(spec.levels)),
        fixed=not spec.scores,
        missing=missing_parts(spec, configured),
    )
    if options.margin is None and spec.origin:  # a user's range may be far wider than the scores
        audit.margin, audit.margin_from_scores = 0.0, True

    rungs = _code_rungs(spec, configured)
    if earlier:
        baseline = plan_baseline(runner.store, audit, spec, earlier, options.episodes)
    elif "text" in spec.demands:
        _pick_writers(audit, spec, configured)
    else:
        _pick_baselines(
            audit, spec, configured, None if options.dry_run else runner.game_cache, options.workers
        )
        rungs += audit.fixed_choices
    specs = {name: played_by(name, spec, configured) for name in rungs}
    audit.player = add_rung(specs, spec)
    if earlier:
        audit.baseline = earlier.name if earlier.name and earlier.name not in specs else earlier.ref
        specs[audit.baseline] = baseline
    return audit, specs


def add_rung(specs: dict[str, RunSpec], spec: RunSpec) -> str:
    """Add a player's `spec` to the rungs, and give its name. It shares a rung that plays just as it does."""
    name = spec.player.name
    if specs.get(name, spec) != spec:
        name += AUDITED
    specs[name] = spec
    return name


def stored_audit(runner: Runner, run: Run) -> AuditExperiment:
    """The audit whose player's run is `run`, to be resumed."""
    store = runner.store
    audit, runs = audit_of(run), rungs_of(store, run)
    specs = {name: rung.spec for name, rung in runs.items()}
    if audit.against and not audit.baseline_afresh:
        audit.baseline_plays_on = can_play_on(store, runs[audit.baseline])
    if not audit.deep:
        return AuditExperiment(audit, specs, runs)
    return DeepAudit(audit, specs, runs | {name: store.find(ref) for name, ref in audit.deep.arms.items()})


def _code_rungs(spec: RunSpec, configured: ConfiguredGame) -> list[str]:
    names = [*by_chance(spec), *_rules(configured), *configured.conditions.audit.learners]
    if configured.game.solver:
        names.append("perfect")
    if configured.game.tree_search and configured.game.tree_search.is_quick:
        names.append(MCTS)
    return [*names, *like_the_player(spec)]


def like_the_player(spec: RunSpec) -> list[str]:
    """The code that does what the player does, with no model: word matching for the phrase matcher."""
    return ["overlap"] if spec.player.config and spec.player.config.protocol == "embedding" else []


def by_chance(spec: RunSpec) -> list[str]:
    """The rungs that know nothing. A loop that reads text or probabilities may have a fallback of its own."""
    if spec.program:
        return ["random", NO_MODEL, BLANK]
    if "text" not in spec.demands:
        return ["random", BLANK] if "probabilities" in spec.demands else ["random"]
    return [] if "usable text" in spec.demands and not spec.scores else [BLANK]


def _pick_writers(audit: Audit, spec: RunSpec, configured: ConfiguredGame) -> None:
    """Set the rungs that the verdict is against, in a game that asks for free text."""
    if not (simple := [*_rules(configured), *by_chance(spec)]):
        raise BadInput(
            f"no simple player can play {spec.game}, which asks for free text and fails on an empty one: "
            "give it a `rule` or `scores`, or use `playproof run`"
        )
    audit.baseline, *audit.simple = simple


def _rules(configured: ConfiguredGame) -> list[str]:
    game = configured.game
    return [*game.baselines, *(name for name in (AUTO, FITTED) if name in game.rules)]


def _pick_baselines(
    audit: Audit, spec: RunSpec, configured: ConfiguredGame, game_cache: GameCache | None, workers: int | None
) -> None:
    """Set the rungs that the verdict is against. With no `game_cache`, as in a dry run, none is tried out."""
    simple = [*_rules(configured), *by_chance(spec)]
    picks = Picks(simple[0], [])
    if game_cache:
        plain = replace(
            played_by("random", spec, configured), prompt_file=None, cache="safe", on_invalid=None
        )
        what = ("tryout", plain, audit.most_rounds)
        picks = game_cache.recall(spec, what, Picks) or game_cache.remember(
            spec,
            what,
            Tryout(spec, configured, audit.most_rounds, workers).picks(_rules(configured) or simple),
        )
    audit.baseline = picks.best_rule
    audit.fixed_choices = [name for name in picks.fixed_choices if name not in simple]
    if spec.opponent and spec.opponent.config:  # each rung costs calls, which a dry run has to know of
        audit.fixed_choices = audit.fixed_choices[:1] if game_cache else ["option:first"]
    audit.only_for_better = like_the_player(spec)
    audit.simple = [name for name in (*simple, *audit.fixed_choices) if name != audit.baseline]


def played_by(name: str, spec: RunSpec, configured: ConfiguredGame) -> RunSpec:
    """`spec` with the code player `name` in the player's place. Code has no use for a model's advice."""
    roles = configured.game.roles
    advisers = {role: PlayerSpec(roles[role].default or "") for role in spec.others if roles[role].advises}
    others = {} if name == NO_MODEL else spec.others | advisers
    return replace(spec, player=PlayerSpec(name), gate=None, fallback=None, sample=False, others=others)


def _under(spec: RunSpec, control: Control) -> RunSpec:
    others = spec.others | {role: PlayerSpec(name) for role, name in control.roles.items()}
    return replace(spec, settings=spec.settings | control.settings, others=others)
