"""Learning what each option of a decision is worth, by replay, by exploring, or from the solver."""

from random import Random
from statistics import fmean

from playproof.core.game import Turn
from playproof.core.question import Question
from playproof.execution.roles import StopEpisode
from playproof.experiments.rule_search.sample import MOST_OPTIONS
from playproof.experiments.rule_search.simulator import FAILED, Example, Simulator
from playproof.experiments.rule_search.survey import Recorder, Reservoir
from playproof.players.found.rules import Rule

_BRANCHES = 4  # decisions of one episode that are tried in other ways
_HORIZON = 10  # steps after which the running score is read, in place of playing to the end
_TRIES, _SLIPS = 4, 0.25  # episodes on one seed, and the share of random choices in them
_LEAST_EVIDENCE = 40  # options that did worse, before a rule is called flawless
_LONGEST_LESSON = 400  # steps of one episode of the solver's


def by_replay(
    sim: Simulator, rule: Rule, until: float, rng: Random, short: bool
) -> tuple[list[Example], bool]:
    """Decisions of the rule, each replayed on the same seed with other options, then played on by the rule.

    With `short`, options are judged by the running score a few steps later. The second result says whether
    the rule was flawless: some options did worse than its own, and none did better.
    """
    found: list[Example] = []
    flawless = bool(rule.lines) and not short
    while sim.before(until) and len(found) < sim.profile.most_examples // 2:
        # Some random choices show the rule what lies off its usual way.
        slips = 0 if flawless else rng.choice([0, 0, 0.1]) if rule.lines else 1
        new = _branched(sim, rule, slips, until, rng, short)
        flawless = flawless and all(max(example.worth.values()) <= 1e-9 for example in new)
        found += new
    _rescale(found)
    return found, flawless and sum(worth < 0 for e in found for worth in e.worth.values()) >= _LEAST_EVIDENCE


def _branched(
    sim: Simulator, rule: Rule, slips: float, until: float, rng: Random, short: bool
) -> list[Example]:
    """Some labelled decisions of one episode, in which a share of `slips` of the choices are random."""
    recorder, totals, found, number = Recorder(rng), list[float](), list[Example](), sim.fresh()[0]
    dice: list[tuple[float, float]] = []  # by step, so that every replay has the same

    def slipped(step: int, question: Question, choice: str) -> str:
        if not slips:
            return choice
        if step == len(dice):
            dice.append((rng.random(), rng.random()))
        whether, which = dice[min(step, len(dice) - 1)]
        return question.actions[int(which * len(question.actions))] if whether < slips else choice

    kept: list[tuple[int, Example, str]] = []

    def record(step: int, question: Question, turn: Turn, choice: str) -> str:
        choice = slipped(step, question, choice)
        example = recorder.example(question, turn, choice)
        totals.append(sim.so_far(turn, question) if short else 0)
        if len(kept) < _BRANCHES:
            kept.append((step, example, choice))
        elif (at := rng.randrange(step + 1)) < _BRANCHES:
            kept[at] = (step, example, choice)
        return choice

    def replayed(at: int, option: str) -> float:
        early: list[float] = []

        def deviate(step: int, question: Question, turn: Turn, choice: str) -> str:
            if short and step == at + _HORIZON:
                early.append(sim.so_far(turn, question))
                raise StopEpisode
            choice = slipped(step, question, choice)
            return option if step == at and option in question.options else choice

        score = sim.play(rule, number, deviate)
        return early[0] if early else score

    score = sim.play(rule, number, record)
    for step, example, choice in kept:
        if not sim.before(until):
            break
        names = _some_options(example.question, choice, rng)
        usual = totals[step + _HORIZON] if short and step + _HORIZON < len(totals) else score
        scores = {name: usual if name == choice else replayed(step, name) for name in names}
        if ended := [each for each in scores.values() if each != FAILED]:
            worst = min(ended) - (max(ended) - min(ended) or 1)
            scores = {name: max(each, worst) for name, each in scores.items()}
            example.worth = {name: each - scores[choice] for name, each in scores.items()}
            found.append(example)
    return found


def by_exploring(sim: Simulator, rule: Rule, until: float, most: int, rng: Random) -> list[Example]:
    """Up to `most` random choices amid the rule's play, each judged against other tries at the same seed.

    A label says less than one from replay, but an episode gives many. That pays where one changed choice
    changes all the rest of an episode.
    """
    found: list[Example] = []
    horizon = _HORIZON if sim.profile.rewards or sim.profile.running_score else sim.profile.most_steps
    while sim.before(until) and len(found) < most:
        number = sim.fresh()[0]
        tries = [_explored(sim, rule, number, rng) for _ in range(_TRIES)]
        tries = [(totals, slips) for totals, slips in tries if totals[-1] != FAILED]
        for totals, slips in tries if len(tries) > 1 else ():
            for step, example, choice in rng.sample(slips, min(len(slips), most // 40 + 1)):
                usual = fmean(_gain(other, step, horizon) for other, _ in tries if other is not totals)
                example.worth = dict.fromkeys(_some_options(example.question, choice, rng), 0.0)
                example.worth[choice] = _gain(totals, step, horizon) - usual
                found.append(example)
    _rescale(found)
    return found


def _explored(
    sim: Simulator, rule: Rule, number: int, rng: Random
) -> tuple[list[float], list[tuple[int, Example, str]]]:
    """One episode's score before each step and at its end, and the decisions that were left to chance."""
    recorder, totals, slips = Recorder(rng), list[float](), list[tuple[int, Example, str]]()

    def hook(step: int, question: Question, turn: Turn, choice: str) -> str:
        totals.append(sim.so_far(turn, question))
        if rule.lines and rng.random() > _SLIPS:
            recorder.example(question, turn, choice)
        else:
            choice = rng.choice(question.actions)
            slips.append((len(totals) - 1, recorder.example(question, turn, choice), choice))
            del slips[sim.profile.most_examples // _TRIES :]
        return choice

    totals.append(sim.play(rule, number, hook))
    return totals, slips


def _gain(totals: list[float], step: int, horizon: int) -> float:
    return totals[min(step + horizon, len(totals) - 1)] - totals[min(step, len(totals) - 2)]


def by_solver(sim: Simulator, rule: Rule | None, until: float, most: int, rng: Random) -> list[Example]:
    """Up to `most` decisions in which the options that the solver holds right are worth 1.

    The decisions are those that the rule meets or, with no rule, those on the solver's own way.
    """
    match, kept = sim.configured, Reservoir(most, rng)
    assert match.game.solver

    def hook(step: int, question: Question, turn: Turn, choice: str) -> str:
        if step == _LONGEST_LESSON:
            raise StopEpisode
        best = solve(turn.state, question)
        sim.spent += 3
        if rule and sim.seconds > 2 + sim.spent / 10_000:  # some solvers are very slow off their own way
            sim.timed_out = True
            raise StopEpisode
        right, choice = match.right(turn, question) or [best], choice if rule else best
        example = recorder.example(question, turn, choice)
        example.worth = {name: float(name in right) for name in _some_options(question, best, rng)}
        kept.offer(example)
        return choice

    while sim.before(until) and kept.offered < most:
        solve, recorder = match.game.solver(), Recorder(rng)
        sim.play(rule or Rule(dice=False), sim.fresh()[0], hook)
    return kept.examples


def _some_options(question: Question, choice: str, rng: Random) -> list[str]:
    """As many options as a sample has room for, in their order, with this one among them."""
    names = question.actions
    tried = {choice, *rng.sample(names, min(len(names), MOST_OPTIONS - 1))}
    return [name for name in names if name in tried]


def _rescale(examples: list[Example]) -> None:
    """Bring the labels to a common scale, so that batches can be mixed."""
    spread = fmean([max(map(abs, example.worth.values())) for example in examples] or [0]) or 1
    for example in examples:
        example.worth = {name: worth / spread for name, worth in example.worth.items()}
