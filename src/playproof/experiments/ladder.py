"""Planning an audit: its rungs, the baseline to beat, and how far it may go."""

import logging
from math import ceil
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from playproof.core import settings
from playproof.core.episode import Match
from playproof.core.errors import BadInput, require_known
from playproof.core.game import Control, Game
from playproof.experiments.conformance.direction import require_solver_beats_chance
from playproof.experiments.deep.arms import droppable
from playproof.experiments.deep.parts import DeepRecord
from playproof.experiments.missing import missing_parts
from playproof.experiments.tryouts import Tryout
from playproof.players.decision_list import AUTO
from playproof.players.names import Who
from playproof.runs.options import AuditOptions
from playproof.runs.plan import Plan
from playproof.runs.records import Run
from playproof.runs.scores import stored_scores
from playproof.runs.store import Store
from playproof.stats.scale import usual_margin
from playproof.stats.verdicts import looks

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
    plans: dict[str, Plan]  # by rung
    stored_rounds: int = 0  # that the baseline has played already


def audit_of(run: Run) -> Audit:
    assert run.audit
    return msgspec.json.decode(run.audit, type=Audit)


def with_audit_settings(game: Game[Any], options: AuditOptions) -> AuditOptions:
    extra = game.conditions(settings.parse(game.settings, options.set, "setting")).audit_settings
    if options.against:  # so that they do not show as a change
        with Store() as store:
            stored = store.find(options.against).plan.settings
        extra = {name: stored[name] for name in extra if name in stored}
    return replace(options, set=extra | options.set)


def plan_ladder(store: Store, plan: Plan, options: AuditOptions) -> Ladder:
    match = plan.match()
    if plan.origin and not options.dry_run:
        require_solver_beats_chance(match)
    earlier = store.find(options.against) if options.against else None
    if earlier:
        plan = _on_the_same_episodes(plan, earlier, options)
    most_rounds = options.episodes or ceil(match.conditions.audit_episodes / len(plan.levels))

    names = [
        "random",
        *_simple(match),
        *match.conditions.learners,
        *["perfect"] * bool(match.game.solver),
    ]
    if plan.player.route and plan.player.route.protocol == "embedding":
        names.append("overlap")
    roles = match.game.roles
    advisers = {name: Who(roles[name].default or "") for name in plan.others if roles[name].advises}
    bare = replace(plan, gate=None, fallback=None, sample=False, others=plan.others | advisers)
    plans = {name: replace(bare, player=Who(name)) for name in names}

    margin = usual_margin(plan.scores) if options.margin is None else options.margin
    audit = Audit(player="", baseline="", margin=margin, most_rounds=most_rounds, fixed=not plan.scores)
    audit.missing = missing_parts(plan)
    if options.margin is None and plan.origin:  # a user's range may be far wider than the scores
        audit.margin, audit.margin_from_scores = 0.0, True

    if earlier is None:
        varied = {name: _under(plan, control) for name, control in match.conditions.controls.items()}
        varied = {name: other for name, other in varied.items() if other != plan}
        tryout, simple = Tryout(plan, most_rounds), [*_simple(match), "random"]
        audit.baseline = tryout.best_rule(_simple(match) or simple)
        if plan.origin and not options.dry_run:
            audit.fixed_choices = [name for name in tryout.fixed_choices() if name not in simple]
        audit.simple = [name for name in (*simple, *audit.fixed_choices) if name != audit.baseline]
        plans |= {name: replace(bare, player=Who(name)) for name in audit.fixed_choices}
        _add_player(audit, plans, plan)
        audit.controls = {name: match.conditions.controls[name] for name in varied}
        if options.deep:
            rule = next(name for name in (audit.baseline, *names) if name.startswith("rule"))
            audit.deep = DeepRecord(rule, droppable(match))
        return Ladder(audit, plans | varied)

    _add_player(audit, plans, plan)
    baseline = earlier.name if earlier.name and earlier.name not in plans else earlier.ref
    plans[baseline] = replace(earlier.plan, levels=plan.levels, seed=plan.seed)
    stored = max(0, stored_scores(store, earlier).seeds.stop - plan.seed)
    audit.most_rounds = _rounds_against(earlier, stored, options.episodes, most_rounds)
    audit.baseline, audit.against = baseline, earlier.ref
    return Ladder(audit, plans, stored)


def _add_player(audit: Audit, plans: dict[str, Plan], plan: Plan) -> None:
    """The player shares the rung of its name, if that plays just as it does."""
    name = plan.player.name
    audit.player = name if plans.get(name, plan) == plan else f"{name} (audited)"
    plans[audit.player] = plan


def _simple(match: Match) -> list[str]:
    return [*match.game.baselines, AUTO] if AUTO in match.game.rules else list(match.game.baselines)


def _under(plan: Plan, control: Control) -> Plan:
    others = plan.others | {role: Who(name) for role, name in control.roles.items()}
    return replace(plan, settings=plan.settings | control.settings, others=others)


def _on_the_same_episodes(plan: Plan, earlier: Run, options: AuditOptions) -> Plan:
    if (earlier.plan.game, earlier.plan.game_version) != (plan.game, plan.game_version):
        raise BadInput(f"{options.against} played version {earlier.plan.game_version} of {earlier.plan.game}")
    levels = (
        plan.levels if options.levels else [level for level in plan.levels if level in earlier.plan.levels]
    )
    require_known(f"level of {options.against}", levels or plan.levels, earlier.plan.levels)
    return replace(plan, levels=levels, seed=max(plan.seed, earlier.plan.seed))


def can_play_on(plan: Plan) -> bool:
    """Whether more episodes would be of the same game, by the same players."""
    try:
        plan.match()
    except BadInput:
        return False
    return plan.repeatable


def _rounds_against(earlier: Run, stored: int, asked: int | None, usual: int) -> int:
    """An audit that stopped early may not hold enough episodes, so its player plays on when it can."""
    if not can_play_on(earlier.plan):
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
    if asked or not earlier.plan.models():
        return asked or usual
    return audit_of(earlier).most_rounds if earlier.audit else stored or earlier.standing.rounds
