"""The raw replies behind a stored decision."""

import msgspec
from msgspec import Struct

from playproof.core.episode import Decision
from playproof.core.question import Answer
from playproof.core.seats import asked_role
from playproof.models.client.call_log import source_of
from playproof.storage.records import Run
from playproof.storage.store import Store

_OWN = (
    "SELECT answers, reply FROM calls INDEXED BY calls_by_run "
    "WHERE run = ? AND site = ? AND request = ? AND used AND answers NOTNULL ORDER BY id"
)
_REUSABLE = (
    "SELECT answers, reply FROM calls INDEXED BY cache "
    "WHERE used AND answers NOTNULL AND request = ? AND source = ? AND version = ? ORDER BY site != ?, id"
)
_UNUSABLE = (
    "SELECT problem, reply FROM calls INDEXED BY calls_by_run WHERE run = ? AND site = ? "
    "AND (request = ? OR role = ?) AND used AND version NOTNULL AND answers ISNULL ORDER BY id"
)
_unpack = msgspec.msgpack.Decoder(dict[str, Answer]).decode


class UnusableReply(Struct, frozen=True):
    """A reply that could not be used, so that the question was asked again or went to a fallback."""

    problem: str
    reply: str | None


def raw_reply(store: Store, run: Run, site: str, decision: Decision, turn: list[Decision]) -> str | None:
    """The reply that a decision's answer was read from, or None if the store does not hold it.

    An answer from the cache, or in a copied episode, was bought by another run. A model may have replied to
    the same request several times, so only a call that holds this very answer counts.

    Args:
        store: The open store.
        run: The run that made the decision.
        site: The decision's level, seed and turn, as LEVEL/SEED/TURN.
        decision: The stored decision.
        turn: All the decisions of its turn.
    """
    answer = decision.answer
    calls = store.db.execute(_OWN, (run.id, site, answer.request)).fetchall()
    for player in run.spec.models():
        if player.config:
            key = (answer.request, source_of(player.config), run.progress.versions.get(player.name), site)
            calls += store.db.execute(_REUSABLE, key).fetchall()
    given = [(_unpack(answers).get(_role_as_asked(decision)), reply) for answers, reply in calls]
    alike = [(each, reply) for each, reply in given if each and _says_the_same(each, answer)]
    # A reused answer keeps the latency of its call, which tells equal answers apart.
    # Of several roles that were asked in one request, only the first records it.
    latency = next(each.answer.latency for each in turn if each.answer.request == answer.request)
    replies = [reply for each, reply in alike if each.latency == latency]
    replies += [reply for _, reply in alike]
    return replies[0] if replies else None


def unusable_replies(store: Store, run: Run, site: str, decision: Decision) -> list[UnusableReply]:
    """The run's unusable replies to a decision's question, in order. `site` is as for `raw_reply`."""
    rows = store.db.execute(_UNUSABLE, (run.id, site, decision.answer.request, _role_as_asked(decision)))
    return [UnusableReply(*row) for row in rows]


def _role_as_asked(decision: Decision) -> str:
    return asked_role(decision.role) if decision.answer.by == "opponent" else decision.role


def _says_the_same(replied: Answer, played: Answer) -> bool:
    if played.probabilities:  # the choice may have been sampled from them
        return replied.probabilities == played.probabilities
    return replied.choice == (played.overruled or played.choice)
