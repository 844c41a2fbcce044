"""The player's calls that `improve` and gepa each need for the same gain, with one proposer and one player.

It needs `pip install gepa`. The proposer is playproof's plain code: gepa draws one of its changes at a time,
plainest first, from all the decisions that it has seen. gepa is told the right answers, and is charged the
smallest budget, in the best of several set-ups, at which its mean gain on fresh seeds is 95% of playproof's.
playproof must find out when to stop. It does not trim here, since gepa does not.
"""

import os
from random import Random
from statistics import fmean

import gepa
from gepa.core.adapter import EvaluationBatch
from measuring import empty_store, print_table
from msgspec.structs import replace
from planted import WAYS, Planted, express, wordy, yard

import playproof
from playproof import games
from playproof.core.episode import at_once
from playproof.core.question import Answer, top_answer
from playproof.experiments.improve import proposals
from playproof.experiments.improve.candidate import starting_candidate
from playproof.experiments.improve.examples import Example
from playproof.spec.options import Options
from playproof.spec.player import PlayerSpec
from playproof.spec.run import make_spec

TRIALS, FRESH_EPISODES, MOST_CALLS, SAME = 10, 300, 1500, 0.95
FAULTS = ("misled", "distracted", "unhinted")  # gepa has no gate
# What one instance is, and how many are in the validation set and in a minibatch.
SET_UPS = [("episodes", 5, 1), ("episodes", 5, 3), ("decisions", 15, 3), ("decisions", 30, 3)]


def episode(candidate, choose, seed):
    """The score of one episode, and its decisions."""
    decisions = []

    class Player:
        async def decide(self, question, turn, number):
            decisions.append(decided(question, choose))
            return Answer(decisions[-1].choice)

    setup = candidate.configured.setup("default", seed)
    played = at_once(
        candidate.configured.play(setup, dict.fromkeys(candidate.configured.game.roles, Player()))
    )
    return played.outcome.score, decisions


def decided(question, choose):
    """gepa is told the right answer of every decision, for nothing."""
    right = WAYS.get(question.facts.get("lamp"))
    return Example(
        question, top_answer(choose(question)).choice, None, frozenset([right] if right else []), 1, True
    )


def fresh_score(candidate, fault):
    player = Planted(fault, "fresh")
    return fmean(episode(candidate, player, 10**6 + seed)[0] for seed in range(FRESH_EPISODES))


class Adapter:
    """gepa's text is a candidate's key. Its instances are seeds, or questions from the solver's play."""

    def __init__(self, start, player, seed, validation_size):
        self.validation_size = validation_size
        self.start, self.player, self.rng = start, player, Random(seed)
        self.candidates, self.calls_when_tested = {start.key: start}, {}
        self.seen, self.proposed = [], set()

    def evaluate(self, batch, candidate, capture_traces=False):
        key, scores = candidate["prompt"], []
        for instance in batch:
            if isinstance(instance, int):
                score, decisions = episode(self.candidates[key], self.player, instance)
            else:
                decisions = [decided(self.candidates[key].asks(instance, self.start), self.player)]
                score = float(decisions[0].choice == WAYS[instance.facts["lamp"]])
            scores.append(score)
            self.seen += decisions
        if len(batch) == self.validation_size:
            self.calls_when_tested.setdefault(key, self.player.calls)
        return EvaluationBatch(outputs=scores, scores=scores, trajectories=scores if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"prompt": [{"Feedback": score} for score in eval_batch.scores]}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        holder, examples = self.candidates[candidate["prompt"]], self.seen[-200:]
        roles, groups = list(holder.configured.game.roles), proposals.groups_in(holder, examples)
        for changes in (
            [*proposals.removals(holder, roles, groups)],
            [*proposals.additions(holder, roles, examples)],
            [*proposals.rearrangements(holder, roles, groups, examples)],
        ):
            if untried := [change for change in changes if change.about not in self.proposed]:
                change = self.rng.choice(untried)
                self.proposed.add(change.about)
                new = holder.changed(change)
                self.candidates[new.key] = new
                return {"prompt": new.key}
        self.proposed.clear()
        return self.propose_new_texts(candidate, reflective_dataset, components_to_update)


class Silent:
    def log(self, message):
        pass


def gepa_progress(start, fault, set_up, trial, score_of):
    """After how many calls gepa's choice changed, each with the new choice's score on fresh seeds."""
    kind, validation_size, minibatch = set_up
    instances = list(range(1000 * trial, 1000 * trial + 200))
    if kind == "decisions":
        played = (episode(start, lambda q: {WAYS[q.facts["lamp"]]: 1.0}, seed)[1] for seed in instances[:20])
        instances = [decision.question for decisions in played for decision in decisions]
    adapter = Adapter(start, Planted(fault, trial), trial, validation_size)
    found = gepa.optimize(
        {"prompt": start.key},
        instances[validation_size:],
        instances[:validation_size],
        adapter,
        reflection_minibatch_size=minibatch,
        stop_callbacks=lambda state: adapter.player.calls >= MOST_CALLS,
        logger=Silent(),
        seed=trial,
    )
    best, progress = -1, []
    for candidate, validated in zip(found.candidates, found.val_aggregate_scores, strict=True):
        if validated > best:
            best, key = validated, candidate["prompt"]
            progress.append((adapter.calls_when_tested[key], score_of(adapter.candidates[key])))
    return progress


def calls_to_reach(trials, wanted):
    """The smallest budget at which the `trials` have a mean score of `wanted`."""
    for budget in sorted(calls for progress in trials for calls, _ in progress):
        scores = ([score for calls, score in each if calls <= budget] or [each[0][1]] for each in trials)
        if fmean(each[-1] for each in scores) >= wanted:
            return budget
    return float("inf")


def row(game, fault):
    game = games.find(game)
    spec, known = make_spec(game, PlayerSpec("random"), Options()), {}
    start = starting_candidate(spec, spec.load_game(), [])

    def score_of(candidate):
        """Only these four things matter to a planted player, so each mix of them is played once."""
        told = str(candidate.setup.instructions)
        alike = (
            "keep left" in told,
            "lamp" in told,
            *(group in candidate.spec.drop for group in ("lamp", "rumour")),
        )
        if alike not in known:
            known[alike] = fresh_score(candidate, fault)
        return known[alike]

    with empty_store():
        ours = [
            playproof.improve(game, Planted(fault, trial), seed=1000 * trial, keep="length")
            for trial in range(TRIALS)
        ]
    winners = (make_spec(game, PlayerSpec("random"), Options(drop=each.drop)) for each in ours)
    played = [replace(winner, prompt=each.instructions) for winner, each in zip(winners, ours, strict=True)]
    before = score_of(start)
    gain = fmean(score_of(starting_candidate(each, each.load_game(), [])) for each in played) - before
    theirs = {"episodes": float("inf"), "decisions": float("inf")}
    for set_up in SET_UPS:
        trials = [gepa_progress(start, fault, set_up, trial, score_of) for trial in range(TRIALS)]
        theirs[set_up[0]] = min(theirs[set_up[0]], calls_to_reach(trials, before + SAME * gain))
    calls = [
        fmean(each.search.calls for each in ours),
        fmean(each.test.calls for each in ours),
        *theirs.values(),
    ]
    return [
        fault,
        game.name,
        f"{gain:+.2f}",
        *(f"{n:,.0f}" if n <= MOST_CALLS else f"over {MOST_CALLS:,}" for n in calls),
    ]


if __name__ == "__main__":
    os.environ["PLAYPROOF_SEARCH_EFFORT"] = "0.05"  # these games' rule is found at once
    headings = ["Player", "Game", "Gain", "Our search", "Our test", "gepa on episodes", "gepa on decisions"]
    print_table(headings, [row(game, fault) for fault in FAULTS for game in (yard, express, wordy)])
