"""A stored plan as the command that makes it again."""

import shlex

from playproof.experiments.audit.ladder import audit_of
from playproof.spec.command_line import as_flags, command, options_of
from playproof.spec.player import HUMAN
from playproof.storage.records import Run


def repeating(run: Run) -> str:
    """The command that plays a run or an audit again, or the Python if its player was a function."""
    spec, verb = run.spec, "audit" if run.audit else "run"
    if spec.player == HUMAN:
        return f"playproof ui {shlex.quote(spec.address)}{as_flags({'set': options_of(spec).get('set')})}"
    options: dict[str, object] = {"episodes": run.progress.rounds}
    if run.audit:
        audit = audit_of(run)
        options |= {"episodes": audit.most_rounds, "against": audit.against}
        options |= {} if audit.margin_from_scores else {"margin": audit.margin}
        options |= {"deep": True} if audit.deep else {}
    return command(verb, spec, options)
