"""Stored results compared or ranked, with what a reader must know beside the verdict."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from playproof.analysis.compare import Comparison, Side, compare_runs, critical_z, fallback_share
from playproof.analysis.compare_several import RankedComparison, rank
from playproof.analysis.ranking import Kind, Placing
from playproof.analysis.run_result import run_result
from playproof.analysis.scores import Scores, stored_scores
from playproof.analysis.sentence import listed, percent
from playproof.analysis.stats import intervals
from playproof.analysis.stats.intervals import Estimate, Table
from playproof.analysis.stats.scale import joint, usual_margin
from playproof.analysis.stats.verdicts import shared_by
from playproof.core.errors import BadInput
from playproof.core.text import counted
from playproof.experiments.audit.record import audit_of
from playproof.experiments.audit.result import audit_result
from playproof.experiments.stored import headline_of
from playproof.players.code import reads_state
from playproof.spec.versions import are_versions_of_one_game, described, differences_in_task
from playproof.storage.store import Store


def compare_stored(
    store: Store, sides: Sequence[Side], margin: float | None
) -> Comparison | RankedComparison:
    """The first stored result minus the second, or the ranking of more. Gaps within `margin` are the same."""
    first, *others = sides
    for side in sides:
        side.run.spec.require_sound()
    for other in others:
        if not are_versions_of_one_game(first.run.spec, other.run.spec):
            played = f"{_played(first, other)}, and {_played(other, first)}"
            raise BadInput(f"{first.label} and {other.label} cannot be compared: {played}")
    read = [stored_scores(store, side.run) for side in sides]
    ranked = _ranked(store, sides, read, margin)
    unfinished = [said for side in sides for said in _unfinished(store, side)]
    if len(sides) > 2:
        notes = [*ranked.notes, *unfinished, *_unlike(store, sides, read, ranked)]
        return replace(ranked, so_far=bool(unfinished), notes=notes)
    a, b = sides
    found = compare_runs(store, a, b, margin, read=read)
    caveats = [*unfinished, *_audits_verdict(store, a, b, found), *_audits_verdict(store, b, a, found)]
    if unlike := differences_in_task(a.run.spec, b.run.spec):
        caveats.append(f"They are not like with like, so a gap may be owed to {listed(unlike)}.")
    return replace(found, so_far=bool(unfinished), caveats=caveats, ranking=ranked.ranking)


def _ranked(
    store: Store, sides: Sequence[Side], read: Sequence[Scores], margin: float | None
) -> RankedComparison:
    """The ranking on the seeds and levels that all the runs have finished."""
    seeds = range(max(own.seeds.start for own in read), min(own.seeds.stop for own in read))
    levels = [level for level in read[0].levels if all(level in own.levels for own in read)]
    if not seeds or not levels:
        raise BadInput(
            f"{listed([side.label for side in sides])} share no finished round: "
            f"play {'both' if len(sides) == 2 else 'all'} on the same levels and seeds"
        )
    parts, scale = len({own.values.shape[2] for own in read}) == 1, joint(own.scale for own in read)
    tables = {name: own.table(seeds, levels, parts) for name, own in zip(_names(sides), read, strict=True)}
    z = max(critical_z(store, side.run, len(seeds)) for side in sides)
    if margin is None:
        seen = list(tables.values()) if sides[0].run.spec.origin else []  # our own games fill their range
        margin = usual_margin((scale.low, scale.high) if scale.stated else None, seen)
    has_player = any(_kind(side) == "player" for side in sides)
    placings = []
    for side, (name, table) in zip(sides, tables.items(), strict=True):
        paid = run_result(store, side.run) if side.run.spec.models() else None
        placings.append(
            Placing(
                player=name,
                score=intervals.score(table, z, scale),
                episodes=len(seeds) * len(levels),
                cost_per_episode_usd=paid.cost_per_episode_usd if paid else 0.0,
                latency_ms=paid.latency_ms.median if paid and paid.latency_ms else None,
                kind=_kind(side) if has_player else "player",
                run=side.run.ref,
            )
        )

    def lead(a: str, b: str, family: int) -> Estimate | None:
        found = intervals.difference(tables[a], tables[b], shared_by(family, z), scale)
        return found.difference if found else None

    def by_level(a: str, b: str) -> tuple[Sequence[str], Table, None]:
        return levels, (tables[a] - tables[b]).mean(axis=0), None

    return rank(placings, lead, by_level, margin, scale, scale.paired)


def _kind(side: Side) -> Kind:
    """Neither chance nor a player that reads the game's state can be the pick."""
    name = side.run.spec.player.name
    return "chance" if name == "random" else "reference" if reads_state(name) else "player"


def _names(sides: Sequence[Side]) -> list[str]:
    """What the ranking calls each run: its name, or else its player's. Equal ones get their place added."""
    names = [
        side.run.spec.player.name if side.label.rstrip(")").endswith(side.run.ref) else side.label
        for side in sides
    ]
    refs = [side.run.ref for side in sides]
    marks = refs if len(set(refs)) == len(refs) else range(1, len(refs) + 1)
    return [
        name if names.count(name) == 1 else f"{name} ({mark})"
        for name, mark in zip(names, marks, strict=True)
    ]


def _unlike(
    store: Store, sides: Sequence[Side], read: Sequence[Scores], ranked: RankedComparison
) -> Iterator[str]:
    """What else than the players may be behind the ranking."""
    if (most := max(len(own.seeds) * len(own.levels) for own in read)) > ranked.episodes:
        yield f"Only the episodes that all have finished are compared, though one run has {most:,}."
    opponents = dict.fromkeys(side.run.spec.opponent.name for side in sides if side.run.spec.opponent)
    if len(opponents) > 1:
        yield f"The opponents differ ({listed(list(opponents))}), which may explain any gap."
    for side in sides:
        if unlike := differences_in_task(side.run.spec, sides[0].run.spec):
            yield f"{side.label} is not like {sides[0].label}, so a gap may be owed to {listed(unlike)}."
        if share := fallback_share(store, side.run):
            yield f"The fallback made {percent(share)} of the decisions of {side.label}."


def _played(side: Side, other: Side) -> str:
    spec = side.run.spec
    return f"{side.label} played {described(spec) if spec.game == other.run.spec.game else spec.game}"


def _unfinished(store: Store, side: Side) -> Iterator[str]:
    status = headline_of(store, store.parent(side.run) or side.run).status
    if status != "finished":
        state = "is still running" if status == "running" else "stopped early"
        yield f"{side.label} {state}, so the verdict may change."


def _audits_verdict(store: Store, side: Side, other: Side, found: Comparison) -> Iterator[str]:
    """Why the audit `side`, if it was made against `other`, has come to another verdict than `found`."""
    if not side.run.audit or audit_of(side.run).against != other.run.ref:
        return
    audit = audit_result(store, side.run)
    verdict = found.verdict
    if side.label != found.a:
        verdict = "worse" if verdict == "better" else "better" if verdict == "worse" else verdict
    if audit.verdict == verdict:
        return
    reasons = []
    if audit.episodes != found.episodes:
        reasons.append(
            f"it rests on {counted(audit.episodes, 'episode')} of each, "
            f"and only {found.episodes:,} of those are stored under both names"
        )
    if audit.margin != found.margin:
        reasons.append(f"its margin is {audit.margin:.3g}, where this one is {found.margin:.3g}")
    why = ", and ".join(reasons) or f"this comparison also allows for the way in which {other.label} ended"
    yield f'The audit {side.label} has the verdict "{audit.verdict}" against {other.label}, since {why}.'
