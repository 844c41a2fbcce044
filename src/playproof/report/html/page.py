"""One self-contained page for a stored result."""

import platform
from collections.abc import Iterable
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from playproof import api
from playproof.api.files import replacing
from playproof.api.naming import StoredResult
from playproof.core.errors import BadInput
from playproof.execution.replay import chosen_episodes
from playproof.experiments.audit.record import audit_of
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.improve.result import ImproveResult
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.experiments.stored import name_of, owner_of
from playproof.experiments.study.result import StudyResult
from playproof.report.commands import improving_again, repeating
from playproof.report.gif import Clip, clip
from playproof.report.html.rendering import render
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store

_CANDIDATES = 1000  # episodes that the example is chosen from
_VERSIONS = f"playproof {version('playproof')} on Python {platform.python_version()}"


class Example(Struct, frozen=True):
    """The episode that a report animates, or why it has none."""

    row: EpisodeRow | None = None
    typical: bool = False  # chosen here, and not by the user
    clip: Clip | None = None
    why_not: str = ""


def write_report(run: api.RunLike, to: str | Path, episode: int | None = None) -> Path:
    """Write a stored run, audit or study as one HTML page, and return its path.

    Args:
        run: A result, its id, its name or "last".
        to: The file to write.
        episode: The episode to animate (default: one with the median score).
    """
    result = api.show(run)
    with Store() as store:
        page = _page(store, result, episode)
    with replacing(Path(to)) as draft:
        draft.write_text(page, encoding="utf-8")
    return Path(to)


def page_values(store: Store, result: StoredResult) -> tuple[str, dict[str, Any]]:
    """The template for a `result`, and all that it needs but for its episodes."""
    values: dict[str, Any] = {"result": result}
    if isinstance(result, StudyResult):
        study = store.study(result.run)
        assert study
        runs = {name: store.find(arm.result.run) for name, arm in result.arms.items()}
        return "study.html", values | {"runs": runs, "name": study.called, "created": study.created}
    run = store.find(result.run)
    values |= {"run": run, "name": name_of(store, run), "created": run.created}
    if isinstance(result, LeaderboardResult):
        places = [row.player for row in result.ranking]
        names = sorted(audit_of(run).players_rungs, key=lambda name: name in places and places.index(name))
        runs = {name: store.find(run.rungs[name]) for name in names}
        return "leaderboard.html", values | {"runs": runs, "command": repeating(run)}
    if isinstance(result, ImproveResult):
        return "improve.html", values | {"again": improving_again(store, run)}
    if isinstance(result, AuditResult):
        return "audit.html", values | {"against": audit_of(run).against}
    return "run.html", values | {"parent": store.parent(run), "owner": owner_of(store, run)}


def _page(store: Store, result: StoredResult, episode: int | None) -> str:
    template, values = page_values(store, result)
    if runs := values.get("runs"):
        shown = min(runs, key=lambda name: not runs[name].spec.models())  # the first with a model, if any
        values |= {"run": runs[shown], "shown": shown}
    return render(template, example=_example(store, values["run"], episode), versions=_VERSIONS, **values)


def typical(rows: Iterable[EpisodeRow]) -> int | None:
    """The episode with the median score, since the best one would flatter the player."""
    ranked = sorted((row.score, row.number) for row in rows if row.score is not None)
    return ranked[len(ranked) // 2][1] if ranked else None


def _example(store: Store, run: Run, episode: int | None) -> Example:
    rows = islice(store.episodes(run, decisions=False), _CANDIDATES)
    if (number := typical(rows) if episode is None else episode) is None:
        return Example(why_not="no episode was finished")
    (row,) = chosen_episodes(store, run, number)
    try:
        return Example(row, episode is None, clip(run, row))
    except BadInput as error:
        return Example(why_not=str(error))
