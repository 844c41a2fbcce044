"""What to try after an audit, as commands that work as they are printed."""

import shlex
import shutil
import sys
from itertools import count, islice
from pathlib import Path

from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput
from playproof.experiments.audit.deep_experiment import why_not_deep
from playproof.experiments.audit.record import audit_of
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.improve.result import ImproveResult
from playproof.report.commands import audit_options
from playproof.report.console import say
from playproof.spec.command_line import command, options_of
from playproof.storage.records import Run
from playproof.storage.store import Store

_MOST_IN_BRIEF = 3
Steps = dict[str, list[str]]  # the commands, by what they are for


def program() -> str:
    """This program, as the user's shell can find it."""
    called = sys.argv[0]
    if called.endswith("__main__.py"):
        return shlex.join([sys.executable, "-m", "playproof"])
    on_path = shutil.which("playproof")
    if on_path and Path(on_path).resolve() == Path(called).resolve():
        return "playproof"
    return shlex.quote(called)


def print_next_steps(result: AuditResult, brief: bool) -> None:
    """Print the steps, most useful first. If `brief`, there are three, and one is `show` for the rest."""
    with Store() as store:
        run = store.find(result.run)
    audit = audit_of(run)
    try:
        configured = run.spec.load_game()
    except BadInput:  # the game has changed or gone, so it can be neither played nor drawn
        configured = None
    playable = configured if _can_be_typed_again(run) else None

    steps: Steps = {}
    if playable and (not audit.against or audit.baseline_plays_on or audit.baseline_can_restart):
        steps |= _more_episodes(run, result)
    if result.best_found and result.ladder[result.baseline].rule_code and result.verdict != "better":
        code = "rule that was found" if result.verdict == "unclear" else "code that does as well"
        steps[f"Keep the {code}"] = [f"{program()} export {run.ref} --to {_unused_name('rule', '.py')}"]
    if brief:
        more = ", what your game could add" if result.missing else ""
        steps[f"See the details{more} and more to try"] = [f"{program()} show {run.ref}"]
    if playable and not (result.deep or audit.against or why_not_deep(run.spec)):
        steps |= _deep_audit(run)
    steps["Write a report to share, as one page"] = [
        f"{program()} export {run.ref} --to {_unused_name('report', '.html')}"
    ]
    if playable and run.spec.player.config and result.verdict != "better" and not audit.against:
        steps["Search for a better prompt and set of facts"] = [command("improve", run.spec, {}, program())]
    steps["Go through the first episode"] = [f"{program()} show {run.ref} --episode 0"]
    if configured and configured.game.draw:
        gif = _unused_name("episode", ".gif")
        steps["Watch the first episode"] = [f"{program()} replay {run.ref} --episode 0 --gif {gif}"]
    if playable:
        steps |= _other_audits(run, result, playable)
    _print_steps(steps, brief)


def print_after_improving(result: ImproveResult) -> None:
    """Print how to play and keep the winner, unless it lost its test."""
    if result.status != "finished":
        return
    steps: Steps = {}
    if result.edits and result.verdict != "worse":
        steps["Play the winner"] = [result.command.replace("playproof ", f"{program()} ", 1)]
    if result.diff and result.verdict != "worse":
        file = _unused_name("instructions", ".txt")
        steps["Keep its instructions, for --instructions"] = [f"{program()} export {result.run} --to {file}"]
    steps["Write a report to share, as one page"] = [
        f"{program()} export {result.run} --to {_unused_name('report', '.html')}"
    ]
    _print_steps(steps, brief=False)


def _print_steps(steps: Steps, brief: bool) -> None:
    say()
    say("Try next", "bold")
    for why, commands in islice(steps.items(), _MOST_IN_BRIEF if brief else None):
        say(f"  # {why}", "dim", wrap=False)
        for line in commands:
            say(f"  {line}", wrap=False)


def _can_be_typed_again(run: Run) -> bool:
    """Whether a command can name the audit's player and instructions."""
    file = run.spec.prompt_file
    return not run.spec.player.name.startswith("function:") and (file is None or Path(file).is_file())


def _audit(run: Run, **options: object) -> str:
    """The command for an audit of the same game and player, with these options."""
    return command("audit", run.spec, options, program())


def _more_episodes(run: Run, result: AuditResult) -> Steps:
    wanted = [result.more_episodes, *(control.more_episodes for control in result.controls.values())]
    more = max(episodes or 0 for episodes in wanted)
    if not more:
        return {}
    rounds = (result.episodes + more) // len(run.spec.levels)
    return {"Settle it with more episodes": [_audit(run, **audit_options(run) | {"episodes": rounds})]}


def _deep_audit(run: Run) -> Steps:
    why = "Find out where the score comes from, and which facts matter"
    if any(player.config and player.config.charges for player in run.spec.models()):
        why += " (add --dry-run to see its cost first)"
    return {why: [_audit(run, deep=True)]}


def _other_audits(run: Run, result: AuditResult, configured: ConfiguredGame) -> Steps:
    spec, steps = run.spec, Steps()
    # A baseline that cannot play further episodes would seldom settle the question.
    if spec.player.config and spec.repeatable and not configured.conditions.help.unprompted:
        prompt = _unused_name("prompt", ".txt")
        if spec.prompt_file:
            start = f"cp {shlex.quote(spec.prompt_file)} {prompt}"
        else:
            start = f"{program()} prompt {shlex.quote(spec.address)} > {prompt}"
        steps[f"Edit {prompt}, and learn whether the edit helped"] = [
            start,
            _audit(run, instructions=prompt, against=run.ref),
        ]
    if not options_of(spec):
        suggestions = configured.game.staging.suggestions
        steps |= {why: [f"{_audit(run)} {flags}"] for why, flags in suggestions.items()}
    if not any(source.label == "REAL JEV" for source in result.ladder[result.player].provenance):
        why = "See what it would cost to audit Jev, TypeSafe's hosted model (playing needs TYPESAFE_API_KEY)"
        steps[why] = [_audit(run, player="jev", dry_run=True)]
    return steps


def _unused_name(stem: str, suffix: str) -> str:
    """A file name that will overwrite nothing."""
    names = (f"{stem}{number if number > 1 else ''}{suffix}" for number in count(1))
    return next(name for name in names if not Path(name).exists())
