"""The further runs of a deep audit: each is the player or the rule, with one thing changed."""

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.scores import Scores, paired
from playproof.analysis.stats import verdicts
from playproof.analysis.stats.verdicts import Effect
from playproof.core.episode import ConfiguredGame
from playproof.core.game import Help
from playproof.experiments.deep.parts import DeepRecord
from playproof.spec.player import PlayerSpec
from playproof.spec.run import RunSpec

NO_FILTERS, SAMPLED, PROBES = "random, no filters", "sampled", "asked again"
MOST_GATES = 3


class Variant(Struct, frozen=True):
    """A run that differs from another in one thing."""

    spec: RunSpec
    reference: str  # the rung or arm that it is compared with
    family: int = 1  # how many comparisons of its kind there are


def droppable(configured: ConfiguredGame) -> dict[str, tuple[Help, bool]]:
    """The groups that can be dropped: how much each gives away, and whether it is a filter."""
    dropped = configured.setup("", 0).dropped
    groups = ((name, group) for name, group in configured.game.groups.items() if name not in dropped)
    return {
        name: (configured.conditions.help.gives.get(name, group.gives), not group.keys)
        for name, group in groups
    }


def without(group: str, player: str) -> str:
    return f"{player} without {group}"


def gated(gate: float) -> str:
    return f"gate {gate:g}"


def at_random(gate: float) -> str:
    return f"as much as gate {gate:g}, at random"


def variants(deep: DeepRecord, player: str, specs: dict[str, RunSpec]) -> dict[str, Variant]:
    """The variants of the rungs in `specs`, but for the gates' controls, which depend on the gates' play."""
    own, arms = specs[player], {}
    if filters := [name for name, (_, is_filter) in deep.groups.items() if is_filter]:
        arms[NO_FILTERS] = Variant(_dropping(specs["random"], *filters), "random")
    for group in deep.groups:
        for rung in dict.fromkeys((player, deep.rule)):
            arms[without(group, rung)] = Variant(_dropping(specs[rung], group), rung, 2 * len(deep.groups))
    if deep.probed.gives_probabilities and not own.sample:
        arms[SAMPLED] = Variant(replace(own, sample=True), player)
    for gate in deep.probed.gates:
        arms[gated(gate)] = Variant(
            replace(own, gate=gate, fallback=PlayerSpec(deep.rule)), player, len(deep.probed.gates)
        )
    return arms


def _dropping(spec: RunSpec, *groups: str) -> RunSpec:
    return forgiving(replace(spec, drop=sorted({*spec.drop, *groups})))


def forgiving(spec: RunSpec, always: bool = False) -> RunSpec:
    """`spec`, but a user's code that fails without a fact loses. With `always`, so does an unusable reply."""
    config = spec.player.config
    if config and (always or not config.cacheable):
        on_invalid = spec.on_invalid or ("lose" if spec.scores else "random")
        return replace(spec, errors_lose=not config.cacheable, on_invalid=on_invalid)
    return spec


def effect(
    a: Scores, b: Scores, margin: float, most_rounds: int, family: int, level: str | None = None
) -> Effect:
    """a minus b, on all their levels or on one."""
    both = paired(a, b)
    columns = [both.levels.index(level)] if level and both.rounds else slice(None)
    ours, theirs = both.ours[:, columns], both.theirs[:, columns]
    z = verdicts.critical_z(both.rounds, most_rounds)
    return verdicts.effect(ours, theirs, both.scale, both.rounds, z, margin, most_rounds, family)
