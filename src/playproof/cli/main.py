"""The `playproof` command: its subcommands, and the exit status of each kind of error."""

import atexit
import gc
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from playproof.cli import asking, playing, reading, serving, streams
from playproof.cli.options import Command, with_flags
from playproof.core import watchdog
from playproof.core.errors import BadInput, ChecksFailed, Stop

_COMMANDS: dict[str, Command] = {
    command.__name__: command for module in (playing, reading, asking, serving) for command in module.COMMANDS
}


class _LazyCommands(TyperGroup):
    """A group that builds the flags of the chosen command alone, so that playproof starts quickly."""

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[Any, Any, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if name in _COMMANDS:
            chosen = typer.Typer(add_completion=False, rich_markup_mode=None)
            chosen.command()(with_flags(_COMMANDS[name]))
            command = typer.main.get_command(chosen)
        return name, command, rest


app = typer.Typer(
    cls=_LazyCommands,
    no_args_is_help=True,
    rich_markup_mode=None,  # plain help starts in half the time
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

for _name, _command in _COMMANDS.items():
    app.command(_name, help=_command.__doc__)(lambda: None)  # only for the list of commands


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("playproof"))
        raise typer.Exit


@app.callback()
def _playproof(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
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

        message(f"playproof: {error}")
        sys.exit(1 if isinstance(error, ChecksFailed) else 2 if isinstance(error, BadInput) else 3)
