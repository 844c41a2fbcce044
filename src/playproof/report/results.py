"""Runs, audits and comparisons in the terminal."""

from playproof.analysis.compare import Comparison
from playproof.analysis.results_file.comparison import FileComparison
from playproof.analysis.run_result import RunResult
from playproof.analysis.sentence import percent
from playproof.core.text import counted
from playproof.experiments.audit.result import AuditResult
from playproof.report.console import grid, say
from playproof.report.deep import print_deep
from playproof.report.details import details_of, difference_rows, file_details, money
from playproof.report.tables import print_measures, print_scores
from playproof.spec.command_line import setting

_STYLES = {"better": "bold green", "worse": "bold red", "same": "bold", "unclear": "bold yellow"}


def print_run(result: RunResult) -> None:
    _heading("Run", result)
    rows = {"all levels": (result.score, result.completed, result.finished)} if len(result.levels) > 1 else {}
    rows |= {name: (level.score, level.completed, level.finished) for name, level in result.levels.items()}
    print_scores("level", rows, result.scale, result.can_win)
    say()
    print_measures({"mean": result})
    grid(details_of(result))
    _notes(result)
    _found_rule(result.rule)


def print_audit(result: AuditResult) -> None:
    own = result.ladder[result.player]
    _heading("Audit", own)
    rows = {name: (rung.score, rung.completed, rung.finished) for name, rung in result.ladder.items()}
    controls = dict.fromkeys(result.controls, "control")
    can_win = any(rung.can_win for rung in result.ladder.values())
    print_scores(
        "player",
        rows,
        result.scale,
        can_win,
        {result.player: "under test", result.baseline: "to beat"} | controls,
    )
    say()
    print_measures(
        {name: result.ladder[name] for name in (result.player, *(controls or [result.baseline]))},
        result.controls,
    )
    details = list(details_of(own))
    others = result.calls - own.calls
    details += [("Other rungs", f"{others:,} calls; {money(result.cost_usd)} paid in all")] * bool(others)
    details += [("Changed", "; ".join(result.changes))] * bool(result.changes)
    details += difference_rows(
        f"Minus {result.baseline}", result.difference, result.across_levels, places=result.scale.places
    )
    details += [("Against random", result.versus_random)]
    for name, control in result.controls.items():
        details += [
            (title, f"{gap}: {control.verdict}")
            for title, gap in difference_rows(f"Minus {name}", control.difference)
        ]
    grid(details)
    _notes(own)
    if result.missing:
        say()
        say("What the game could add", "bold")
        grid([line] for line in result.missing)
    _found_rule(result.found_rule)
    if result.deep:
        print_deep(result.deep)
    if "overlap" in result.ladder and result.player != "overlap":
        say()
        say(f"{result.player} is a phrase matcher, and overlap is the same matching with no model.")
    say()
    say(f"Verdict: {result.verdict}" + " (so far)" * (result.status == "stopped"), _STYLES[result.verdict])
    say(result.summary, "bold")
    if result.learning:
        say(result.learning, "bold")


def print_comparison(result: Comparison) -> None:
    if isinstance(result, FileComparison):
        _print_file_comparison(result)
        return
    say(f"{result.a} minus {result.b}, on {counted(result.episodes, 'shared episode')}", "bold")
    say()
    details = difference_rows(
        "On these levels", result.difference, result.across_levels, result.p, result.scale.places
    )
    grid([*details, ("Changed", "; ".join(result.changes) or "nothing that is recorded")])
    _verdict(result)


def _print_file_comparison(result: FileComparison) -> None:
    how = f"{counted(result.episodes, 'shared episode')}" if result.paired else "unpaired episodes"
    say(f"{result.a} minus {result.b}, on {how} of {counted(result.levels, 'level')}", "bold")
    say()
    grid(file_details(result))
    for note in result.notes:
        say()
        say(note)
    _verdict(result)


def _verdict(result: Comparison) -> None:
    say()
    say(f"Verdict: {result.verdict}", _STYLES[result.verdict])
    say(result.summary, "bold")


def _found_rule(lines: list[str] | None) -> None:
    if lines:
        say()
        say(
            "rule:auto, found with no model. Each line narrows the options, and chance does the rest.",
            "bold",
        )
        grid((f"{number}.", line) for number, line in enumerate(lines, 1))


def _heading(kind: str, result: RunResult) -> None:
    name = f" ({result.name})" if result.name else ""
    say(f"{kind} {result.run}{name}: {result.player} on {result.game}", "bold")
    if settings := [setting(key, value) for key, value in result.settings.items() if value is not None]:
        say(" ".join(settings), "dim")
    say()


def _notes(result: RunResult) -> None:
    if bad := result.unusable:
        say()
        say(f"Unusable replies: {bad.replies:,}, which is {percent(bad.share)} of all replies.", "yellow")
        if bad.example:
            say(f"The last one: {bad.example}")
        if bad.unfinished_episodes:
            say(
                f"They left {bad.unfinished_episodes:,} episodes unfinished, and the intervals cover "
                "those scoring the worst or the best. With --on-invalid rule plain code answers "
                "instead, and with --on-invalid lose they score the worst."
            )
    for note in result.notes:
        say()
        say(note)
