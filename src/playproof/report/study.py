"""A study in the terminal."""

from collections.abc import Iterator, Mapping

from playproof.analysis.sentence import listed
from playproof.experiments.study.result import ArmResult, Contrast, StudyResult
from playproof.report.console import grid, paragraph, say, table
from playproof.report.details import money, sources
from playproof.report.tables import score_cells, win_cells


def print_shipped(titles: Mapping[str, str]) -> None:
    grid(titles.items())
    paragraph(
        "Play one with `playproof study NAME --player P`, or your own with `playproof study FILE.toml`."
    )


def print_study(result: StudyResult) -> None:
    name = f" ({result.name})" if result.name else ""
    say(f"Study {result.run}{name}: {result.title}", "bold")
    if result.about:
        say(" ".join(result.about.split()), "dim")
    say()
    table(_arm_rows(result.arms))
    say()
    grid(_details(result))
    if result.comparisons:
        say()
        table(map(_comparison_row, result.comparisons))
        if (family := len(result.comparisons)) > 1:
            say(f"  These intervals are widened so that all {family} hold together 95% of the time.", "dim")
    published = [(name, figure) for name, arm in result.arms.items() for figure in arm.published]
    if published:
        paragraph(" ".join(f"Published, and not measured here. {result.source}".split()), "bold")
        grid((name, f"{figure.by}: {figure.note}") for name, figure in published if figure.note)
    for note in _notes(result):
        paragraph(note)


def _arm_rows(arms: Mapping[str, ArmResult]) -> Iterator[dict[str, str]]:
    measures = dict.fromkeys(name for arm in arms.values() for name in arm.measures)
    group = ""
    for name, arm in arms.items():
        if arm.group and arm.group != group:
            yield {"arm": f"{arm.group}:"}
        group, result = arm.group, arm.result
        row = {
            "arm": ("  " if group else "") + name + (" *" if arm.reused else ""),
            **score_cells(result.score, result.scale),
            "published": ", ".join(f"{p.score:.2f} {p.by}" for p in arm.published if p.score is not None),
            **win_cells(result),
        }
        for measure in measures:
            found = result.measures.get(measure) if measure in arm.measures else None
            row[f"{measure} "] = f"{found.mean:.2f}" if found else ""
        if result.provenance:
            row |= {
                "calls ": f"{result.calls:,}",
                "tokens a call ": f"{result.input_tokens // result.calls:,}" if result.input_tokens else "",
                "confidence ": "" if arm.confidence is None else f"{arm.confidence:.2f}",
                "cost an episode ": money(result.cost_per_episode_usd, "?"),
                "paid now ": money(arm.paid_now, "?"),
            }
        yield row


def _details(result: StudyResult) -> Iterator[tuple[str, str]]:
    for source in sources(result):
        if source.version:
            yield "Model", f"{source.player}: {source}"
    if sources(result):
        now = (
            "" if result.paid_now == result.cost_usd else f", of which {money(result.paid_now)} was paid now"
        )
        yield "In all", f"{result.calls:,} calls, for {money(result.cost_usd)}{now}"
        yield "Cost", "an episode's cost counts every answer at list price, cached or not"
    if any(arm.reused for arm in result.arms.values()):
        yield "*", "stored earlier, and not played again"
    yield "One arm", f"playproof show '{result.run}/{next(iter(result.arms))}'"


def _comparison_row(contrast: Contrast) -> dict[str, str]:
    found = contrast.comparison
    gap = found.difference
    more = f": about {found.more_episodes:,} more episodes" if found.more_episodes else ""
    return {
        "comparison": f"{found.a} - {found.b}" + (f", in {contrast.measure}" if contrast.measure else ""),
        "difference ": found.scale.text(gap.mean, "+") if gap else "-",
        "interval": f"{found.scale.text(gap.low, '+')} to {found.scale.text(gap.high, '+')}" if gap else "",
        "verdict": found.verdict + (" (so far)" if found.so_far else "") + more,
    }


def _notes(result: StudyResult) -> Iterator[str]:
    for why in dict.fromkeys(result.left_out.values()):
        arms = [repr(name) for name, its in result.left_out.items() if its == why]
        yield f"Left out, since {why}: {listed(arms)}."
    for name, arm in result.arms.items():
        if bad := arm.result.unusable:
            left = f", which left {bad.unfinished_episodes:,} episodes unfinished: see --on-invalid"
            yield f"{name!r} had {bad.replies:,} unusable replies{left if bad.unfinished_episodes else ''}."
    yield from result.notes
