"""The list of stored results, as they stand now."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import merge
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from playproof.analysis.run_result import overall_status
from playproof.core.text import counted
from playproof.experiments.audit.record import Audit, audit_of
from playproof.experiments.improve.record import START, improvement_of
from playproof.experiments.stored import headline_of
from playproof.experiments.study.design import design_of
from playproof.storage.listing import NEWEST, newest
from playproof.storage.records import Run, Study
from playproof.storage.store import Store


@dataclass(frozen=True, slots=True)
class Stored:
    """One stored run, audit or study, in brief. It is a dataclass so that pandas finds its fields."""

    run: str
    name: str | None
    kind: Literal["run", "audit", "improve", "leaderboard", "study"]
    created: str
    game: str
    player: str
    status: str
    episodes: int
    finished: int | None
    score: float | None
    verdict: str | None
    against: str | None = None  # what the verdict is against, if it is not simple code


class Entry(Struct, frozen=True):
    """A stored result, with what else a list of them needs."""

    place: int  # newer ones have higher places
    stored: Stored
    kind: str  # which tells a deep audit from another
    players: list[str]
    title: str = ""  # of a study


class Wanted(Struct, frozen=True):
    """A filter on the list of results."""

    words: str = ""  # each must be in the id, name, kind, game, title or players
    kind: str = ""
    verdict: str = ""
    before: int = NEWEST  # a place

    def fits(self, entry: Entry) -> bool:
        stored = entry.stored
        parts = [stored.run, stored.name or "", entry.kind, stored.game, entry.title, *entry.players]
        text = " ".join(parts).lower()
        return (
            all(word in text for word in self.words.lower().split())
            and self.kind in ("", stored.kind, entry.kind)
            and self.verdict in ("", stored.verdict)
            and entry.place < self.before
        )


def stored() -> list[Stored]:
    """List the stored runs, audits and studies, newest first. A study stands for the runs that it made.

    Example:
        table = pandas.DataFrame(playproof.stored())
    """
    with Store() as store:
        return [entry.stored for entry in entries(store, Wanted())]


def entries(store: Store, wanted: Wanted) -> Iterator[Entry]:
    """The results in the `store` that are `wanted`, newest first."""
    studies = store.studies()
    made = {ref for study in studies for ref in design_of(study).made}
    words = [
        word for word in wanted.words.lower().split() if word not in "run deep audit improve leaderboard"
    ]
    only_audits = bool(wanted.verdict) or wanted.kind not in ("", "run")
    runs = (run for run in newest(store, wanted.before, words, only_audits) if run.ref not in made)
    found = merge(
        (_study_entry(store, study) for study in studies),
        (_run_entry(store, run) for run in runs),
        key=lambda entry: -entry.place,
    )
    return filter(wanted.fits, found)


def _run_entry(store: Store, run: Run) -> Entry:
    audit = audit_of(run) if run.audit else None
    brief = Stored(
        run=run.ref,
        name=run.name,
        kind="audit" if audit else "run",
        created=run.created,
        game=run.spec.game,
        player=run.spec.player.name,
        episodes=run.episodes,
        against=audit.baseline if audit and audit.against else None,
        **asdict(headline_of(store, run)),
    )
    if improvement_of(run):
        return Entry(run.id, replace(brief, kind="improve", against=START), "improve", [brief.player])
    if audit and run.is_leaderboard:
        return _leaderboard_entry(run, audit, brief)
    return Entry(run.id, brief, "deep audit" if audit and audit.deep else brief.kind, [brief.player])


def _leaderboard_entry(run: Run, audit: Audit, first: Stored) -> Entry:
    """A leaderboard's score and verdict are its best player's, and its episodes those of all the players."""
    most = audit.most_rounds * len(run.spec.levels) * len(audit.players_rungs)
    episodes = first.finished if first.finished and first.status == "finished" else most
    brief = replace(
        first, kind="leaderboard", player=counted(len(audit.players), "player"), episodes=episodes
    )
    return Entry(run.id, brief, "leaderboard", audit.players)


def _study_entry(store: Store, study: Study) -> Entry:
    arms = store.arms(study)
    headlines = [headline_of(store, arm) for arm in arms]
    brief = Stored(
        run=study.ref,
        name=study.name,
        kind="study",
        created=study.created,
        game=", ".join(dict.fromkeys(arm.spec.game for arm in arms)),
        player=counted(len(study.arms), "arm"),
        status=overall_status([headline.status for headline in headlines]),
        episodes=sum(arm.episodes for arm in arms),
        finished=sum(headline.finished or 0 for headline in headlines),
        score=None,
        verdict=None,
    )
    players = [arm.spec.player.name for arm in arms] + [m.name for arm in arms for m in arm.spec.models()]
    return Entry(study.after_run, brief, "study", list(dict.fromkeys(players)), design_of(study).title)
