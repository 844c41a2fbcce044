"""The commands about games and their questions: games, prompt, check, questions and ask."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from click.exceptions import Exit

from playproof.cli.options import AsJson, Command, GameName, PlayerName
from playproof.cli.parameters import Argument, Option
from playproof.cli.streams import keep_stdout_for_json, results


def games(
    game: Annotated[str | None, Argument(metavar="[GAME]", help="One game, in full.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the games, or one game's levels, settings and facts."""
    from playproof.cli.output import emit
    from playproof.games import find, names
    from playproof.report.listings import card, print_game, print_games

    if game is None:
        emit([card(find(name)) for name in names()], as_json, print_games)
    else:
        emit(card(find(game)), as_json, print_game)


def prompt(game: GameName, as_json: AsJson = False) -> None:
    """Print a game's instructions, to edit for --instructions."""
    from playproof.cli.output import emit
    from playproof.core.prompt import editable
    from playproof.games import find

    keep_stdout_for_json()
    emit(editable(find(game)), as_json, lambda text: print(text, end="", file=results(), flush=True))


def arcade(
    hidden: Annotated[
        int | None, Option("--hidden", "--seed", metavar="N", help="A secret seed for a whole new test.")
    ] = None,
) -> None:
    """Take the arcade test through standard input and output."""
    from playproof.cli.output import json_line
    from playproof.games.arcade.lines import converse

    converse(hidden, sys.stdin.buffer, json_line)


def check(game: GameName, as_json: AsJson = False, **options: Any) -> None:
    """Find what would make a game's results false, and how to fix it."""
    from playproof.api.checking import check
    from playproof.cli.output import emit
    from playproof.report.listings import print_findings

    problems = check(game, **options)
    emit({"findings": problems}, as_json, lambda _: print_findings(game, problems))
    raise Exit(1 if problems else 0)


def solve(game: GameName, as_json: AsJson = False, **options: Any) -> None:
    """Search each level: can it be finished, and in how many moves?"""
    from playproof import api
    from playproof.cli.output import emit, progress
    from playproof.report.listings import print_solved

    with progress() as report:
        result = api.solve(game, progress=report, **options)
    emit(result, as_json, print_solved)


def questions(game: GameName, as_json: AsJson = False, **options: Any) -> None:
    """Sample questions as JSON Lines, with the right options."""
    from playproof.cli.output import json_line
    from playproof.experiments.questions import sample_questions
    from playproof.games import find
    from playproof.spec.options import Options, parse_options
    from playproof.spec.player import PlayerSpec
    from playproof.spec.run import EPISODES, make_spec

    keep_stdout_for_json()
    parsed = parse_options(Options, options)
    lines = sample_questions(
        make_spec(find(game), PlayerSpec("perfect"), parsed), parsed.episodes or EPISODES
    )
    for value in [list(lines)] if as_json else lines:
        json_line(value)


def ask(
    file: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="Questions or System One request bodies, as JSON Lines, indented, or in an array; "
            "- is standard input.",
        ),
    ],
    player: PlayerName,
    reorder: Annotated[
        bool,
        Option(
            "--reorder/--no-reorder",
            help="Where right is given, ask again with another option first: a second call.",
        ),
    ] = True,
    summary: Annotated[
        Path | None, Option(metavar="FILE", help="Write accuracy, calibration and order sensitivity as JSON.")
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Answer questions with no game. Where the right answers are given, audit the player on them."""
    from playproof.cli.output import json_line, json_list, message
    from playproof.core.errors import BadInput
    from playproof.execution.model_pool import ModelPool
    from playproof.experiments import ask as asking
    from playproof.report.asked import check_summary, sentences, write_summary
    from playproof.spec.options import Limits, parse_options

    keep_stdout_for_json()
    player_spec, models = asking.answerer(player), ModelPool(parse_options(Limits, options))
    try:
        # Never closed: a thread may still be waiting on it when the command ends.
        lines = open(sys.stdin.fileno() if file == "-" else file, "rb", closefd=file != "-")  # noqa: SIM115
    except OSError as error:
        raise BadInput(f"{file} cannot be read: {error.strerror}") from None
    if summary:
        check_summary(summary, lines)
    with json_list() if as_json else nullcontext(json_line) as write:
        if player_spec.config:
            known = file != "-" and Path(file).is_file()
            models.announce(
                asking.estimate(models.prepare(player_spec).model, Path(file) if known else None, reorder)
            )
        totals = asking.ask(models, player_spec, lines, write, message, reorder)
    for sentence in sentences(totals):
        message(sentence)
    if summary:
        write_summary(totals, summary)
    if totals.stopped or totals.unusable:
        message(
            f"Stopped: {totals.stopped}."
            if totals.stopped
            else f"No usable reply: {totals.unusable:,} lines."
        )
    raise Exit(3 if totals.stopped or totals.unusable else 2 if totals.bad_lines else 0)


COMMANDS: tuple[Command, ...] = (games, prompt, questions, ask, check, solve, arcade)
