"""Replay, what if and live play: the page, and the calls that its script makes."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from aiohttp import web
from msgspec import Struct

from playproof.analysis.run_result import provenance_of
from playproof.core.errors import BadInput, require_known
from playproof.execution.replay import chosen_episodes
from playproof.experiments.stored import name_of, owner_of
from playproof.report.html.page import typical
from playproof.spec.versions import differences_in_task
from playproof.storage.records import Run
from playproof.storage.store import Store
from playproof.web.ui.episodes import scenes, what_if
from playproof.web.ui.episodes.live import LiveEpisode
from playproof.web.ui.episodes.stored import stored_episode
from playproof.web.ui.episodes.view import EpisodeView
from playproof.web.ui.pages import game_setup
from playproof.web.ui.pages.peers import peers_of
from playproof.web.ui.preparing import prepared
from playproof.web.ui.site import SITE, Site, blocking, decoded, json, number
from playproof.web.ui.templating import render, shown, url

routes = web.RouteTableDef()

_CANDIDATES = 5000  # episodes that a level's typical one is chosen from


class Stored(Struct, frozen=True):
    run: str
    episode: int = 0
    beside: str | None = None  # another run, whose episode on the same level and seed is meant


class Form(Struct, frozen=True):
    game: str
    query: str


class Named(Struct, frozen=True):
    name: str


@routes.get("/replay/{ref}")
@blocking
def find_episode(request: web.Request, site: Site) -> web.Response:
    """Redirect to an episode's replay, by its number or else to a level's typical one."""
    query = dict(request.query)
    with Store() as store:
        run = store.find(request.match_info["ref"])
        level = query.pop("level", run.spec.levels[0])
        require_known("level", [level], run.spec.levels)
        other = store.find(query["with"]) if "with" in query else run
        rows = islice(store.episodes(run, decisions=False), _CANDIDATES)
        on_level = [row for row in rows if run.spec.place(row.number)[0] == level]
    shared = [row for row in on_level if run.spec.place(row.number)[1] in _seeds(other)]
    if (episode := query.pop("episode", None) or typical(shared or on_level)) is None:
        raise BadInput(f"no episode on level {level} has been played to its end")
    raise web.HTTPFound(url("replay", run.ref, episode, **query))


@routes.get("/replay/{ref}/{episode}")
@blocking
def replay(request: web.Request, site: Site) -> web.Response:
    with Store() as store:
        run = store.find(request.match_info["ref"])
        (row,) = chosen_episodes(store, run, number(request.match_info["episode"], "an episode"))
        played = [number for number, flag in enumerate(store.played(run)) if flag]
        values = {
            "name": name_of(store, run),
            "owner": owner_of(store, run),
            "peers": peers_of(store, run, row.number),
            "provenance": provenance_of(run),
            "earlier": max((each for each in played if each < row.number), default=None),
            "later": min((each for each in played if each > row.number), default=None),
        }
    try:
        configured = run.spec.load_game()
    except BadInput:
        configured = None
    by_turns = configured is not None and not configured.conditions.frames_per_second
    players = site.catalog.players(configured.game) if configured and by_turns else []
    code = [name for name in players if configured and not site.catalog.player(name, configured.game).config]
    if run.spec.program:  # which the app never starts
        code = []
    playable = by_turns and site.catalog.has(run.spec)
    return site.page("replay.html", 200, run=run, row=row, code=code, playable=playable, **values)


@routes.post("/api/stored")
async def open_stored(request: web.Request) -> web.Response:
    wanted = decoded(await request.read(), Stored)

    def make() -> EpisodeView:
        if wanted.beside is None:
            return stored_episode(wanted.run, wanted.episode)
        with Store() as store:
            run, other = store.find(wanted.run), store.find(wanted.beside)
        view = stored_episode(other.ref, _counterpart(run, wanted.episode, other))
        if unlike := differences_in_task(other.spec, run.spec):
            view.remark = f"Not like with like: it differs in {'; '.join(unlike)}. {view.remark}".strip()
        if run.spec.program and not run.spec.program.seeded:
            view.remark = f"The seed does not fix this program, so it met another game. {view.remark}".strip()
        return view

    return await _opened(request, make)


@routes.post("/api/live")
async def open_live(request: web.Request) -> web.Response:
    site, wanted = request.app[SITE], decoded(await request.read(), Form)

    def make() -> EpisodeView:
        choice = game_setup.chosen(site.catalog, wanted.game, wanted.query, to_play=False)
        most = number(choice.max_calls, "the budget of calls") if choice.max_calls else None
        return LiveEpisode(prepared(site.catalog.spec(choice)), 0, most).start(site.pool)

    return await _opened(request, make)


@routes.post("/api/views/{view}/branch")
async def open_branch(request: web.Request) -> web.Response:
    site, change = request.app[SITE], decoded(await request.read(), what_if.Change)
    view = site.open_episodes[request.match_info["view"]].episode
    return await _opened(request, lambda: what_if.branch(view, change, site.catalog).start(site.pool))


@routes.post("/api/views/{view}/scenes")
async def view_scenes(request: web.Request) -> web.Response:
    site, name = request.app[SITE], request.match_info["view"]
    wanted, thread = decoded(await request.read(), scenes.SceneRequest), site.open_episodes[name]
    found = await thread.do(lambda view: scenes.scenes(view, wanted))
    return json(_status(site, name, thread.episode) | {"scenes": found})


@routes.post("/api/views/{view}/divergence")
async def divergence(request: web.Request) -> web.Response:
    open_episodes = request.app[SITE].open_episodes
    other = open_episodes[decoded(await request.read(), Named).name].episode
    return json(
        {"turn": await open_episodes[request.match_info["view"]].do(lambda view: view.divergence(other))}
    )


@routes.post("/api/views/{view}/{action:status|pick|stop|leave|close}")
async def steer(request: web.Request) -> web.Response:
    """Control an open episode at once, even while its thread waits for a model."""
    site, name, action = request.app[SITE], request.match_info["view"], request.match_info["action"]
    body, view = await request.read(), site.open_episodes[name].episode
    if isinstance(view, LiveEpisode) and action == "pick":
        view.pick(decoded(body, Named).name)
    if isinstance(view, LiveEpisode) and action in ("stop", "close"):
        view.stopped = "you stopped it"
    if action == "leave":
        site.open_episodes.leave(name)
    if action == "close":
        site.open_episodes.discard(name)
    return json(_status(site, name, view))


@routes.post("/api/views/{view}/{action:editor|ask|prompt}")
async def change_decision(request: web.Request) -> web.Response:
    site, action = request.app[SITE], request.match_info["action"]
    change = decoded(await request.read(), what_if.Change)

    def work(view: EpisodeView) -> dict[str, str]:
        configured, question = what_if.question_at(view, change.turn, change.role)
        if action == "prompt":
            return {"text": shown(what_if.edited_prompt(view, change))}
        stored, origin = (
            view.turns[change.turn].answers[change.role],
            view.decided_in(change.turn, change.role),
        )
        values = {"view": view, "turn": change.turn, "stored": stored, "origin": origin}
        if action == "ask":
            question, answer, receipt = what_if.ask_again(view, change, site.catalog, site.pool)
            asked = {"question": question, "answer": answer, "receipt": receipt, "player": change.player}
            return {"html": render("asked_again.html", **values, **asked)}
        players = what_if.offered_players(view, configured.game, site.catalog)
        writers = site.catalog.writers(configured.game)
        saves = what_if.sends_prompt(configured, change.role)
        editor = {"question": question, "players": players, "writers": writers, "saves": saves}
        return {"html": render("editor.html", **values, **editor)}

    return json(await site.open_episodes[request.match_info["view"]].do(work) | {"spent": site.pool.spent()})


async def _opened(request: web.Request, make: Callable[[], EpisodeView]) -> web.Response:
    site = request.app[SITE]
    name = await site.open_episodes.open(make)
    return json(_status(site, name, site.open_episodes[name].episode))


def _status(site: Site, name: str, view: EpisodeView) -> dict[str, Any]:
    trouble = "" if view.ended else view.receipts.trouble
    return {
        "name": name,
        "label": shown(view.label),
        "run": shown(view.run_name),
        "turns": len(view.turns),
        "ended": view.ended,
        "marks": view.marks,
        "remark": shown(f"The last call failed: {trouble}" if trouble else view.remark),
        "picks": list(view.picks) if isinstance(view, LiveEpisode) else [],
        "steered": view.visitor is not None,
        "outlives_page": view.outlives_page,
        "draws": view.draws,
        "has_cards": scenes.has_cards(view),
        "link": view.ref and url("replay", view.ref, view.episode),
        "spent": site.pool.spent(),
    }


def _counterpart(run: Run, episode: int, other: Run) -> int:
    level, seed = run.spec.place(episode)
    rounds = _seeds(other)
    if other.spec.game != run.spec.game or level not in other.spec.levels or seed not in rounds:
        raise BadInput(f"{other.called} has not played level {level} of {run.spec.game} with seed {seed}")
    return rounds.index(seed) * len(other.spec.levels) + other.spec.levels.index(level)


def _seeds(run: Run) -> range:
    return range(run.spec.seed, run.spec.seed + run.progress.rounds)
