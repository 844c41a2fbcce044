"""Leaderboards of players whose true scores are known, with the real looks and stopping rule."""

from itertools import combinations

from playproof.analysis.scores import Scores
from playproof.analysis.stats.scale import scale_of
from playproof.analysis.stats.verdicts import LOOKS_FOR_MANY, looks, verdict
from playproof.analysis.versus import Versus
from playproof.experiments.leaderboard.standings import settle

MARGIN = 0.05


def draw(rng, players, baselines, decisions, rounds):
    """Everyone's scores, each the mean of so many decisions. Players are p0, p1 and so on."""
    means = {f"p{n}": mean for n, mean in enumerate(players)} | {f"b{n}": m for n, m in enumerate(baselines)}
    return {name: rng.binomial(decisions, mean, (rounds, 1, 1)) / decisions for name, mean in means.items()}


def play(values, most, stated=(0, 1), least=0):
    """The final order, and each player's episodes. No look comes before `least` rounds."""
    baselines = [name for name in values if name.startswith("b")]
    players = {name: Versus(name, baselines) for name in values if name not in baselines}
    rounds, unsettled = dict.fromkeys(values, 0), list(players)
    rounds |= dict.fromkeys([] if stated else baselines, most)
    while (played := min((rounds[name] for name in unsettled), default=most)) < most:
        look = next(each for each in looks(most, LOOKS_FOR_MANY) if each > played and each >= least)
        rounds |= {name: max(look, rounds[name]) for name in unsettled + baselines}
        seen = {name: values[name][:n] for name, n in rounds.items()}
        scores = {name: Scores(["1"], range(len(s)), s, scale_of(stated, s)) for name, s in seen.items()}
        order, unsettled = settle(scores, list(values), players, MARGIN if stated else 0, most)
    return order, {name: rounds[name] for name in players}


def is_right(order, players):
    """Whether each two `players` are in their true order, or are rightly called the same."""
    for (a, ours), (b, theirs) in combinations(enumerate(players), 2):
        right = ("better", "same") if ours - theirs <= MARGIN else ("better",)
        if verdict(order.leads[f"p{a}", f"p{b}"], MARGIN) not in right:
            return False
    return True


def false_orders(rng, times, players, baselines, decisions, most, **unstated):
    """The share of leaderboards in which anyone is put ahead of another that is as good."""
    false = 0
    for _ in range(times):
        order, _ = play(draw(rng, players, baselines, decisions, most), most, **unstated)
        means = dict(zip(order.names, players + baselines, strict=True))
        false += any(order.beats(a, b) and means[a] <= means[b] for a in means for b in means)
    return false / times
