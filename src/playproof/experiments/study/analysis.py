"""A study's result, worked out from its arms' stored episodes."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from playproof.analysis.compare import Comparison, Side, compare_runs
from playproof.analysis.run_result import RunResult, overall_status, run_result
from playproof.experiments.study.design import design_of
from playproof.experiments.study.file import Pair
from playproof.experiments.study.result import ArmResult, Contrast, StudyResult
from playproof.models.prices import total_cost
from playproof.storage.records import Run, Study
from playproof.storage.store import Store


def study_result(store: Store, study: Study, in_hand: Iterable[Run] = ()) -> StudyResult:
    """The result of a `study`. Runs that are `in_hand` are newer than those in the `store`."""
    design, newer = design_of(study), {run.ref: run for run in in_hand}
    runs = {arm: newer.get(ref) or store.find(ref) for arm, ref in study.arms.items()}
    results = {run.ref: run_result(store, run) for run in runs.values()}
    stopped = [result.stopped for result in results.values() if result.stopped]
    status = overall_status([result.status for result in results.values()])
    arms = {
        name: ArmResult(
            about=arm.about,
            group=arm.group,
            reused=arm.reused,
            result=results[runs[name].ref],
            confidence=_confidence(store, runs[name]),
            measures=arm.measures,
            published=arm.published,
        )
        for name, arm in design.arms.items()
    }
    return StudyResult(
        run=study.ref,
        name=study.name,
        study=design.study,
        title=design.title,
        about=design.about,
        source=design.source,
        command=design.command,
        status=status,
        stopped=stopped[-1] if status == "stopped" else None,
        margin=design.margin,
        arms=arms,
        comparisons=[
            Contrast(
                about=pair.about,
                measure=pair.measure,
                comparison=replace(
                    _compared(store, runs, pair, design.margin, len(design.comparisons)),
                    so_far=any(arms[arm].result.status != "finished" for arm in (pair.a, pair.b)),
                ),
            )
            for pair in design.comparisons
        ],
        left_out=design.left_out,
        notes=design.notes + _mixed_versions(results),
        calls=sum(result.all_calls for result in results.values()),
        cost_usd=total_cost(result.all_cost_usd for result in results.values()),
    )


def _confidence(store: Store, run: Run) -> float | None:
    rows = store.episodes(run, decisions=False) if run.spec.models() else ()
    sums = [each for row in rows for each in row.tally.confidence.values()]
    return sum(total for total, _ in sums) / sum(count for _, count in sums) if sums else None


def _compared(
    store: Store, runs: Mapping[str, Run], pair: Pair, margin: float | None, family: int
) -> Comparison:
    a, b = (Side(runs[arm], arm) for arm in (pair.a, pair.b))
    return compare_runs(store, a, b, margin, family=family, measure=pair.measure or "")


def _mixed_versions(results: Mapping[str, RunResult]) -> list[str]:
    versions: dict[str, set[str]] = {}
    for source in (source for result in results.values() for source in result.provenance):
        versions.setdefault(source.player, set()).update(filter(None, [source.version]))
    return [
        f"Different versions of {player} answered in different arms ({', '.join(sorted(seen))}). "
        "With --cache off, its arms are played afresh."
        for player, seen in versions.items()
        if len(seen) > 1
    ]
