"""Ending the processes of episodes. Run as a script, it does so once playproof has gone, however it went.

The script takes the start of the episodes' marks and a folder to remove. On standard input it reads +GROUP
as a process group begins and -GROUP as it ends. It imports nothing of playproof's, so that it starts quickly.
"""

import os
import shutil
import signal
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress

import psutil

MARK = "PLAYPROOF_EPISODE"  # the variable by which a process that has left its group is still found
_MOST_SWEEPS = 20


def kill(groups: Iterable[int], mark: str, older: Collection[int] = ()) -> None:
    """Kill the process `groups`, and each process whose mark starts with `mark`, unless it is `older`."""
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
    seen = set(older)
    for _ in range(_MOST_SWEEPS):  # a process may start another just before it is killed
        fresh = set(psutil.pids()) - seen
        seen |= fresh
        if not sum(_kill_if_marked(pid, mark) for pid in fresh):
            return


def _kill_if_marked(pid: int, mark: str) -> bool:
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        if process.environ().get(MARK, "").startswith(mark):
            for each in (*process.children(recursive=True), process):
                with suppress(psutil.Error):
                    each.kill()
            return True
    return False


def main(mark: str, folder: str) -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line.startswith("+") else groups.discard)(int(line[1:]))
    kill(groups, mark)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
