"""Makes one level, by climbing from a sketch through small changes that do not make it much worse."""

from collections.abc import Collection, Sequence
from random import Random

from msgspec.structs import replace

from playproof.games.arcade.engine.mechanic import Kit, Mechanic
from playproof.games.arcade.engine.rules import Engine
from playproof.games.arcade.engine.search import MOST_STATES, Searcher, TooBig
from playproof.games.arcade.generation.drafts import Draft, mutate, sketch, with_fewer_things
from playproof.games.arcade.generation.fitness import DraftScorer, Rating
from playproof.games.arcade.generation.level_specs import LevelSpec

_CLIMBS = 200  # most succeed, so only a mechanic that can never matter uses them up
_SKETCHING = 4  # one part in so many of the effort goes into choosing where to climb from
_DRAFT_EFFORT = 12  # making a draft costs about as much as searching this many states
_SLACK = 65  # fitness that a change may lose, since a new thing costs a little before it comes to matter
_SMALLEST = 5  # rows and columns, with the border


def generate(
    rules: Sequence[Mechanic], level_spec: LevelSpec, rng: Random, taken: Collection[tuple[str, ...]] = ()
) -> tuple[tuple[str, ...], int]:
    """The rows and par of a level that needs each of the rules, and is not among those taken."""
    for _ in range(_CLIMBS):
        best = climb(rules, level_spec, rng)
        if best and best.draft.rows not in taken:
            return best.draft.rows, best.par
    raise RuntimeError(f"found no level that needs {' and '.join(map(repr, rules))}")


def climb(rules: Sequence[Mechanic], level_spec: LevelSpec, rng: Random) -> Rating | None:
    """One hill climb from a new sketch, which may find no fit level."""
    kits = [
        replace(kit, most=round(kit.most * level_spec.fullness)) for kit in (rule.kit() for rule in rules)
    ]
    searcher = Searcher()
    scorer = DraftScorer(rules, level_spec, rng.choice(level_spec.aims), searcher)
    best: Rating | None = None
    latest: Rating | None = None
    seen: set[Draft] = set()
    while searcher.effort < level_spec.effort * (1 if best and best.is_fit else 2):
        searcher.effort += _DRAFT_EFFORT
        if latest is None or searcher.effort < level_spec.effort // _SKETCHING:
            draft, slack = sketch(kits, level_spec, rng), 0
        else:
            draft, slack = mutate(latest.draft, kits, latest.way, rng), _SLACK
        if draft and draft not in seen:
            seen.add(draft)
            latest = scorer.rating(draft, best, slack) or latest
            if latest and (best is None or (latest.is_fit, latest.fitness) >= (best.is_fit, best.fitness)):
                best = latest
    if best is None or not best.is_fit:
        return None
    # Judged afresh, so that the par is that of the very level that is played.
    best = scorer.rating(_pruned(best, kits, scorer).draft.tidied())
    return best if best and best.is_fit and _has_good_size(best.draft, rules) else None


def _pruned(best: Rating, kits: Sequence[Kit], scorer: DraftScorer) -> Rating:
    """The best draft without the things that add nothing."""
    for draft in with_fewer_things(best.draft, kits):
        if rating := scorer.rating(draft, best):
            return _pruned(rating, kits, scorer)
    return best


def _has_good_size(draft: Draft, rules: Sequence[Mechanic]) -> bool:
    try:
        Searcher().states(Engine(draft.layout, draft.width, rules), MOST_STATES)
    except TooBig:
        return False
    return min(draft.width, len(draft.rows)) >= _SMALLEST
