"""Choosing a game to watch or to play, and the form that sets it up."""

from typing import Any

from aiohttp import web
from msgspec.structs import replace
from multidict import MultiMapping
from yarl import URL

from playproof.core.errors import BadInput
from playproof.core.game import Game
from playproof.execution import human
from playproof.storage.store import Store
from playproof.web.ui import pictures
from playproof.web.ui.catalog import Catalog, Choice
from playproof.web.ui.site import Site, blocking, number

routes = web.RouteTableDef()


@routes.get("/{part:live|play}")
@blocking
def game_list(request: web.Request, site: Site) -> web.Response:
    to_play = request.match_info["part"] == "play"
    with Store() as store:
        begun = list(human.unfinished(store)) if to_play else []
    unfinished = {run.spec.game: (run, episode) for run, episode in begun if site.catalog.has(run.spec)}
    return site.page("games.html", catalog=site.catalog, to_play=to_play, unfinished=unfinished)


@routes.get("/live/{game}")
@blocking
def live(request: web.Request, site: Site) -> web.Response:
    return site.page("live.html", **form(site.catalog, request.match_info["game"], request.query, False))


@routes.get("/posters/{game}")
@blocking
def poster(request: web.Request, site: Site) -> web.Response:
    game = site.catalog.game(request.match_info["game"])
    if game.name not in site.posters:
        site.posters[game.name] = pictures.poster(site.catalog.configured(game))
    picture = site.posters[game.name]
    return web.Response(body=picture, content_type="image/png") if picture else web.Response(status=204)


def chosen(catalog: Catalog, name: str, query: str, to_play: bool) -> Choice:
    choice: Choice = form(catalog, name, URL.build(query_string=query, encoded=True).query, to_play)["choice"]
    return choice


def form(catalog: Catalog, name: str, query: MultiMapping[str], to_play: bool) -> dict[str, Any]:
    """What the template of a form needs. `query` is what the form said last, if anything."""
    game = catalog.game(name)
    ways, facts_only = catalog.ways(game, to_play), query.get("view") == "facts"
    suited = [
        index
        for index, way in enumerate(ways)
        if not (facts_only and catalog.conditions(game, way.settings).frames_per_second)
    ]
    index = number(query["way"], "way") if "way" in query else next(iter(suited), 0)
    if index not in suited:
        raise BadInput("that way to play is not offered")
    typed = {key.removeprefix("set."): value for key, value in query.items() if key.startswith("set.")}
    values = ways[index].settings | typed
    conditions = catalog.conditions(game, values)
    if conditions.limits.lacks:
        raise BadInput(f"{conditions.limits.lacks}, when you start `playproof ui`")
    choice = Choice(
        game=name,
        level=level if (level := query.get("level", "")) in conditions.levels else conditions.levels[0],
        seed=query.get("seed") or "0",
        set=values,
        drop=query.getall("drop", []),
        facts_only=facts_only,
    )
    return {
        "catalog": catalog,
        "game": game,
        "ways": ways,
        "way": index,
        "choice": choice if to_play else _with_players(choice, catalog, game, query, ways[index].gate),
        "conditions": conditions,
        "fields": [field for field in catalog.fields(game, values) if field.name not in ways[index].settings],
    }


def _with_players(
    choice: Choice, catalog: Catalog, game: Game[Any], query: MultiMapping[str], gate: float | None
) -> Choice:
    return replace(
        choice,
        player=query.get("player") or catalog.players(game)[0],
        planner=query.get("planner", ""),
        gate=query.get("gate", "" if gate is None else str(gate)),
        max_calls=query.get("max_calls", ""),
    )
