"""Runs, audits and comparisons in the terminal."""

from playproof.analysis.compare import Comparison
from playproof.analysis.compare_several import RankedComparison
from playproof.analysis.results_file.comparison import FileComparison
from playproof.analysis.run_result import RunResult
from playproof.analysis.search_summary import SearchSummary
from playproof.analysis.sentence import percent
from playproof.core.text import counted
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.improve.result import ImproveResult
from playproof.players.found import AUTO
from playproof.report.console import grid, paragraph, say, section
from playproof.report.deep import print_deep
from playproof.report.details import about_rungs, calls_and_cost, details_of, difference_rows, file_details
from playproof.report.ranking import print_ranking
from playproof.report.tables import print_measures, print_scores
from playproof.spec.command_line import setting

_STYLES = {"better": "bold green", "worse": "bold red", "same": "bold", "unclear": "bold yellow"}
# The details that say who deserves credit.
_IN_BRIEF = ("Model", "Other roles", "Opponent", "Decided by", "Answered by")


def print_run(result: RunResult) -> None:
    _print_heading("Run", result)
    totals = {"all levels": result} if len(result.levels) > 1 else {}
    print_scores("level", {**totals, **result.levels}, result.scale)
    say()
    print_measures({"mean": result})
    grid(details_of(result))
    _print_notes(result)
    _print_found_rule(result.player, result.rule, result.search)


def print_audit(result: AuditResult, brief: bool) -> None:
    """Print the ladder, then details, then the verdict. If `brief`, only what bears on the verdict."""
    own = result.ladder[result.player]
    _print_heading("Audit", own)
    controls = dict.fromkeys(result.controls, "control")
    marks = {result.player: "under test", result.baseline: "to beat"} | controls
    print_scores("player", result.ladder, result.scale, marks)
    explained = [f"{name}: {about}" for name, about in about_rungs(result).items()]
    say(f"  {'; '.join(explained)}", "dim")
    say()
    if not brief:
        beside = (result.player, *(controls or [result.baseline]))
        print_measures({name: result.ladder[name] for name in beside}, result.controls)
    grid(_audit_details(result, brief))
    _print_notes(own)
    if not brief:
        section("What the game could add", ([line] for line in result.missing))
    if not brief or result.ladder[result.baseline].rule:
        _print_found_rule(AUTO, result.found_rule, result.search)
    elif result.search:
        paragraph(result.search.summary)
    if result.deep:
        print_deep(result.deep, brief)
    print_verdict(result, so_far=result.status != "finished")
    if result.learning:
        say(result.learning, "bold")


def _audit_details(result: AuditResult, brief: bool) -> list[tuple[str, str]]:
    own = result.ladder[result.player]
    details = [row for row in details_of(own) if row[0] in _IN_BRIEF or not brief]
    if result.calls and (brief or result.calls > own.calls):
        details.append(("The whole audit", calls_and_cost(result.calls, result.cost_usd)))
    if result.changes:
        details.append(("Changed", "; ".join(result.changes)))
    across, places = None if brief else result.across_levels, result.scale.places
    details += difference_rows(f"Lead over {result.baseline}", result.difference, across, places=places)
    if result.versus_random:
        details.append(("Against random", result.versus_random))
    for name, control in result.controls.items():
        for title, gap in difference_rows(f"Lead over {name}", control.difference, places=places):
            details.append((title, f"{gap}: {control.verdict}"))
    return details


def print_comparison(result: Comparison | RankedComparison) -> None:
    if isinstance(result, RankedComparison):
        say(result.title, "bold")
        say()
        print_ranking(result.ranking, result.scale, result.pick, result.legend)
        for note in result.notes:
            paragraph(note)
        paragraph(result.summary, "bold")
        return
    episodes, notes = counted(result.episodes, "shared episode"), result.caveats
    if isinstance(result, FileComparison):
        episodes = (
            f"{episodes if result.paired else 'unpaired episodes'} of {counted(result.levels, 'level')}"
        )
        details, notes = file_details(result), result.notes
    else:
        details = difference_rows(
            "On these levels", result.difference, result.across_levels, result.p, result.scale.places
        )
        details.append(("Changed", "; ".join(result.changes) or "nothing that is recorded"))
    say(f"{result.a} minus {result.b}, on {episodes}", "bold")
    say()
    grid(details)
    for note in notes:
        paragraph(note)
    print_verdict(result, result.so_far)


def print_verdict(result: AuditResult | Comparison | ImproveResult, so_far: bool) -> None:
    caveat = " (so far)" if so_far else ""
    paragraph(f"Verdict: {result.verdict}{caveat}", _STYLES[result.verdict])
    say(result.summary, "bold")


def _print_found_rule(name: str, lines: list[str] | None, search: SearchSummary | None) -> None:
    title = f"{name} was found by search. Each line narrows the options."
    section(title, ((f"{number}.", line) for number, line in enumerate(lines or (), 1)))
    if search:
        paragraph(search.summary)


def _print_heading(kind: str, result: RunResult) -> None:
    name = f" ({result.name})" if result.name else ""
    say(f"{kind} {result.run}{name}: {result.player} on {result.game}", "bold")
    if settings := [setting(key, value) for key, value in result.settings.items() if value is not None]:
        say(" ".join(settings), "dim")
    say()


def _print_notes(result: RunResult) -> None:
    if bad := result.unusable:
        paragraph(
            f"Unusable replies: {bad.replies:,}, which is {percent(bad.share)} of all replies.", "yellow"
        )
        if bad.example:
            say(f"The last one: {bad.example}")
        if bad.unfinished_episodes:
            say(
                f"They left {bad.unfinished_episodes:,} episodes unfinished, and the intervals cover "
                "those scoring the worst or the best. With --on-invalid rule plain code answers "
                "instead, and with --on-invalid lose they score the worst."
            )
    for note in result.notes:
        paragraph(note)
