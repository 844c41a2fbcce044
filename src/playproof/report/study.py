"""A study in the terminal."""

from collections.abc import Iterator, Mapping, Sequence

from playproof.analysis.sentence import listed
from playproof.core.text import dollars
from playproof.experiments.study.result import ArmResult, Contrast, StudyResult
from playproof.report.console import grid, say


def print_shipped(titles: Mapping[str, str]) -> None:
    grid(titles.items())
    say()
    say("Play one with `playproof study NAME --player P`, or your own with `playproof study FILE.toml`.")


def print_study(result: StudyResult) -> None:
    name = f" ({result.name})" if result.name else ""
    say(f"Study {result.run}{name}: {result.title}", "bold")
    if result.about:
        say(" ".join(result.about.split()), "dim")
    say()
    _table(list(_arm_rows(result.arms)))
    say()
    grid(_details(result))
    if result.comparisons:
        say()
        _table([_comparison_row(each) for each in result.comparisons])
        if (family := len(result.comparisons)) > 1:
            say(f"  These intervals are widened so that all {family} hold together 95% of the time.", "dim")
    _published(result)
    for note in _notes(result):
        say()
        say(note)


def _table(rows: Sequence[Mapping[str, str]]) -> None:
    """With only the columns that hold something."""
    headings = [
        name for name in dict.fromkeys(n for row in rows for n in row) if any(r.get(name) for r in rows)
    ]
    grid(([row.get(name, "") for name in headings] for row in rows), headings)


def _arm_rows(arms: Mapping[str, ArmResult]) -> Iterator[dict[str, str]]:
    measures = dict.fromkeys(name for arm in arms.values() for name in arm.measures)
    group = ""
    for name, arm in arms.items():
        if arm.group and arm.group != group:
            yield {"arm": f"{arm.group}:"}
        group, result = arm.group, arm.result
        score = result.score
        row = {
            "arm": "  " * bool(group) + name + " *" * arm.reused,
            "score ": result.scale.text(score.mean) if score else "-",
            "95% interval": f"{result.scale.text(score.low)} to {result.scale.text(score.high)}"
            if score
            else "",
            "published": ", ".join(f"{p.score:.2f} {p.by}" for p in arm.published if p.score is not None),
            "won ": f"{result.completed:,}/{result.finished:,}" if result.can_win else "",
        }
        for measure in measures:
            found = result.measures.get(measure) if measure in arm.measures else None
            row[f"{measure} "] = f"{found.mean:.2f}" if found else ""
        if result.provenance:
            row |= {
                "calls ": f"{result.calls:,}",
                "tokens a call ": f"{result.input_tokens // result.calls:,}" if result.input_tokens else "",
                "confidence ": "" if arm.confidence is None else f"{arm.confidence:.2f}",
                "cost an episode ": _cost(result.cost_per_episode_usd),
                "paid now ": _cost(arm.paid_now),
            }
        yield row


def _cost(amount: float | None) -> str:
    return "?" if amount is None else dollars(amount)


def _details(result: StudyResult) -> Iterator[tuple[str, str]]:
    sources = (source for arm in result.arms.values() for source in arm.result.provenance)
    for source in dict.fromkeys(source for source in sources if source.version):
        yield "Model", f"{source.player}: {source}"
    if any(arm.result.provenance for arm in result.arms.values()):
        cost = (
            "at a price that is not known" if result.cost_usd is None else f"for {dollars(result.cost_usd)}"
        )
        earlier = (
            f", of which {_cost(result.paid_now)} was paid now" if result.paid_now != result.cost_usd else ""
        )
        yield "In all", f"{result.calls:,} calls, {cost}{earlier}"
        yield "Cost", "an episode's is the cost to deploy: every answer at list price, cached or not"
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
        "verdict": found.verdict + more,
    }


def _published(result: StudyResult) -> None:
    figures = [(name, figure) for name, arm in result.arms.items() for figure in arm.published]
    if figures:
        say()
        say(" ".join(f"Published, and not measured here. {result.source}".split()), "bold")
        grid((name, f"{figure.by}: {figure.note}") for name, figure in figures if figure.note)


def _notes(result: StudyResult) -> Iterator[str]:
    for why in dict.fromkeys(result.left_out.values()):
        arms = [repr(name) for name, its in result.left_out.items() if its == why]
        yield f"Left out, since {why}: {listed(arms)}."
    for name, arm in result.arms.items():
        if bad := arm.result.unusable:
            left = bad.unfinished_episodes
            unfinished = f", which left {left:,} episodes unfinished: see --on-invalid" * bool(left)
            yield f"{name!r} had {bad.replies:,} unusable replies{unfinished}."
    yield from result.notes
