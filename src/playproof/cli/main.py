import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from playproof.cli import asking, playing, reading, serving, streams
from playproof.core import watchdog
from playproof.core.errors import BadInput, ChecksFailed, Stop

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,  # plain help starts in half the time
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

for command in (*playing.COMMANDS, *reading.COMMANDS, *asking.COMMANDS, *serving.COMMANDS):
    app.command()(command)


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
