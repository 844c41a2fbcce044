"""The `playproof` command: its subcommands, and the exit status of each kind of error."""

import atexit
import gc
import os
import sys
from typing import Any

import click

from playproof.cli import asking, improving, playing, reading, serving, streams
from playproof.cli.options import Command, with_flags
from playproof.cli.parameters import command_for
from playproof.core import watchdog
from playproof.core.errors import BadInput, ChecksFailed, ProgramFault, Stop

_COMMANDS: dict[str, Command] = {
    command.__name__: command
    for module in (playing, improving, reading, asking, serving)
    for command in module.COMMANDS
}


class _Commands(click.Group):
    """The subcommands. Only the chosen one gets its flags, so that playproof starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[Any, Any, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        return name, command_for(with_flags(_COMMANDS[name])) if name else command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(130)  # click's own status, 1, would mean a failed requirement


@click.group(
    cls=_Commands,
    commands=[click.Command(name, help=command.__doc__) for name, command in _COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="playproof", message="%(version)s", help="Print the version.")
def app() -> None:
    """Let any model play games, and learn whether it adds anything over a few lines of code.

    Start with: playproof audit GAME
    """


def main() -> None:
    # Together these save two fifths of a short command's CPU: idle BLAS threads spin, and the
    # collector walks every imported module, both while they load and at exit.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    streams.set_stdout_aside()
    watchdog.own_the_process()
    try:
        _run()
    except SystemExit as end:
        if watchdog.has_stalled:  # Python would wait for the game's threads
            streams.results().flush()
            os._exit(end.code if isinstance(end.code, int) else 1)
        raise


def _run() -> None:
    try:
        app(prog_name="playproof")
    except (BadInput, Stop) as error:
        from playproof.cli.output import message

        said = f"playproof: {error}"
        for line in said.splitlines() if isinstance(error, ProgramFault) else [said]:
            message(line)
        sys.exit(1 if isinstance(error, ChecksFailed) else 2 if isinstance(error, BadInput) else 3)
