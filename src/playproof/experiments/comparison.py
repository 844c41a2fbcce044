"""Two stored results compared, with what a reader must know beside the verdict."""

from collections.abc import Iterator

from msgspec.structs import replace

from playproof.analysis.compare import Comparison, Side, compare_runs
from playproof.analysis.sentence import listed
from playproof.core.errors import BadInput
from playproof.core.text import counted
from playproof.experiments.audit.record import audit_of
from playproof.experiments.audit.result import audit_result
from playproof.experiments.stored import headline_of
from playproof.spec.versions import are_versions_of_one_game, described, differences_in_task
from playproof.storage.store import Store


def compare_stored(store: Store, a: Side, b: Side, margin: float | None) -> Comparison:
    """The stored result `a` minus `b`. Differences within `margin` count as the same."""
    for side in (a, b):
        side.run.spec.require_sound()
    if not are_versions_of_one_game(a.run.spec, b.run.spec):
        raise BadInput(f"{a.label} and {b.label} cannot be compared: {_played(a, b)}, and {_played(b, a)}")
    found = compare_runs(store, a, b, margin)
    if not found.episodes:
        raise BadInput(
            f"{a.label} and {b.label} share no finished round: play both on the same levels and seeds"
        )
    unfinished = [*_unfinished(store, a), *_unfinished(store, b)]
    caveats = [*unfinished, *_audits_verdict(store, a, b, found), *_audits_verdict(store, b, a, found)]
    if unlike := differences_in_task(a.run.spec, b.run.spec):
        caveats.append(f"They are not like with like, so a gap may be owed to {listed(unlike)}.")
    return replace(found, so_far=bool(unfinished), caveats=caveats)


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
