"""One episode's process: starting it, keeping its output, and ending all that it started."""

import asyncio
import atexit
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import psutil

from playproof.adapters.program import cleaner
from playproof.adapters.program.output import MOST_BYTES, Output

_LAST_OUTPUT = 1.0  # seconds to wait for the pipes to close


class _Cleaner:
    """The process that outlives this one just long enough to end the programs that are still running."""

    def __init__(self) -> None:
        self.mark, self.folder, self.numbers = secrets.token_hex(8), mkdtemp(prefix="playproof-"), count()
        self._process = subprocess.Popen(
            [sys.executable, "-P", cleaner.__file__, self.mark, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name != cleaner.MARK},
            start_new_session=True,  # so that a signal to our whole group spares it
        )
        atexit.register(self._process.communicate)

    def tell(self, line: str) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError, ValueError):  # it has been killed, or this process is ending
            os.write(self._process.stdin.fileno(), f"{line}\n".encode())


_cleaner = cache(_Cleaner)


class Process(asyncio.SubprocessProtocol):
    """A program in a process group of its own.

    Attributes:
        out: A path that does not exist yet, in a folder that lasts until `close`.
        output: What it has written.
        status: Its exit status, once it has one.
    """

    def __init__(self, on_exit: Callable[[], None], on_flood: Callable[[], None]) -> None:
        """`on_exit` is called when it ends, and `on_flood` when it has written more than is kept."""
        self._on_exit, self._on_flood, self._cleaner = on_exit, on_flood, _cleaner()
        number = next(self._cleaner.numbers)
        self._mark = f"{self._cleaner.mark}/{number}/"
        self.out = Path(self._cleaner.folder, str(number), "out")
        self.out.parent.mkdir(parents=True)
        self.output = Output()
        self.status: int | None = None
        self._transport: asyncio.SubprocessTransport | None = None
        self._older = psutil.pids()
        self._finished = asyncio.Event()

    async def start(self, command: Sequence[str], folder: str, variables: Mapping[str, str]) -> None:
        """Start `command` in `folder` with these `variables`, or raise OSError."""
        await asyncio.get_running_loop().subprocess_exec(
            lambda: self,
            *command,
            stdin=subprocess.DEVNULL,
            cwd=folder,
            env={**variables, cleaner.MARK: self._mark},
            start_new_session=True,
        )

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport
        self._cleaner.tell(f"+{transport.get_pid()}")

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if self.output.size < MOST_BYTES:
            self.output.add(fd, data)
        else:
            self._on_flood()

    def process_exited(self) -> None:
        assert self._transport
        self.status = self._transport.get_returncode()
        self._on_exit()

    def connection_lost(self, error: Exception | None) -> None:
        self._finished.set()

    def memory(self) -> int:
        """The bytes that it holds now, with its children."""
        with suppress(psutil.Error):
            if self._transport:
                process = psutil.Process(self._transport.get_pid())
                return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
        return 0

    async def close(self) -> None:
        """End it and all that it started, and take in the last of its output."""
        if self._transport:
            group = self._transport.get_pid()
            cleaner.kill([group], self._mark, self._older)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._finished.wait(), _LAST_OUTPUT)
            self._transport.close()
            self._cleaner.tell(f"-{group}")
        self.output.add_files(self.out.parent)
        shutil.rmtree(self.out.parent, ignore_errors=True)
