"""Planning an audit: its rungs, the baseline to beat, and how far it may go."""

import logging
from math import ceil
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.scores import stored_scores
from playproof.analysis.stats.scale import usual_margin
from playproof.analysis.stats.verdicts import looks
from playproof.core import settings
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput, require_known
from playproof.core.game import Control, Game
from playproof.experiments.audit.missing import missing_parts
from playproof.experiments.audit.tryouts import Tryout
from playproof.experiments.conformance.direction import require_solver_beats_chance
from playproof.experiments.deep.arms import droppable
from playproof.experiments.deep.parts import DeepRecord
from playproof.players.decision_list import AUTO
from playproof.spec.options import AuditOptions
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec
from playproof.storage.records import Run
from playproof.storage.store import Store

log = logging.getLogger(__name__)


class Audit(Struct, kw_only=True):
    """Stored with the audited player's run."""

    player: str  # the rung's name
    baseline: str  # the rival that was picked before any episode was played
    margin: float
    most_rounds: int
    against: str | None = None  # the stored run that the baseline's episodes come from
    rungs: dict[str, str] = {}  # each rung's run
    controls: dict[str, Control] = {}  # by rung
    deep: DeepRecord | None = None
    fixed: bool = False  # it plays all its rounds: a few scores say little of a range that is not known
    missing: list[str] = []  # what the game does not bring, and what that would add
    simple: list[str] = []  # the other rungs that `better` must hold against
    fixed_choices: list[str] = []  # those of them that share one row of the ladder
    margin_from_scores: bool = False  # `margin` is the default, which follows the scores so far

    @property
    def looks(self) -> list[int]:
        return [self.most_rounds] if self.fixed else looks(self.most_rounds)

    @property
    def baselines(self) -> list[str]:
        """The rungs that the verdict is against."""
        return [self.baseline, *self.simple]


class Ladder(Struct):
    audit: Audit
    specs: dict[str, RunSpec]  # by rung
    stored_rounds: int = 0  # that the baseline has played already


def audit_of(run: Run) -> Audit:
    assert run.audit
    return msgspec.json.decode(run.audit, type=Audit)


def with_audit_settings(game: Game[Any], options: AuditOptions) -> AuditOptions:
    extra = game.conditions(settings.parse(game.settings, options.set, "setting")).audit.settings
    if options.against:  # so that they do not show as a change
        with Store() as store:
            stored = store.find(options.against).spec.settings
        extra = {name: stored[name] for name in extra if name in stored}
    return replace(options, set=extra | options.set)


def plan_ladder(store: Store, spec: RunSpec, options: AuditOptions) -> Ladder:
    configured = spec.load_game()
    if spec.origin and not options.dry_run:
        require_solver_beats_chance(configured)
    earlier = store.find(options.against) if options.against else None
    if earlier:
        spec = _on_the_same_episodes(spec, earlier, options)
    most_rounds = options.episodes or ceil(configured.conditions.audit.episodes / len(spec.levels))

    names = [
        "random",
        *_simple(configured),
        *configured.conditions.audit.learners,
        *["perfect"] * bool(configured.game.solver),
    ]
    if spec.player.config and spec.player.config.protocol == "embedding":
        names.append("overlap")
    roles = configured.game.roles
    advisers = {name: PlayerSpec(roles[name].default or "") for name in spec.others if roles[name].advises}
    bare = replace(spec, gate=None, fallback=None, sample=False, others=spec.others | advisers)
    specs = {name: replace(bare, player=PlayerSpec(name)) for name in names}

    margin = usual_margin(spec.scores) if options.margin is None else options.margin
    audit = Audit(player="", baseline="", margin=margin, most_rounds=most_rounds, fixed=not spec.scores)
    audit.missing = missing_parts(spec)
    if options.margin is None and spec.origin:  # a user's range may be far wider than the scores
        audit.margin, audit.margin_from_scores = 0.0, True

    if earlier is None:
        varied = {
            name: _under(spec, control) for name, control in configured.conditions.audit.controls.items()
        }
        varied = {name: other for name, other in varied.items() if other != spec}
        tryout, simple = Tryout(spec, most_rounds), [*_simple(configured), "random"]
        audit.baseline = tryout.best_rule(_simple(configured) or simple)
        if spec.origin and not options.dry_run:
            audit.fixed_choices = [name for name in tryout.fixed_choices() if name not in simple]
        audit.simple = [name for name in (*simple, *audit.fixed_choices) if name != audit.baseline]
        specs |= {name: replace(bare, player=PlayerSpec(name)) for name in audit.fixed_choices}
        _add_player(audit, specs, spec)
        audit.controls = {name: configured.conditions.audit.controls[name] for name in varied}
        if options.deep:
            rule = next(name for name in (audit.baseline, *names) if name.startswith("rule"))
            audit.deep = DeepRecord(rule, droppable(configured))
        return Ladder(audit, specs | varied)

    _add_player(audit, specs, spec)
    baseline = earlier.name if earlier.name and earlier.name not in specs else earlier.ref
    specs[baseline] = replace(earlier.spec, levels=spec.levels, seed=spec.seed)
    stored = max(0, stored_scores(store, earlier).seeds.stop - spec.seed)
    audit.most_rounds = _rounds_against(earlier, stored, options.episodes, most_rounds)
    audit.baseline, audit.against = baseline, earlier.ref
    return Ladder(audit, specs, stored)


def _add_player(audit: Audit, specs: dict[str, RunSpec], spec: RunSpec) -> None:
    """The player shares the rung of its name, if that plays just as it does."""
    name = spec.player.name
    audit.player = name if specs.get(name, spec) == spec else f"{name} (audited)"
    specs[audit.player] = spec


def _simple(configured: ConfiguredGame) -> list[str]:
    return (
        [*configured.game.baselines, AUTO]
        if AUTO in configured.game.rules
        else list(configured.game.baselines)
    )


def _under(spec: RunSpec, control: Control) -> RunSpec:
    others = spec.others | {role: PlayerSpec(name) for role, name in control.roles.items()}
    return replace(spec, settings=spec.settings | control.settings, others=others)


def _on_the_same_episodes(spec: RunSpec, earlier: Run, options: AuditOptions) -> RunSpec:
    if (earlier.spec.game, earlier.spec.game_version) != (spec.game, spec.game_version):
        raise BadInput(f"{options.against} played version {earlier.spec.game_version} of {earlier.spec.game}")
    levels = (
        spec.levels if options.levels else [level for level in spec.levels if level in earlier.spec.levels]
    )
    require_known(f"level of {options.against}", levels or spec.levels, earlier.spec.levels)
    return replace(spec, levels=levels, seed=max(spec.seed, earlier.spec.seed))


def can_play_on(spec: RunSpec) -> bool:
    """Whether more episodes would be of the same game, by the same players."""
    try:
        spec.load_game()
    except BadInput:
        return False
    return spec.repeatable


def _rounds_against(earlier: Run, stored: int, asked: int | None, usual: int) -> int:
    """An audit that stopped early may not hold enough episodes, so its player plays on when it can."""
    if not can_play_on(earlier.spec):
        if not stored:
            raise BadInput(f"{earlier.ref} has no finished round on these seeds")
        if (asked or usual) > stored:
            log.warning(
                "%s holds %d episodes a level, and its code may have changed since, so the audit ends there. "
                "For a longer one, store the baseline with `run --episodes`.",
                earlier.name or earlier.ref,
                stored,
            )
        return min(asked or usual, stored)
    if asked or not earlier.spec.models():
        return asked or usual
    return audit_of(earlier).most_rounds if earlier.audit else stored or earlier.progress.rounds
