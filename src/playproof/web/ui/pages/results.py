"""The pages of results: the list, one result with the report's charts, and several compared."""

import shlex
from collections.abc import Mapping
from itertools import islice
from typing import Any

from aiohttp import web
from msgspec import Struct

from playproof import api
from playproof.analysis.compare import Side
from playproof.analysis.run_result import run_result
from playproof.analysis.stats.scale import Scale, joint
from playproof.api.listing import Entry, Wanted, entries
from playproof.core.errors import BadInput
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.comparison import compare_stored
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.experiments.stored import label_of
from playproof.experiments.study.result import StudyResult
from playproof.report.html.page import page_values
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store
from playproof.web.ui.exclusive import exclusively
from playproof.web.ui.pages.linked_figures import LinkedFigures
from playproof.web.ui.pages.peers import peers_of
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
    more: bool  # whether others are stored

    @property
    def rows(self) -> int:
        return sum(map(len, self.levels.values()))

    @property
    def has_wins(self) -> bool:
        return any(row.won for rows in self.levels.values() for row in rows)


@routes.get("/")
@blocking
def listing(request: web.Request, site: Site) -> web.Response:
    query = request.query
    before = number(query["before"], "before") if "before" in query else Wanted().before
    wanted = Wanted(query.get("words", ""), query.get("kind", ""), query.get("verdict", ""), before)
    page: list[Entry] = []
    older = None
    with Store() as store:
        for entry in entries(store, wanted):
            # A study shares its place with a run, and a page never parts the two.
            if len(page) >= _PAGE and entry.place < page[-1].place:
                older = page[-1].place
                break
            page.append(entry)
    return site.page("results.html", entries=page, wanted=wanted, older=older, filtered=wanted != Wanted())


@routes.get("/runs/{ref}")
@blocking
def result(request: web.Request, site: Site) -> web.Response:
    found = api.show(request.match_info["ref"])
    with Store() as store:
        template, values = page_values(store, found)
        if isinstance(found, StudyResult):
            runs, scales = values["runs"], {name: _arms_scale(found, name) for name in found.arms}
            episodes = {name: _episodes(store, runs[name], scales[name], len(runs)) for name in runs}
            values |= {"run": None, "shown": ""}
        elif isinstance(found, LeaderboardResult):
            runs = values["runs"]
            episodes = {name: _episodes(store, run, found.scale, len(runs)) for name, run in runs.items()}
            values["shown"] = ""
        else:
            episodes = {"": _episodes(store, values["run"], found.scale)}
            values["peers"] = peers_of(store, values["run"], 0)
        if found.stopped:
            values["to_go_on"] = _to_go_on(store, values)
    return site.page(template, 200, example=episodes, figures=LinkedFigures(), **values)


@routes.get("/compare")
@blocking
def comparison(request: web.Request, site: Site) -> web.Response:
    with Store() as store:
        runs = [store.find_one_player(ref) for ref in request.query.getall("run", [])]
        if len(runs) < 2 or len({run.ref for run in runs}) < len(runs):
            raise BadInput("choose two runs to compare, or more to rank")
        chosen = [Side(run, label_of(store, run)) for run in runs]
        found = compare_stored(store, chosen, None)
        if len(runs) > 2:
            return site.page("ranked.html", result=found, game=runs[0].spec.game)
        sides = {side.label: run_result(store, side.run) for side in chosen}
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


def _to_go_on(store: Store, values: Mapping[str, Any]) -> tuple[str, str]:
    """How to finish the stopped result on a page: a sentence, and the command if one would work."""
    runs: list[Run] = list(values["runs"].values()) if "runs" in values else [values["run"]]
    name = owner.called if (owner := values.get("owner")) else values["name"]
    try:
        for run in runs:
            (store.parent(run) or run).spec.load_game()
    except BadInput as error:
        return f"It cannot be resumed as things stand: {error}.", ""
    if any(model.name.startswith("function:") for run in runs for model in run.spec.models()):
        return "To go on with it, in Python:", f"playproof.resume({name!r}, player=...)"
    return "To go on with it:", f"playproof resume {shlex.quote(name)}"


def _episodes(store: Store, run: Run, scale: Scale, runs_on_the_page: int = 1) -> Episodes:
    levels: dict[str, list[EpisodeRow]] = {level: [] for level in run.spec.levels}
    most = max(len(levels), min(_MOST_ROUNDS_SHOWN * len(levels), _MOST_EPISODES_SHOWN // runs_on_the_page))
    for row in islice(store.episodes(run, decisions=False), most):
        levels[run.spec.place(row.number)[0]].append(row)
    return Episodes(run, levels, scale, sum(store.played(run)) > most)


def _arms_scale(study: StudyResult, name: str) -> Scale:
    """One scale for all the arms that play a game, so that a shade means the same score in each."""
    results = [arm.result for arm in study.arms.values()]
    return joint(each.scale for each in results if each.game == study.arms[name].result.game)
