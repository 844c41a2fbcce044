"""`playproof.improve`, and the winner's instructions as a file."""

import os
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from playproof import games
from playproof.api.files import replacing
from playproof.api.naming import RunLike
from playproof.api.players import PlayerLike, named_one, with_opponent_named
from playproof.api.preparing import ready, spec_for, start
from playproof.api.reading import show
from playproof.api.signatures import with_options
from playproof.core.errors import BadInput
from playproof.core.seats import EACH
from playproof.execution.runner import Runner
from playproof.execution.scheduler import ProgressCallback
from playproof.experiments.audit.ladder import with_audit_settings
from playproof.experiments.found_rules import with_found_rules
from playproof.experiments.improve.experiment import ImproveExperiment, planner_named, search_and_test
from playproof.experiments.improve.result import ImproveResult
from playproof.games import GameLike
from playproof.models.client.forecast import Forecast
from playproof.spec.options import ImproveOptions, parse_options

_HINT_EFFORT = 0.25  # of the search for a rule, where that only supplies sentences


@with_options
def improve(
    game: GameLike, player: PlayerLike = "local", *, progress: ProgressCallback | None = None, **options: Any
) -> ImproveResult | Forecast:
    """Search for a better prompt, set of facts, wording and gate, and test the winner on fresh seeds.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID", or what
            `playproof.game` made.
        player: A name such as "local", "jev" or "ollama:MODEL", or a function that takes a `Question` and
            returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.

    Returns:
        The `verdict` and the `difference` of the winner minus the start, the `sources` of any gain, and the
        winner's `instructions`, `drop`, `set`, `gate` and `command`. With `dry_run`, only the estimate.

    Example:
        result = playproof.improve("dino", "overlap", episodes=20, max_cost=0.50)
        print(result.summary, result.command)
    """
    chosen, functions = named_one(player)
    parsed = parse_options(ImproveOptions, with_opponent_named(options, functions))
    if parsed.opponent == EACH:
        raise BadInput(f"improve has one player, so it needs an --opponent other than {EACH}")
    planner = planner_named(parsed.planner)
    with Runner(parsed, progress, functions) as runner:
        settings = with_audit_settings(runner.store, games.find(game), parsed).set
        parsed = replace(parsed, set=settings, planner=None)  # a game's own planner is named with --role
        if planner and not parsed.dry_run:
            runner.models.prepare(planner)
        search, test = search_and_test(spec_for(game, chosen, parsed))
        test = ready(runner, test, parsed)
        if search.levels == test.levels:
            search = replace(test, seed=search.seed)
        else:  # the rule that the search learns from must not know the test's levels
            search = ready(runner, search, parsed)
        if not (search.search or parsed.dry_run or "text" in search.demands or "instructions" in parsed.keep):
            search = with_found_rules(runner, search, _HINT_EFFORT)
        experiment = ImproveExperiment.planned(runner, search, test, planner, parsed)
        return start(runner, experiment, parsed)


def write_instructions(run: RunLike, to: str | os.PathLike[str]) -> None:
    """Write the winner's instructions, from the improvement `run`, `to` a file for --instructions."""
    result = show(run)
    if not (isinstance(result, ImproveResult) and result.instructions_file):
        raise BadInput(f"{result.run} has no winner's instructions: those come from `playproof improve`")
    with replacing(Path(to)) as draft:
        draft.write_text(result.instructions, encoding="utf-8")
