"""The pages of results: the list, one result with the report's charts, and two compared."""

from itertools import islice
from typing import Any

import numpy as np
from aiohttp import web
from msgspec import Struct

from playproof import api
from playproof.analysis.run_result import run_result
from playproof.analysis.stats.scale import Scale, scale_of
from playproof.core.errors import BadInput
from playproof.core.text import counted
from playproof.experiments.audit.record import audit_of
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.study.design import design_of
from playproof.experiments.study.result import StudyResult
from playproof.storage.listing import Entry, Wanted, newest, on_the_same_seed
from playproof.storage.records import EpisodeRow, Headline, Run, Study
from playproof.storage.store import Store
from playproof.web.ui.exclusive import exclusively
from playproof.web.ui.pages.linked_figures import LinkedFigures
from playproof.web.ui.site import Site, blocking, json, number
from playproof.web.ui.templating import url

routes = web.RouteTableDef()

_PAGE = 50
_MOST_ROUNDS_SHOWN, _MOST_EPISODES_SHOWN = 100, 1000


class Episodes(Struct, frozen=True):
    """A run's first episodes, by level."""

    run: Run
    levels: dict[str, list[EpisodeRow]]
    scale: Scale


@routes.get("/")
@blocking
def listing(request: web.Request, site: Site) -> web.Response:
    query = request.query
    before = number(query["before"], "before") if "before" in query else Wanted().before
    wanted = Wanted(query.get("words", ""), query.get("kind", ""), query.get("verdict", ""), before)
    with Store() as store:
        studies = store.studies()
        made = {ref for study in studies for ref in design_of(study).made}
        of_studies = (_study_entry(store, each) for each in studies)
        entries = list(islice(filter(wanted.fits, of_studies), _PAGE + 1))
        entries += newest(store, wanted, _PAGE + 1, made)
    entries.sort(key=lambda entry: -entry.place)
    # A study shares its place with a run, and a page never parts the two.
    page = [entry for entry in entries if entry.place >= entries[:_PAGE][-1].place]
    older = page[-1].place if len(page) < len(entries) else None
    return site.page("results.html", entries=page, wanted=wanted, older=older, filtered=wanted != Wanted())


@routes.get("/runs/{ref}")
@blocking
def result(request: web.Request, site: Site) -> web.Response:
    found = api.show(request.match_info["ref"])
    values: dict[str, Any] = {"result": found, "figures": LinkedFigures()}
    with Store() as store:
        if isinstance(found, StudyResult):
            runs = {name: store.find(arm.result.run) for name, arm in found.arms.items()}
            study = store.study(found.run)
            episodes = {name: _episodes(store, run, len(runs)) for name, run in runs.items()}
            values |= {"runs": runs, "run": None, "shown": "", "created": study and study.created}
            return site.page("study.html", example=episodes, **values)
        run = store.find(found.run)
        values |= {"run": run, "created": run.created, "example": {"": _episodes(store, run)}}
        values["peers"] = on_the_same_seed(store, run, 0, most=30)
        if isinstance(found, AuditResult):
            return site.page("audit.html", against=audit_of(run).against, **values)
        return site.page("run.html", parent=store.parent(run), **values)


@routes.get("/compare")
@blocking
def comparison(request: web.Request, site: Site) -> web.Response:
    refs = request.query.getall("run", [])
    if len(refs) != 2 or refs[0] == refs[1]:
        raise BadInput("choose two runs to compare")
    found = api.compare(refs[0], refs[1])
    with Store() as store:
        runs = [store.find(ref) for ref in refs]
        sides = {f"{run.spec.player.name} ({run.name or run.ref})": run_result(store, run) for run in runs}
    return site.page("compare.html", result=found, runs=runs, sides=sides, figures=LinkedFigures())


@routes.post("/api/example")
@blocking
def example(request: web.Request, site: Site) -> web.Response:
    """Play an example audit. Its player matches words, so it needs no download, key or budget."""
    ready = [
        game for game in site.catalog.games.values() if not site.catalog.conditions(game, {}).limits.lacks
    ]
    if not ready:
        raise BadInput("none of this server's games is ready to be played")
    game = max(ready, key=lambda game: game.staging.example)
    with exclusively(site.catalog.configured(game)):
        named = game if game.origin else game.name
        played = api.audit(named, "overlap", set=site.catalog.settings(game, {}), episodes=20)
    assert isinstance(played, AuditResult)
    return json({"url": url("runs", played.run)})


def _episodes(store: Store, run: Run, runs_on_the_page: int = 1) -> Episodes:
    levels: dict[str, list[EpisodeRow]] = {level: [] for level in run.spec.levels}
    most = max(len(levels), min(_MOST_ROUNDS_SHOWN * len(levels), _MOST_EPISODES_SHOWN // runs_on_the_page))
    for row in islice(store.episodes(run, decisions=False), most):
        levels[run.spec.place(row.number)[0]].append(row)
    scores = [row.score for rows in levels.values() for row in rows if row.score is not None]
    return Episodes(run, levels, scale_of(run.spec.scores, np.array(scores, float)))


def _study_entry(store: Store, study: Study) -> Entry:
    arms = store.arms(study)
    headlines = [arm.progress.headline for arm in arms]
    status = "finished" if all(each.status == "finished" for each in headlines) else "stopped"
    return Entry(
        study.after_run,
        study.ref,
        study.name,
        "study",
        study.created,
        ", ".join(dict.fromkeys(arm.spec.game for arm in arms)),
        counted(len(study.arms), "arm"),
        sum(arm.episodes for arm in arms),
        Headline(status, sum(each.finished or 0 for each in headlines)),
    )
