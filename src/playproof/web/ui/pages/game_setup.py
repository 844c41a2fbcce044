"""Choosing a game to watch or to play, and the form that sets it up."""

from collections.abc import Iterator
from typing import Any

from aiohttp import web
from msgspec.structs import replace
from multidict import MultiMapping
from yarl import URL

from playproof.core.errors import BadInput, require_known
from playproof.core.game import Conditions, Game
from playproof.core.staging import Way
from playproof.execution import human
from playproof.storage.store import Store
from playproof.web.ui import pictures
from playproof.web.ui.catalog import Catalog, Choice, Field
from playproof.web.ui.site import Site, blocking, number
from playproof.web.ui.templating import url

routes = web.RouteTableDef()


@routes.get("/{part:live|play}")
@blocking
def game_list(request: web.Request, site: Site) -> web.Response:
    to_play = request.match_info["part"] == "play"
    with Store() as store:
        begun = list(human.unfinished(store)) if to_play else []
    unfinished = [(run, episode) for run, episode in reversed(begun) if site.catalog.has(run.spec)]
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
    if facts_only:
        require_turns(conditions)
    choice = Choice(
        game=name,
        level=level if (level := query.get("level", "")) in conditions.levels else conditions.levels[0],
        seed=query.get("seed") or "0",
        set=values,
        drop=query.getall("drop", []),
        opponent=query.get("opponent", ""),
        facts_only=facts_only,
    )
    if choice.opponent:
        require_known("opponent", [choice.opponent], catalog.opponents(game, to_play) if game.seats else ())
    fields = [field for field in catalog.fields(game, values) if field.name not in ways[index].settings]
    if facts_only:
        fields = [_by_turns(catalog, game, values, field) for field in fields]
    return {
        "catalog": catalog,
        "game": game,
        "ways": ways,
        "way": index,
        "choice": choice if to_play else _with_players(choice, catalog, game, query, ways[index]),
        "conditions": conditions,
        "fields": fields,
        "tabs": list(_tabs(catalog, game, choice, index, to_play)),
    }


def require_turns(conditions: Conditions) -> None:
    if conditions.frames_per_second:
        raise BadInput("real-time play needs the picture, so it cannot be played from the facts alone")


def address(catalog: Catalog, choice: Choice, way: int | None, to_play: bool) -> str:
    """The page whose form says what `choice` does. Settings that the `way` fixes are left to it."""
    game = catalog.game(choice.game)
    fixed = {} if way is None else catalog.ways(game, to_play)[way].settings
    typed = {f"set.{name}": value for name, value in choice.set.items() if name not in fixed}
    place = {"level": choice.level, "seed": choice.seed, "view": "facts" if choice.facts_only else None}
    place["opponent"] = choice.opponent or None
    return url("play" if to_play else "live", game.name, way=way, **place, drop=choice.drop, **typed)


def _tabs(
    catalog: Catalog, game: Game[Any], choice: Choice, current: int, to_play: bool
) -> Iterator[tuple[str, str, bool]]:
    """Each tab's name and address, and whether it is open. They keep all of `choice` that they can."""
    ways = catalog.ways(game, to_play)
    of_ways = {name for way in ways for name in way.settings}
    shared = replace(choice, set={k: v for k, v in choice.set.items() if k not in of_ways}, facts_only=False)
    for index, way in enumerate(ways):
        is_open = index == current and not choice.facts_only
        yield way.name or "The game", address(catalog, shared, index, to_play), is_open
    if to_play and game.draw:
        real_time = catalog.conditions(game, choice.set).frames_per_second
        facts = replace(shared if real_time else choice, facts_only=True)
        yield "Facts alone", address(catalog, facts, None if real_time else current, True), choice.facts_only


def _by_turns(catalog: Catalog, game: Game[Any], values: dict[str, Any], field: Field) -> Field:
    """The `field` without the choices that lead to real-time play."""

    def is_real_time(value: str) -> bool:
        try:
            return bool(catalog.conditions(game, values | {field.name: value}).frames_per_second)
        except BadInput:
            return False

    return replace(field, choices=[value for value in field.choices if not is_real_time(value)])


def _with_players(
    choice: Choice, catalog: Catalog, game: Game[Any], query: MultiMapping[str], way: Way
) -> Choice:
    return replace(
        choice,
        player=query.get("player") or way.player or catalog.players(game)[0],
        planner=query.get("planner", ""),
        gate=query.get("gate", "" if way.gate is None else str(way.gate)),
        max_calls=query.get("max_calls", ""),
    )
