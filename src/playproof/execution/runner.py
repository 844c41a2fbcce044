"""Carrying an experiment out. Only this module knows reuse, rounds, budget, workers and resuming."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from math import ceil
from typing import Any, Self

from msgspec.structs import replace

from playproof.core.errors import BadInput, GameFault, Stop, within
from playproof.core.program import running_programs
from playproof.execution.event_loop import Interrupt, run_until_stopped
from playproof.execution.experiment import Ask, Experiment, Play, Result
from playproof.execution.forecast import Forecaster
from playproof.execution.game_cache import GameCache
from playproof.execution.game_copies import edited_data
from playproof.execution.model_pool import ModelPool
from playproof.execution.reuse import EpisodeReuse
from playproof.execution.run_executor import NothingUsable, RunExecutor
from playproof.execution.scheduler import ProgressCallback, Scheduler
from playproof.execution.spot_checks import SpotChecks
from playproof.execution.workers.pool import WorkerPool
from playproof.models.client.cache import needs_probabilities
from playproof.models.client.forecast import Forecast, added
from playproof.models.protocols.python import Function
from playproof.spec.options import Limits, OnInvalid
from playproof.spec.run import RunSpec, with_on_invalid
from playproof.storage.database import StoreFailure, StoreRefused
from playproof.storage.records import Run, RunProgress
from playproof.storage.store import Store

_BY_CHANCE = "That is for episodes as long as random play's: a player that lasts longer needs more."
_OWN_CALLS = (
    "Any calls to other providers are the program's own: they are made on every rung, and not counted."
)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the play. `result` is the result so far."""

    def __init__(self, result: object) -> None:
        super().__init__()
        self.result = result


def _naming(experiment: Experiment[Any], arm: str) -> AbstractContextManager[None]:
    """A context in which errors name the `arm`, where users know the arms by name."""
    return within(f"arm {arm!r}" if experiment.independent else None)


class Runner:
    """Runs one command's experiment. Use it in a `with` block, which holds the store open.

    Attributes:
        store: The store. It is made on disk only when an experiment starts.
        models: The command's models and budget.
        workers: The processes that play episodes of plain code.
        progress: What is told how far play has come, if anything.
        forecaster: What estimates an episode's calls.
        game_cache: What earlier commands worked out about a game, for whoever builds the experiment.
    """

    def __init__(
        self,
        limits: Limits,
        progress: ProgressCallback | None = None,
        functions: Mapping[str, Function] | None = None,
    ) -> None:
        """`progress` is told how far play has come. `functions` are players from Python, by name."""
        self.store, self.progress = Store(), progress
        self.models, self.workers = ModelPool(limits, functions), WorkerPool(limits)
        self.game_cache = GameCache(self.store)
        self._reuse = EpisodeReuse(self.store, self.game_cache, self.models)
        self.forecaster, self._checks = Forecaster(self.models), SpotChecks(self.store)
        self._scheduler = Scheduler(self.models, self.workers, progress)
        self._executors: dict[str, RunExecutor] = {}

    def __enter__(self) -> Self:
        self._contexts = ExitStack()
        self._contexts.enter_context(running_programs())
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._contexts.close()
        self.workers.close()
        self.store.__exit__(kind, error, traceback)

    def forecast(self, experiment: Experiment[Any]) -> Forecast:
        """The most that the `experiment` may use. Nothing is called, checked or stored."""
        return self._forecast(experiment, self._left_to_play(experiment, dry_run=True))

    def start(self, experiment: Experiment[Result], name: str | None = None) -> Result:
        """Store a new `experiment`, with its first run under `name`, and play it."""
        left = self._get_ready(experiment)
        experiment.reused = {arm for arm in left if not left[arm]}
        self.store.open_for_writing()
        with self.store.db.transaction():
            for arm in experiment.arms:
                self._store_arm(experiment, arm, experiment.stopping.looks[0], name)
                name = None
            experiment.save(self.store)
            self.game_cache.save()
        self._reopen(experiment, experiment.adopted - experiment.reused, None)
        return self._carry_out(experiment)

    def resume(self, experiment: Experiment[Result], on_invalid: OnInvalid | None) -> Result:
        """Go on with a stored `experiment`, whose runs this command has claimed.

        `on_invalid` settles the episodes that unusable replies left unfinished. Without it they are retried.
        """
        playable = [name for name, arm in experiment.arms.items() if arm.playable]
        for name in playable:
            run = experiment.runs[name]
            if edited := edited_data(run.spec):
                raise BadInput(
                    f"{edited[0].name} has changed since this was played, and old and new episodes are never "
                    "mixed: put it back, or play afresh, which reuses the paid answers to the same questions"
                )
            with _naming(experiment, name):
                run.spec = with_on_invalid(
                    run.spec.refreshed(), on_invalid, strict=not experiment.independent
                )
            experiment.arms[name] = replace(experiment.arms[name], spec=run.spec)
        self._get_ready(experiment)
        self._reopen(experiment, playable, on_invalid)
        return self._carry_out(experiment)

    def _left_to_play(self, experiment: Experiment[Any], dry_run: bool = False) -> dict[str, int]:
        """The most episodes that each arm may have to play."""
        return {
            name: self._reuse.left_to_play(arm, experiment.runs.get(name), experiment.reuses, dry_run)
            for name, arm in experiment.arms.items()
        }

    def _forecast(self, experiment: Experiment[Any], left: Mapping[str, int]) -> Forecast:
        parts = []
        for name in filter(left.get, left):
            with _naming(experiment, name):
                parts.append(self.forecaster.one_episode(experiment.arms[name].spec).times(left[name]))
        if later := experiment.unplanned():
            one = self.forecaster.one_episode(later.spec)
            parts.append(one.times(later.episodes + ceil(later.questions / max(1, one.calls))))
            parts += [self.forecaster.one_question(*asked) for asked in later.to_others]
        under_test = [
            name for name, arm in experiment.arms.items() if experiment.independent or arm.stops_alone
        ]
        episodes = sum(left[name] for name in under_test or list(left)[:1])
        total = added(parts, episodes + (later.counted if later else 0))
        remarks = [_BY_CHANCE] if self.forecaster.rests_on_chance else []
        if any(arm.spec.program for arm in experiment.arms.values()):
            remarks.append(_OWN_CALLS)
        return replace(total, remark=" ".join(remarks))

    def _get_ready(self, experiment: Experiment[Any]) -> dict[str, int]:
        """Refuse all that can be refused, before anything is stored or spent, and give the estimate."""
        left = self._left_to_play(experiment)
        for name in filter(left.get, left):
            with _naming(experiment, name):
                self._require_playable(experiment.arms[name].spec)
        experiment.estimate = self._forecast(experiment, left)
        self.workers.connect()
        self.models.announce(experiment.estimate)
        return left

    def _require_playable(self, spec: RunSpec) -> None:
        if self.models.limits.scheduler and spec.origin and not spec.origin.address:
            raise BadInput("workers cannot load a game that was passed in from Python: pass its file's path")
        if self.models.limits.scheduler and spec.program:
            raise BadInput("a program is played on this machine: leave out --scheduler")
        for player in spec.models():
            if (option := spec.needs(player)) and not self.models.client(player).model.gives_probabilities:
                raise needs_probabilities(option, player.name)
            self.models.prepare(player)

    def _store_arm(self, experiment: Experiment[Any], arm_name: str, rounds: int, name: str | None) -> None:
        arm = experiment.arms[arm_name]
        owner = None if experiment.independent or not experiment.runs else experiment.first_run
        taken = {run.ref for run in experiment.runs.values()}
        if experiment.independent and (run := self._reuse.same_run(arm, taken)):
            experiment.adopted.add(arm_name)
        else:
            progress = RunProgress(min(rounds, arm.most_rounds), dict(arm.versions))
            run = self.store.create(arm.spec, progress, name, owner)
            self._reuse.register(run)
        must_claim = owner is None and run.progress.headline.status != "finished"
        experiment.runs[arm_name] = self.store.claim(run) if must_claim else run

    def _reopen(
        self, experiment: Experiment[Any], names: Collection[str], on_invalid: OnInvalid | None
    ) -> None:
        """Make stored runs ready to go on. An owner's progress says whether its runs retry their replies."""
        runs = [experiment.runs[name] for name in names]
        self.store.check_rows(runs)
        for run in runs:
            settled = on_invalid and run.spec.on_invalid == on_invalid
            if settled or (run if experiment.independent else experiment.first_run).progress.retry_unusable:
                self.store.reopen_unfinished(run, ask_again=not settled)
        for run in runs:
            run.progress.stopped, run.progress.retry_unusable = None, False
            self._reuse.reopen(run)
            self.store.save(run)

    def _carry_out(self, experiment: Experiment[Result]) -> Result:
        listed = self._listed(experiment)
        try:
            self._checks.check_stored(
                experiment.runs[n] for n, arm in experiment.arms.items() if arm.playable
            )
            stop = run_until_stopped(self._take_steps(experiment), self.models)
            self._checks.finish()
        except StoreRefused:
            raise
        except BadInput as error:
            for run in listed.values():
                run.progress.stopped = str(error)
                self.store.save(run)
            raise
        result = self._conclude(experiment, listed, stop and experiment.explained(stop))
        if isinstance(stop, Interrupt):
            raise Interrupted(result)
        return result

    def _listed(self, experiment: Experiment[Any]) -> dict[str, Run]:
        """The runs whose progress users see, and which this command may change."""
        if not experiment.independent:
            return {next(iter(experiment.arms)): experiment.first_run}
        return {name: run for name, run in experiment.runs.items() if self.store.has_claimed(run)}

    async def _take_steps(self, experiment: Experiment[Any]) -> None:
        steps, outcome = experiment.steps(self.store, self.models.cancel_token), None
        with suppress(StopIteration):
            try:
                while True:
                    step = steps.send(outcome)
                    try:
                        outcome = await self._take(experiment, step)
                    except Stop as stop:
                        steps.throw(stop)
                        raise
            finally:
                with suppress(StoreFailure):
                    experiment.save(self.store)

    async def _take(self, experiment: Experiment[Any], step: Play | Ask) -> object:
        rounds = step.rounds if isinstance(step, Play) else {step.arm: 0}
        with self.store.db.transaction():
            for name in step.respecified if isinstance(step, Play) else ():
                run, arm = experiment.runs[name], experiment.arms[name]
                run.spec, run.progress.versions = arm.spec, dict(arm.versions)
                self._reuse.register(run)
                self.store.save(run)
            for name, wanted in rounds.items():
                if name not in experiment.runs:
                    self._store_arm(experiment, name, 0, None)
                self._extend(experiment, name, wanted)
            experiment.save(self.store)
        if isinstance(step, Ask):
            return await self._executor(experiment, step.arm).ask(step.questions)
        self.models.set_postponable(step.postponable)
        for name in rounds:
            self._reuse.fill(experiment.arms[name], experiment.runs[name], experiment.reuses)
        for name in [name for name in rounds if experiment.arms[name].optional]:
            try:
                await self._play(experiment, [name])
            except GameFault as fault:
                experiment.leave_out(name, fault)
        return await self._play(experiment, [name for name in rounds if name in experiment.arms])

    def _extend(self, experiment: Experiment[Any], name: str, rounds: int) -> None:
        run, rounds = experiment.runs[name], min(rounds, experiment.arms[name].most_rounds)
        if rounds > run.progress.rounds:
            run.progress.rounds = rounds
            self.store.save(run)

    async def _play(self, experiment: Experiment[Any], names: Iterable[str]) -> dict[str, Stop]:
        playable = [name for name in names if experiment.arms[name].playable]
        alone = [name for name in playable if experiment.arms[name].stops_alone]
        return await self._scheduler.play([self._executor(experiment, name) for name in playable], alone)

    def _executor(self, experiment: Experiment[Any], name: str) -> RunExecutor:
        if name not in self._executors:
            self._executors[name] = RunExecutor(
                name, experiment.runs[name], self.store, self.models, self.forecaster, self._checks
            )
        return self._executors[name]

    def _conclude(
        self, experiment: Experiment[Result], listed: Mapping[str, Run], stop: Stop | None
    ) -> Result:
        """Note how each listed run ended, and work the result out."""
        for run in listed.values():
            # If all was played, only unusable replies can have left it unfinished.
            all_played = stop is None or (experiment.independent and all(self.store.played(run)))
            why = "requests that failed, or were never made," if run.spec.program else "unusable replies"
            cause = NothingUsable(f"{why} left episodes unfinished") if all_played else stop
            run.progress.stopped, run.progress.retry_unusable = str(cause), isinstance(cause, NothingUsable)
            run.progress.warnings = sorted({*run.progress.warnings, *self.models.warnings()})
        result = experiment.result(self.store)
        headlines = experiment.headlines(result)
        # On a full disk, the result in hand still gets shown.
        with suppress(StoreFailure), self.store.db.transaction():
            self._reuse.publish()
            self.game_cache.save()
            for name, run in listed.items():
                run.progress.headline = headlines[name]
                if run.progress.headline.status == "finished":
                    run.progress.stopped, run.progress.retry_unusable = None, False
                self.store.save(run)
        return result
