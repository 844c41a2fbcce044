"""Playing a study: each arm is a plain run, and what is stored already is not played again."""

from collections.abc import Mapping, Sequence
from functools import partial

import msgspec
from msgspec.structs import replace

from playproof.analysis.run_result import run_result
from playproof.execution.run_executor import RunExecutor
from playproof.execution.runner import Interrupted, attempt, conclude, refresh, take_up
from playproof.execution.scheduler import play
from playproof.execution.session import Interrupt, Session
from playproof.experiments.auto_rule import with_found_rule
from playproof.experiments.conformance import checked
from playproof.experiments.study.analysis import study_result
from playproof.experiments.study.design import Design, Planned
from playproof.experiments.study.file import within
from playproof.experiments.study.result import StudyResult
from playproof.models.client.forecast import Forecast, added
from playproof.models.versions import identifies
from playproof.spec.options import OnInvalid, Options
from playproof.spec.run import RunSpec
from playproof.storage.records import Run, RunProgress, Study
from playproof.storage.store import Store


def start_study(
    session: Session, design: Design, planned: Mapping[str, Planned], options: Options
) -> StudyResult | Forecast:
    search = not options.dry_run
    planned = {
        arm: replace(p, spec=with_found_rule(checked(p.spec), search=search)) for arm, p in planned.items()
    }
    # Arms can turn out alike, as they do with --player rule. The first of them stands for the rest.
    first = {
        arm: next(other for other in planned if other == arm or (planned[other] == p and p.reusable))
        for arm, p in planned.items()
    }
    planned = {arm: each for arm, each in planned.items() if first[arm] == arm}
    with Store() as store:
        stored = store.runs()
        earlier = {arm: _best_start(store, stored, each) for arm, each in planned.items()}
        to_play = {
            arm: (p.spec, store.unfinished(run, p.rounds) if run else p.rounds * len(p.spec.levels))
            for arm, p in planned.items()
            for run in [earlier[arm]]
        }
    forecast = _get_ready(session, to_play, options.dry_run)
    if options.dry_run:
        return forecast

    with Store(create=True) as store:
        with store.db.transaction():
            runs = {arm: _run_for(store, each, earlier[arm]) for arm, each in planned.items()}
            for arm, each in design.arms.items():
                design.arms[arm] = replace(each, reused=not to_play[first[arm]][1])
            design.made = [run.ref for arm, run in runs.items() if run is not earlier[arm]]
            refs = {arm: runs[first[arm]].ref for arm in design.arms}
            study = store.create_study(refs, msgspec.json.encode(design), options.name)
            unplayed = _claimed(store, study)
        for arm, run in runs.items():
            if (other := earlier[arm]) and other is not run:
                rows = [row for row in store.episodes(other) if row.number < run.episodes]
                store.add_episodes(run, [row for row in rows if row.score is not None])
        return _play(session, store, study, unplayed, None)


def resume_study(session: Session, store: Store, study: Study, on_invalid: OnInvalid | None) -> StudyResult:
    runs = _claimed(store, study)
    for arm, run in runs.items():
        with within(f"arm {arm!r}"):
            refresh(run, _for(run, on_invalid))
    _get_ready(session, {arm: (r.spec, store.unfinished(r, r.progress.rounds)) for arm, r in runs.items()})
    return _play(session, store, study, runs, on_invalid)


def _for(run: Run, on_invalid: OnInvalid | None) -> OnInvalid | None:
    return None if on_invalid == "rule" and not run.spec.load_game().allows_fallback else on_invalid


def _best_start(store: Store, stored: Sequence[Run], wanted: Planned) -> Run | None:
    """The plain run of the same plan that leaves least to play."""
    if not wanted.reusable:
        return None
    spec = msgspec.json.decode(msgspec.json.encode(wanted.spec), type=RunSpec)  # as it would be stored
    alike = [
        run for run in stored if not run.audit and replace(run.spec, prompt_file=spec.prompt_file) == spec
    ]
    return min(
        filter(_played_by_todays_models, alike),
        key=lambda run: (store.unfinished(run, wanted.rounds), run.progress.rounds != wanted.rounds),
        default=None,
    )


def _played_by_todays_models(run: Run) -> bool:
    """Only a name that is its own version is sure to mean the same model, with no call to ask."""
    versions = run.progress.versions
    return run.spec.cache == "shared" or all(
        versions[player.name] == player.config.model and identifies(player.config, player.config.model)
        for player in run.spec.models()
        if player.config and player.config.url and player.name in versions
    )


def _run_for(store: Store, wanted: Planned, earlier: Run | None) -> Run:
    """A run of another length stays as it is, and lends its episodes to a new one."""
    if earlier and earlier.progress.rounds == wanted.rounds:
        return earlier
    return store.create(
        wanted.spec, RunProgress(wanted.rounds, dict(earlier.progress.versions) if earlier else {})
    )


def _claimed(store: Store, study: Study) -> dict[str, Run]:
    """The runs that are not finished, each under the first of its arms."""
    runs = {}
    for ref in dict.fromkeys(study.arms.values()):
        if (run := store.find(ref)).progress.headline.status != "finished":
            store.claim(run)
            arm = next(arm for arm, its in study.arms.items() if its == ref)
            runs[arm] = store.find(ref)  # as the command that held it left it
    return runs


def _get_ready(
    session: Session, to_play: Mapping[str, tuple[RunSpec, int]], dry_run: bool = False
) -> Forecast:
    forecasts = []
    for arm, (spec, episodes) in to_play.items():
        if episodes:
            with within(f"arm {arm!r}"):
                forecasts.append(session.forecast(spec).times(episodes))
                for player in () if dry_run else spec.models():  # here a missing key is laid to its arm
                    session.prepare(player)
    forecast = added(forecasts, sum(each.episodes for each in forecasts))
    if not dry_run:
        session.get_ready([spec for spec, episodes in to_play.values() if episodes], forecast)
    return forecast


def _play(
    session: Session, store: Store, study: Study, runs: Mapping[str, Run], on_invalid: OnInvalid | None
) -> StudyResult:
    """One arm at a time, so that each can use the answers of those before. Plain code is free, and first."""
    waiting = dict(sorted(runs.items(), key=lambda item: bool(item[1].spec.models())))
    for run in waiting.values():
        take_up(store, [run], _for(run, on_invalid))
    report = session.progress

    async def work() -> None:
        for arm, run in list(waiting.items()):
            session.progress = lambda _, *counts, arm=arm: report(arm, *counts)
            await play([RunExecutor(session, store, run)])
            conclude(session, store, run, None, partial(run_result, store, run))
            del waiting[arm]

    stop = attempt(session, store, waiting.values(), work)
    for run in waiting.values():
        conclude(session, store, run, stop, partial(run_result, store, run))
    result = study_result(store, study)
    if isinstance(stop, Interrupt):
        raise Interrupted(result)
    return result
