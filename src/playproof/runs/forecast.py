"""What play will cost, from the questions that the game's rule meets in a few episodes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import ceil
from statistics import fmean

import msgspec
from msgspec import Struct

from playproof.core.episode import Match
from playproof.core.game import Turn
from playproof.core.question import Answer, Question
from playproof.models.prices import Pricing
from playproof.players.caller import Caller
from playproof.players.model import bundle
from playproof.players.names import Who
from playproof.runs.cast import Enough, rehearse, roles_of
from playproof.runs.plan import Plan

_REHEARSALS, _OPENING = 3, 300


class Forecast(Struct, frozen=True):
    """About the most that will be used: a player that loses early, and the cache, make it less."""

    episodes: int
    calls: int
    input_tokens: int
    cost_usd: float | None  # None when a price is unknown
    least_cost_usd: float = 0.0  # of the players that have a price
    cautious_cost_usd: float = 0.0  # what --max-cost counts for the hosted ones that have none

    def times(self, episodes: int) -> "Forecast":
        cost = None if self.cost_usd is None else self.cost_usd * episodes
        return Forecast(
            episodes,
            self.calls * episodes,
            self.input_tokens * episodes,
            cost,
            self.least_cost_usd * episodes,
            self.cautious_cost_usd * episodes,
        )

    def __str__(self) -> str:
        cost = "at a price that is not known" if self.cost_usd is None else f"for {dollars(self.cost_usd)}"
        if self.cost_usd is None and self.least_cost_usd:
            cost = f"for {dollars(self.least_cost_usd)}, and more {cost}"
        if self.cautious_cost_usd:
            cost += f" ({dollars(self.cautious_cost_usd)} at a cautious one)"
        episodes = f" {counted(self.episodes, 'episode')}, with" if self.episodes else ""
        use = f"{self.calls:,} calls and about {self.input_tokens:,} input tokens"
        return f"Estimate: up to{episodes} {use}, {cost}."


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.6f}".rstrip("0").rstrip(".")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def total_cost(costs: Iterable[float | None]) -> float | None:
    """None when any of them is unknown."""
    parts = list(costs)
    known = [cost for cost in parts if cost is not None]
    return float(sum(known)) if len(known) == len(parts) else None


def added(forecasts: Iterable[Forecast], episodes: int) -> Forecast:
    parts = list(forecasts)
    calls, tokens = sum(part.calls for part in parts), sum(part.input_tokens for part in parts)
    return Forecast(
        episodes,
        calls,
        tokens,
        total_cost(part.cost_usd for part in parts),
        sum((part.least_cost_usd for part in parts), 0.0),
        sum((part.cautious_cost_usd for part in parts), 0.0),
    )


def priced(episodes: int, calls: int, tokens: int, cost: float, pricing: Pricing | None) -> Forecast:
    """One model's share, whose `cost` was worked out at `pricing`."""
    if pricing and pricing.known:
        return Forecast(episodes, calls, tokens, cost, cost)
    return Forecast(episodes, calls, tokens, None, cautious_cost_usd=cost)


def one_episode(plan: Plan, match: Match, callers: Mapping[str, Caller]) -> Forecast:
    turns: list[tuple[Turn, Mapping[str, Answer]]] = []
    bounds = match.conditions.most_decisions
    for index in range(_REHEARSALS if callers else 0):
        level = plan.levels[index * len(plan.levels) // _REHEARSALS]
        opening = len(turns) + _OPENING

        def watch(_: int, turn: Turn, answers: Mapping[str, Answer], opening: int = opening) -> None:
            turns.append((turn, answers))
            if bounds and len(turns) == opening:  # their number is known, so a sample of sizes will do
                raise Enough

        with suppress(Enough):
            # Random play also meets the questions that follow a failure.
            rehearse(
                match,
                "random" if bounds or "rule" not in match.game.rules else "rule",
                level,
                plan.seed + index,
                watch,
            )

    def shares(who: Who) -> Iterator[Forecast]:
        model, meter = callers[who.name].model, callers[who.name].meter
        roles = roles_of(who, plan, match.game)
        roles += roles_of(plan.player, plan, match.game) if who == plan.fallback else []
        requests = [
            sent for turn, answers in turns for sent in _requests(turn, answers, roles, model.bundles)
        ]
        for role in roles:
            if sent := [questions for questions in requests if questions[0].role == role]:
                calls = bounds.get(role, len(sent) / _REHEARSALS)
                size = fmean(len(msgspec.json.encode(q)) for q in sent)
                tokens, cost = meter.expected(size, sent[0])
                yield priced(1, ceil(calls), ceil(calls) * tokens, ceil(calls) * cost, meter.pricing)

    return added((share for who in plan.models() for share in shares(who)), 1)


def _requests(
    turn: Turn, answers: Mapping[str, Answer], roles: Sequence[str], bundles: bool
) -> Iterable[list[Question]]:
    asked = [q for q in turn.questions if q.role in roles and q.role in answers and len(q.options) != 1]
    sent = (bundle(q, turn, roles) if bundles else [q] for q in asked)
    return {questions[0].role: questions for questions in sent}.values()
