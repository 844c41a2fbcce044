"""What to try after a result, as commands that work as they are printed."""

import shlex
import shutil
import sys
from pathlib import Path

from playproof.core.errors import BadInput
from playproof.experiments.audit.ladder import audit_of
from playproof.experiments.audit.result import AuditResult
from playproof.report.console import say
from playproof.spec.command_line import as_flags, options_of
from playproof.storage.store import Store


def program() -> str:
    """This program, as the user's shell can find it."""
    called = sys.argv[0]
    if called.endswith("__main__.py"):
        return shlex.join([sys.executable, "-m", "playproof"])
    on_path = shutil.which("playproof")
    if on_path and Path(on_path).resolve() == Path(called).resolve():
        return "playproof"
    return shlex.quote(called)


def print_next_steps(result: AuditResult) -> None:
    with Store() as store:
        run = store.find(result.run)
    spec, against, me = run.spec, audit_of(run).against, program()
    gif, prompt = _unused("episode", ".gif"), _unused("prompt", ".txt")
    try:
        configured = spec.load_game()
    except BadInput:  # the game has changed or gone, so none of this would work
        return
    game = shlex.quote(spec.address)
    audit = f"{me} audit {game}"
    options = as_flags(options_of(spec) | {"instructions": None})
    same = audit + as_flags({"player": spec.player.name}) * (spec.player.name != "local") + options
    steps = {
        "Go through its first episode": [
            *[f"{me} replay {result.run} --episode 0 --gif {gif}"] * bool(configured.game.draw),
            f"{me} show {result.run} --episode 0",
        ],
        "Write all this as one page to share": [
            f"{me} export {result.run} --to {_unused('report', '.html')}"
        ],
    }
    if not spec.player.name.startswith("function:"):  # which only Python can name again
        wanted = [result.more_episodes, *(control.more_episodes for control in result.controls.values())]
        if more_episodes := max(episodes or 0 for episodes in wanted):
            rounds = (result.episodes + more_episodes) // len(spec.levels)
            given = {"instructions": spec.prompt_file, "against": against, "episodes": rounds}
            margin = None if audit_of(run).margin_from_scores else result.margin
            steps["Settle it with more episodes"] = [f"{same}{as_flags(given | {'margin': margin})}"]
        if not result.deep and not against:
            price = " (add --dry-run to see its cost first)" * any(
                player.config and player.config.charges for player in spec.models()
            )
            steps[f"Find out where the score comes from, and which facts matter{price}"] = [
                f"{same}{as_flags({'instructions': spec.prompt_file})} --deep"
            ]
        if spec.player.config and not configured.conditions.help.unprompted:
            start = f"cp {shlex.quote(spec.prompt_file)}" if spec.prompt_file else f"{me} prompt {game} >"
            steps[f"Edit {prompt}, and learn whether the edit helped"] = [
                f"{start} {prompt}",
                f"{same} --instructions {prompt} --against {result.run}",
            ]
        if not options:
            steps |= {why: [f"{same} {more}"] for why, more in configured.game.staging.suggestions.items()}
    if not any(source.label == "REAL JEV" for source in result.ladder[result.player].provenance):
        steps["See what auditing Jev would cost (playing needs TYPESAFE_API_KEY)"] = [
            f"{audit} --player jev{options} --dry-run"
        ]
    say()
    say("Try next", "bold")
    for why, commands in steps.items():
        say(f"  # {why}", "dim", wrap=False)
        for command in commands:
            say(f"  {command}", wrap=False)


def _unused(stem: str, suffix: str) -> str:
    """A file name that will overwrite nothing."""
    names = (f"{stem}{number if number > 1 else ''}{suffix}" for number in range(1, sys.maxsize))
    return next(name for name in names if not Path(name).exists())
