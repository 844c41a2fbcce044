"""The product with no helper process. Run as a script, this is the command in that state."""

import gc
import sys
from contextlib import nullcontext
from pathlib import Path


def start_no_helpers(set_attribute):
    """Stored episodes are still played again as a check, but here, as those of a game passed in are."""
    from playproof.execution import fresh_replay
    from playproof.execution.workers import pool
    from playproof.experiments import conformance

    set_attribute(pool, "_MOST_BY_DEFAULT", 1)
    set_attribute(fresh_replay, "elsewhere", lambda *_: None)
    set_attribute(conformance, "same_elsewhere", lambda *_: nullcontext())


if __name__ == "__main__":
    from playproof.cli.main import main

    sys.argv[0] = str(Path(sys.executable).with_name("playproof"))  # which the printed next steps name
    gc.disable()  # while importing, as in the command
    start_no_helpers(setattr)
    gc.enable()
    main()
