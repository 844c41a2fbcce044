"""What a run's recorded calls add up to."""

from msgspec import Struct

from playproof.core.seats import OPPONENTS_SITE
from playproof.storage.records import Run
from playproof.storage.store import Store

_IS_OPPONENTS = f"(site GLOB '{OPPONENTS_SITE}*')"


class Spending(Struct, frozen=True):
    """The totals of some calls."""

    calls: int
    replies: int
    unusable: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # None when some reply's price is unknown
    list_cost: float | None
    unconfirmed_cost: float  # the most that requests with no reply may have been billed
    latency: tuple[float, float] | None  # median and 95th percentile, in seconds
    unusable_example: str | None


def called_roles(store: Store, run: Run) -> list[str]:
    """The roles for which the `run` has called a model, apart from its opponent."""
    own = f"run = ? AND role != '' AND NOT {_IS_OPPONENTS}"
    query = f"SELECT role FROM calls WHERE {own} GROUP BY role ORDER BY min(id)"
    return [role for (role,) in store.db.execute(query, (run.id,))]


def spending(store: Store, run: Run, role: str | None = None, opponents: bool = False) -> Spending:
    """The totals of the `run`'s calls, or of those for one `role`. The `opponents` are counted apart."""
    whose = (run.id, role)
    sent = f"FROM calls WHERE run = ?1 AND (?2 IS NULL OR role = ?2) AND {_IS_OPPONENTS} = {opponents:d}"
    replied = f"{sent} AND version IS NOT NULL"
    replies, usable, priced, read, written, cost, list_cost = store.db.execute(
        "SELECT count(*), count(answers), count(cost), total(input_tokens), total(output_tokens), "
        f"total(cost), total(list_cost) {replied}",
        whose,
    ).fetchone()
    failed, unconfirmed = store.db.execute(
        f"SELECT count(*), total(cost) {sent} AND version IS NULL", whose
    ).fetchone()

    def latency(share: float) -> float:
        query = f"SELECT latency {replied} ORDER BY latency LIMIT 1 OFFSET ?3"
        return float(store.db.execute(query, (*whose, int(share * replies))).fetchone()[0])

    example = store.db.execute(
        f"SELECT problem {replied} AND answers IS NULL ORDER BY id DESC", whose
    ).fetchone()
    return Spending(
        replies + failed,
        replies,
        replies - usable,
        int(read),
        int(written),
        cost if priced == replies else None,
        list_cost if priced == replies else None,
        unconfirmed,
        (latency(0.5), latency(0.95)) if replies else None,
        example and example[0],
    )
