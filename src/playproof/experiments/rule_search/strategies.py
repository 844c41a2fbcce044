"""The jobs of a round. Each is independent of the others, and can run in another process."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from itertools import permutations, zip_longest
from random import Random
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from playproof.core.episode import ConfiguredGame
from playproof.experiments.rule_search import labels
from playproof.experiments.rule_search.fitting import Fitter
from playproof.experiments.rule_search.hindsight import by_promise
from playproof.experiments.rule_search.linear import inputs, linear_scores, widened
from playproof.experiments.rule_search.mutations import Mutator, distinct, hedged, shorter
from playproof.experiments.rule_search.racing import race, ranked
from playproof.experiments.rule_search.regression import regressed
from playproof.experiments.rule_search.sample import MOST_OPTIONS, Sample
from playproof.experiments.rule_search.simulator import Example, GameProfile, OutOfTime, Simulator
from playproof.experiments.rule_search.survey import met_by
from playproof.experiments.rule_search.tabular import TabularModel, table_key
from playproof.experiments.rule_search.templates import Templates
from playproof.experiments.rule_search.terms import Terms
from playproof.experiments.rule_search.tuning import numbers_in, renumbered, tuned
from playproof.experiments.rule_search.variants import signed
from playproof.players.found.expressions import ABOUT, parts, size
from playproof.players.found.rules import MOST_LINES, Line, Rule

_MOST_CELLS = 12_000  # options of all the decisions in a sample
_FITTING = 0.25  # of a job, for working out every term at every decision
_SMALL_JOB = 30_000  # work that is too little for a fitted player
_TEMPLATE_ROUNDS, _IMITATION_ROUNDS = 3, 3

_PREFERENCE_EXAMPLES = 600


class Job(Struct, frozen=True):
    """One strategy's part of a round."""

    strategy: str
    profile: GameProfile
    seen: list[Example]  # in random play
    incumbent: Rule  # the best readable rule so far
    leader: Rule  # that, or a fitted player that beats it
    round: int  # how often this strategy has run before
    first_episode: int
    work: float
    seconds: float
    notes: Any = None  # what this strategy kept from its last round


class JobResult(Struct):
    """The rules that a job puts forward, and what it cost."""

    rules: list[Rule] = []
    notes: Any = None
    finished: bool = False  # the strategy has nothing more to give on this game
    flawless: bool = False  # no other option did better at any decision that was replayed
    spent: float = 0
    seconds: float = 0
    episodes: int = 0
    timed_out: bool = False


def perform(load_game: Callable[[], ConfiguredGame], job: Job) -> JobResult:
    """Do one job, on the configured that `load_game` gives."""
    worker = _Strategies(Simulator(load_game(), job.profile, job.first_episode, job.work, job.seconds), job)
    with suppress(OutOfTime):
        getattr(worker, job.strategy)()
    sim = worker.sim
    return replace(
        worker.result, spent=sim.spent, seconds=sim.seconds, episodes=sim.episodes, timed_out=sim.timed_out
    )


class _Strategies:
    """Each public method is a strategy. It fills in `result` as it goes, since time may run out."""

    def __init__(self, sim: Simulator, job: Job) -> None:
        self.sim, self.result = sim, JobResult(notes=job.notes)
        self._job, self._rng = job, Random(job.first_episode)

    def imitate(self) -> None:
        """Fit rules to the solver's choices: on its own way, and once where the best rule goes."""
        job = self._job
        self.result.finished = True  # unless the solver proves quick enough
        played = job.leader if job.round == 2 and job.leader.lines else None
        self._remember(labels.by_solver(self.sim, played, 0.35, self._most_examples, self._rng))
        self._fit_in_turns(0.7)
        self.result.rules += self._preferences(self.result.notes)
        self.result.finished = self.sim.timed_out or job.round >= _IMITATION_ROUNDS

    def replay(self) -> None:
        """Policy iteration: label decisions by replaying them, fit rules to the labels, and race those."""
        sim, job = self.sim, self._job
        short = job.round % 3 == 0 and bool(job.profile.rewards or job.profile.running_score)
        played = job.leader if job.round % 2 else job.incumbent
        new, flawless = labels.by_replay(sim, played, 0.45, self._rng, short)
        self.result.flawless = flawless and played == job.incumbent
        self._remember(new)
        if not self.result.flawless:
            drafts = self._drafts(job.incumbent, self.result.notes, tables=sim.allowance > _SMALL_JOB)
            drafts += self._regressions(self.result.notes) if sim.allowance > _SMALL_JOB else []
            self._put_forward(drafts, max(0.3, 0.9 - sim.used))

    def explore(self) -> None:
        """Policy iteration with labels from random choices amid the best rule's play."""
        sim, job = self.sim, self._job
        self._remember(labels.by_exploring(sim, job.leader, 0.35, self._most_examples, self._rng))
        self._fit_in_turns(0.45)

    def hindsight(self) -> None:
        """Fit rules to the labels that a program's random play has left. It takes no episode to make them."""
        self.result.finished = True
        labelled = [example for example in self._job.seen if example.worth]
        self._put_forward(self._drafts(self._job.incumbent, labelled), 0.9)

    def templates(self) -> None:
        """Race the plainest rules. In later rounds, improve the runners-up, which may have more in them."""
        sim, job = self.sim, self._job
        shortlist: list[Rule] = job.notes or []
        if job.round >= _TEMPLATE_ROUNDS:
            self.result.notes, self.result.finished = shortlist[1:], len(shortlist) < 2
            if shortlist:
                self._improve(shortlist[0])
            return
        role = job.profile.roles[job.round % len(job.profile.roles)]
        sample, terms = self._look(role, job.incumbent, 60 * (job.round + 1), 0.03)
        base = job.incumbent.having(role, ())
        plain = (base.having(role, lines) for lines in Templates(sample, terms, role))
        plain_rules = distinct(sample, role, base, plain, 250 * 3**job.round, lambda: sim.before(0.3))
        if sim.configured.game.program:  # few can be played, so they had better be the right ones
            plain_rules = by_promise(plain_rules, role, job.seen, sim)
        order = ranked(sim, [*shortlist[:6], *plain_rules, replace(base, dice=not base.dice)], 0.45)
        singles = [rule.of(role) for rule in order if len(rule.of(role)) == 1 and rule != job.incumbent][:6]
        pairs = [a + b for a, b in permutations(singles, 2)]
        known = job.incumbent.of(role)
        if 0 < len(known) < MOST_LINES:
            pairs[:0] = [lines for single in singles for lines in (single + known, known + single)]
        combined = distinct(sample, role, job.incumbent, (base.having(role, each) for each in pairs), 30)
        order = ranked(sim, [*order[:4], *_readable(combined), *order[4:12]], 0.3)
        forms = {renumbered(rule, role, lambda _: 0.0): rule for rule in reversed(order)}
        self.result.notes = shortlist = [r for r in order if r in forms.values() and r != job.incumbent][:8]
        self.result.rules = shortlist[:2]
        for rule in [rule for rule in shortlist[:4] if numbers_in(rule, role)][: min(2, job.round)]:
            self.result.rules += tuned(sim, rule, role, sample, 0.5, 0.12, self._rng)[:1]

    def climb(self) -> None:
        """Tune the best rule's numbers, and try random changes to it."""
        self._improve(self._job.incumbent)

    def linear(self) -> None:
        """Tune the weights of a linear score: a new one in every other round, else the best so far."""
        sim, job, role = self.sim, self._job, self._job.profile.roles[0]
        best, tried = job.notes or (None, 0)
        if "linear" in job.leader.fitted_size and len(numbers_in(job.leader, role)) > 1:
            best = job.leader
        sample, terms = self._look(role, best or job.incumbent, 300, 0.06)
        starts = [
            (job.incumbent.having(role, [Line(role, score)]), 1.0) for score in linear_scores(sample, terms)
        ]
        facts, scores = inputs(sample, terms)
        wide = job.incumbent.having(role, [widened(line, facts, scores) for line in job.incumbent.of(role)])
        starts += [(wide, 0.3)] if wide != job.incumbent else []
        if best and (job.round % 2 or not starts):
            start, reach = best, 0.3
        elif starts:
            (start, reach), tried = starts[tried % len(starts)], tried + 1
        else:
            return
        found = tuned(sim, start, role, sample, reach, 0.75, self._rng)
        self.result.rules = ranked(sim, [*found, *filter(None, [best])], 0.15)[:1]
        self.result.notes = (self.result.rules[0] if self.result.rules else best, tried)

    def table(self) -> None:
        """Learn a table, and fit readable rules to it."""
        job, role = self._job, self._job.profile.roles[0]
        model = job.notes
        if model is None and job.profile.question_bytes < 2000:
            key = table_key([e for e in job.seen if e.question.role == role], job.profile)
            self.result.notes = model = TabularModel(key, role) if key else None
        self.result.finished = model is None or model.is_too_large
        if not self.result.finished:
            others = replace(
                job.incumbent.having(role, ()), dice=job.incumbent.dice and len(job.profile.roles) > 1
            )
            model.explore(self.sim, others, 0.8, self._rng)
            line = Line(role, model.score())
            self.result.rules = [
                others.having(role, [line]),
                job.incumbent.having(role, [line, *job.incumbent.of(role)]),
            ]
            if job.round % 2:
                self._put_forward(self._drafts(others, model.lessons()), 0.3)

    def _improve(self, best: Rule) -> None:
        sim, rng, roles = self.sim, self._rng, self._job.profile.roles
        role = roles[self._job.round % len(roles)]
        sample, terms = self._look(role, best, 400 if sim.profile.question_bytes < 1000 else 150, 0.06)
        mutator, (facts, scores) = Mutator(sample, terms, role, rng), inputs(sample, terms)
        tune = True
        for _ in range(20):
            start, lines = best, list(best.of(role))
            if tune and lines and (rng.random() < 0.5 or not numbers_in(best, role)):
                at, most = rng.randrange(len(lines)), rng.choice([1, 2])
                more = [rng.sample(each, min(len(each), most)) for each in (facts, scores)]
                lines[at] = widened(lines[at], *more)
                start = best.having(role, lines)
            if tune and numbers_in(start, role) and not start.fitted_size:
                rivals = tuned(sim, start, role, sample, rng.choice([0.15, 0.4]), 0.25, rng)
                best = race(sim, best, rivals, 0.08, caution=0.6)
            else:
                rivals = _readable([*shorter(best)[:6], *self._hedged(best), *mutator.mutants(best, 50)])
                best = race(sim, best, rivals, min(0.5, 1.05 - sim.used), caution=0.7)
            self.result.rules, tune = [best], not tune
            if not sim.before(0.85):
                break

    @property
    def _most_examples(self) -> int:
        """As many as the job can afford to fit rules to."""
        profile = self._job.profile
        cells = max(1500, min(_MOST_CELLS, self.sim.allowance / 15))
        return min(profile.most_examples, int(cells / max(2, min(profile.options, MOST_OPTIONS))))

    def _remember(self, new: list[Example]) -> None:
        """Keep the new labels, and older ones at less weight."""
        older = [
            changed(e, worth={name: 0.7 * w for name, w in e.worth.items()}) for e in self._job.notes or ()
        ]
        self._rng.shuffle(new)
        self.result.notes = [e for e in [*new, *older] if any(e.worth.values())][: self._most_examples]

    def _hedged(self, rule: Rule) -> list[Rule]:
        return [] if self._job.profile.independent else hedged(rule)

    def _look(self, role: str, rule: Rule, most: int, share: float) -> tuple[Sample, Terms]:
        """A sample of the role's decisions, under the rule and at random, with the terms that it suggests."""
        met = met_by(self.sim, rule, most, self.sim.used + share, self._rng) if rule.lines else []
        met = [example for example in met if example.question.role == role]
        at_random = [example for example in self._job.seen if example.question.role == role]
        examples = [*met, *self._rng.sample(at_random, min(len(at_random), max(most // 4, most - len(met))))]
        return Sample(examples, self.sim), self._terms(examples)

    def _terms(self, examples: Sequence[Example]) -> Terms:
        role = examples[0].question.role
        terms = Terms(examples, [example for example in self._job.seen if example.question.role == role])
        self.sim.spent += terms.cost
        return terms

    def _drafts(self, incumbent: Rule, labelled: Sequence[Example], tables: bool = False) -> list[Rule]:
        """Rules that fit the labels: edits of the incumbent, fresh starts, and if asked, long tables."""
        sim, ranks, joint = self.sim, [], incumbent
        for role in sim.profile.roles:
            examples = [example for example in labelled if example.question.role == role]
            if len(examples) < 3:
                continue
            terms, lines = self._terms(examples), incumbent.of(role)
            affordable = max(150, int(_FITTING * sim.allowance / terms.example_cost))
            sample = Sample(examples[:affordable], sim)
            fitter = Fitter(sample, terms, role)
            fresh = fitter.drafts((), True, 7, 5, sim.used + 0.25)
            edited = fitter.drafts(lines, incumbent.dice, 3, 8, sim.used + 0.1) if lines else []
            ranks.append([incumbent.having(role, each) for each in edited])
            ranks.append([replace(incumbent.having(role, each), dice=True) for each in fresh])
            ranks.append(
                [rule for each in fresh[:2] for rule in self._hedged(incumbent.having(role, each))[:1]]
            )
            if tables and not sim.timed_out:
                ranks.append([incumbent.having(role, each) for each in fitter.tables(lines)])
            joint = joint.having(role, next(iter(edited or fresh), lines))
        return [joint, *(rule for rank in zip_longest(*ranks) for rule in rank if rule)]

    def _preferences(self, labelled: Sequence[Example]) -> list[Rule]:
        """The best rule behind one line on the options' own facts: the two that best fit the labels.

        A closer fit copies the solver's habits, which fail once play leaves the solver's way.
        """
        job = self._job
        role = job.profile.roles[job.round % len(job.profile.roles)]
        examples = [example for example in labelled if example.question.role == role][:_PREFERENCE_EXAMPLES]
        if len(examples) < 3:
            return []
        sample, known = Sample(examples, self.sim), job.incumbent.of(role)
        scores = [
            score for score in self._terms(examples).scores if ABOUT in parts(score) and size(score) < 6
        ]
        lines = [line for score in signed(scores) if (line := Line(role, score)) not in known]
        lines.sort(key=lambda line: -sample.value([line, *known], True).sum())
        return [replace(job.incumbent.having(role, [line, *known]), dice=True) for line in lines[:2]]

    def _regressions(self, labelled: Sequence[Example]) -> list[Rule]:
        """The best player with a linear score for one role, fitted to the labels."""
        job, found = self._job, []
        for role in job.profile.roles:
            examples = [example for example in labelled if example.question.role == role]
            if len(examples) > 2 and not self.sim.timed_out:
                scores = regressed(Sample(examples, self.sim), self._terms(examples))
                found += [job.leader.having(role, [Line(role, score)]) for score in scores]
        return found

    def _fit_in_turns(self, share: float) -> None:
        """Race readable rules in one round and linear scores in the next, so that each race is larger."""
        job, labelled = self._job, self.result.notes
        if job.round % 2:
            self.result.rules = ranked(self.sim, self._regressions(labelled), share)[:1]
        else:
            self._put_forward(self._drafts(job.incumbent, labelled), share)

    def _put_forward(self, rules: Sequence[Rule], share: float) -> None:
        """Add the best readable rule to the result, and any fitted one that beats it."""
        best = race(self.sim, self._job.incumbent, _readable(rules), share, caution=0.4)
        self.result.rules.append(best)
        fitted = [rule for rule in rules if rule.fitted_size]
        self.result.rules.append(race(self.sim, best, fitted, share / 2, caution=0.3))


def _readable(rules: Sequence[Rule]) -> list[Rule]:
    return [rule for rule in rules if not rule.fitted_size]
