"""A stored plan as the command that makes it again."""

import shlex

from playproof.experiments.ladder import audit_of
from playproof.players.names import HUMAN
from playproof.runs.command_line import as_flags, command, options_of
from playproof.runs.records import Run


def repeating(run: Run) -> str:
    """The command that plays a run or an audit again, or the Python if its player was a function."""
    plan, verb = run.plan, "audit" if run.audit else "run"
    if plan.player == HUMAN:
        return f"playproof ui {shlex.quote(plan.address)}{as_flags({'set': options_of(plan).get('set')})}"
    options: dict[str, object] = {"episodes": run.standing.rounds}
    if run.audit:
        audit = audit_of(run)
        options |= {"episodes": audit.most_rounds, "against": audit.against}
        options |= {} if audit.margin_from_scores else {"margin": audit.margin}
        options |= {"deep": True} if audit.deep else {}
    return command(verb, plan, options)
