"""A ranking of several players, and the sentence that says which to pick."""

from collections.abc import Sequence
from math import inf
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from playproof.analysis.run_result import RunResult
from playproof.analysis.sentence import bound, listed
from playproof.analysis.stats.intervals import Estimate
from playproof.analysis.stats.order import Order
from playproof.analysis.stats.scale import Scale
from playproof.analysis.stats.verdicts import Verdict, not_worse, verdict
from playproof.core.text import dollars

# A `rule` is simple code that could be deployed. A `reference` could not, such as a solver.
Kind = Literal["player", "rule", "chance", "reference"]
_MOST_NAMED = 4


class Placing(Struct, frozen=True, kw_only=True):
    """One row of a ranking."""

    player: str
    rank: int | None = None  # equal for players that cannot be told apart; None for one that is left out
    places: tuple[int, int] | None = None  # the best and the worst place that it could have
    kind: Kind = "player"
    score: Estimate | None
    rating: Estimate | None = None  # where the players met one another
    verdict: Verdict | None = None
    against: str | None = None  # whom the verdict is against
    difference: Estimate | None = None  # from that one
    not_worse: bool | None = None  # a loss to it that is larger than the margin is ruled out
    summary: str | None = None  # the verdict in a sentence
    episodes: int
    pass_k: dict[int, float] | None = None  # by k, the chance that k repeats of an item all pass
    wins: int | None = None  # games, where there are opponents
    draws: int | None = None
    losses: int | None = None
    cost_per_episode_usd: float | None = None  # at list price, with no cache
    latency_ms: float | None = None  # the median
    left_out: str | None = None  # why it has no rank
    run: str | None = None  # that holds its episodes

    @property
    def height(self) -> float:
        figure = self.rating or self.score
        return float(f"{figure.mean:.10g}") if figure else -inf  # rounding errors part no equal ratings


def placing_of(name: str, result: RunResult, kind: Kind = "player") -> Placing:
    """The row, before it is ranked, of the player `name`, whose stored run has this `result`."""
    return Placing(
        player=name,
        kind=kind,
        score=result.score,
        episodes=result.finished,
        wins=result.wins,
        draws=result.draws,
        losses=result.losses,
        cost_per_episode_usd=result.cost_per_episode_usd if result.provenance else 0.0,
        latency_ms=result.latency_ms.median if result.latency_ms else None,
        run=result.run,
    )


def ranked(order: Order, placings: Sequence[Placing]) -> list[Placing]:
    """The `placings` with their ranks, best first. Those that are not in the `order` come last, unranked."""
    by_name, rows = {each.player: each for each in placings}, list[Placing]()
    for tier in order.tiers():
        rank = len(rows) + 1
        # Of those that score alike, plain code comes first.
        for name in sorted(tier, key=lambda name: (-by_name[name].height, by_name[name].kind != "rule")):
            rows.append(replace(by_name[name], rank=rank, places=order.places(name)))
    return rows + [each for each in placings if each.player not in order.names]


def against_the_best(order: Order, ranking: Sequence[Placing], margin: float) -> list[Placing]:
    """The `ranking` with each row's verdict against the best of the others, for players with no baseline."""
    rows = []
    for row in ranking:
        others = [other.player for other in ranking if other is not row]
        # Only a player that beats every other is better, so one that it does not beat comes first.
        rival = next((name for name in others if not order.beats(row.player, name)), others[0])
        lead = order.leads.get((row.player, rival))
        safe = all(not_worse(order.leads.get((row.player, name)), margin) for name in others)
        rows.append(
            replace(row, against=rival, difference=lead, verdict=verdict(lead, margin), not_worse=safe)
        )
    return rows


def pick(order: Order, ranking: Sequence[Placing], margin: float, scale: Scale) -> tuple[str | None, str]:
    """The cheapest player that is not worse than the best, and a sentence that says so.

    Args:
        order: The differences between the players.
        ranking: Their rows, best first.
        margin: A loss within this does not count.
        scale: The range of the scores.
    """
    rows = [row for row in ranking if row.rank and row.score and row.kind != "reference"]
    usable = [row for row in rows if row.kind != "chance"]
    if not any(row.verdict for row in rows):
        return None, "Too few episodes were finished to rank the players."
    chance = next((row.player for row in rows if row.kind == "chance"), "")
    if not any(not chance or order.beats(row.player, chance) for row in usable):
        return None, f"There is none to pick, since none is shown to beat {chance or 'chance'}."
    chosen, said = _cheapest_of_the_best(order, usable, margin, scale)
    players = [row for row in usable if row.kind == "player"]
    if chosen.kind == "rule" and len(players) > 1:
        model = _cheapest_of_the_best(order, players, margin, scale)[0]
        said += f"; if it must be one of the players, pick {model.player}"
    return chosen.player, f"{said}."


def _cheapest_of_the_best(
    order: Order, usable: Sequence[Placing], margin: float, scale: Scale
) -> tuple[Placing, str]:
    best = usable[0]

    def proven(row: Placing) -> bool:
        return row is best or not_worse(order.leads[row.player, best.player], margin)

    def unbeaten(row: Placing) -> bool:
        return not any(order.beats(other.player, row.player) for other in usable)

    close = [row for row in usable if proven(row) or unbeaten(row)]
    chosen = min(close, key=_price)
    if chosen is best:
        return best, _pick_the_best(best, [row for row in close if row is not best])
    saving = "it needs no model" if chosen.kind == "rule" else _costs(chosen, best)
    if proven(chosen):
        said = f"it is the cheapest that is not worse than the best, {best.player}, and {saving}"
        return chosen, f"Pick {chosen.player}: {said}"
    lead = order.leads[chosen.player, best.player]
    risk = f", though it may score up to {bound(lead.low, scale.places)} less" if lead else ""
    said = f"it is the cheapest that is not shown to be worse than the best, {best.player}{risk}"
    return chosen, f"Pick {chosen.player} for now: {said}, and {saving}"


def _price(row: Placing) -> tuple[float, bool]:
    """An unknown price is the highest. Among equal prices, plain code comes first."""
    return inf if row.cost_per_episode_usd is None else row.cost_per_episode_usd, row.kind != "rule"


def _costs(chosen: Placing, best: Placing) -> str:
    theirs = "an unknown price" if best.cost_per_episode_usd is None else dollars(best.cost_per_episode_usd)
    return f"it costs {dollars(chosen.cost_per_episode_usd or 0)} an episode against {theirs}"


def _pick_the_best(best: Placing, close: Sequence[Placing]) -> str:
    if not close:
        code = ", and it needs no model" if best.kind == "rule" else ""
        return f"Pick {best.player}: it is clearly the best{code}"
    names = [row.player for row in close]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} others"]
    others = f"{listed(names)} may be as good"
    if best.cost_per_episode_usd is None or all(row.cost_per_episode_usd is None for row in close):
        return f"Pick {best.player}, which comes first, though {others}"
    cheaper = "none of them costs less" if len(close) > 1 else "that costs no less"
    return f"Pick {best.player}: it comes first, and though {others}, {cheaper}"
