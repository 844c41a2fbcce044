"""Running a program once: text in, text out, and never through a shell."""

import asyncio
import os
import shutil
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress

from playproof.core.errors import BadInput
from playproof.models.base import Fault, read_capped


def require_program(program: str) -> None:
    if not shutil.which(program):
        raise BadInput(f"the program {program!r} is not on the PATH, or cannot be run")


async def run_program(
    command: Sequence[str], text: bytes, folder: str | None = None, env: Mapping[str, str] | None = None
) -> tuple[int, bytes, bytes]:
    """Give `text` to `command`, and return its exit status, standard output and standard error."""
    pipe = asyncio.subprocess.PIPE
    try:
        # In its own session it does not get Ctrl-C, so an answer on its way can still be kept.
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=env, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise Fault("refused", f"it could not be started: {error}") from None
    assert process.stdin and process.stdout and process.stderr
    try:
        process.stdin.write(text)
        process.stdin.close()
        said, complained = await asyncio.gather(
            read_capped(process.stdout.read), read_capped(process.stderr.read)
        )
        return await process.wait(), said, complained
    except BaseException:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        raise
