"""A stored run or audit as the command that plays it again."""

import shlex

from msgspec.structs import replace

from playproof.core.seats import EACH
from playproof.experiments.audit.record import AUDITED, audit_of
from playproof.experiments.improve.record import SEARCH_START, improvement_of
from playproof.spec.command_line import as_flags, command, options_of
from playproof.spec.player import HUMAN
from playproof.storage.records import Run
from playproof.storage.store import Store


def repeating(run: Run) -> str:
    """The command that plays a run or an audit again, or the Python if its player was a function."""
    spec = run.spec
    if spec.player == HUMAN:
        return f"playproof ui {shlex.quote(spec.address)}{as_flags({'set': options_of(spec).get('set')})}"
    if run.audit:
        players = [name.removesuffix(AUDITED) for name in audit_of(run).players]
        return command("audit", spec, audit_options(run), players=players)
    return command("run", spec, {"episodes": run.progress.rounds})


def audit_options(run: Run) -> dict[str, object]:
    """The options of a stored audit that its player's run does not hold."""
    audit = audit_of(run)
    margin, deep = None if audit.margin_from_scores else audit.margin, True if audit.deep else None
    options = {"episodes": audit.most_rounds, "against": audit.against, "margin": margin, "deep": deep}
    return {**options, "opponent": EACH} if audit.round_robin else {**options}


def improving_again(store: Store, run: Run) -> str:
    """The command that makes the search of the improvement `run` again."""
    record = improvement_of(run)
    assert record
    search, planner = record.search, record.search.planner
    start = replace(store.find(search.arms[SEARCH_START]).spec, levels=search.levels)
    more = {"planner": planner and planner.name, "keep": search.keep or None, "episodes": search.test_rounds}
    return command("improve", start, audit_options(run) | more)
