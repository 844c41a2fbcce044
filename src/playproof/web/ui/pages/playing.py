"""The pages on which a person plays, and the score at the end."""

from collections.abc import Sequence
from typing import Any

from aiohttp import web
from msgspec.structs import replace

from playproof.core.errors import BadInput
from playproof.core.game import Outcome
from playproof.execution import human
from playproof.execution.replay import chosen_episodes
from playproof.execution.roles import play_by_code
from playproof.spec.player import HUMAN
from playproof.spec.run import RunSpec
from playproof.spec.versions import differences_in_task
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store
from playproof.web.ui.catalog import Catalog
from playproof.web.ui.episodes.what_if import with_player
from playproof.web.ui.exclusive import exclusively
from playproof.web.ui.pages import game_setup
from playproof.web.ui.pages.peers import peers_of
from playproof.web.ui.site import Site, blocking, html, number
from playproof.web.ui.templating import render

routes = web.RouteTableDef()


@routes.get("/play/{game}")
@blocking
def new_game(request: web.Request, site: Site) -> web.Response:
    name = request.match_info["game"]
    form = game_setup.form(site.catalog, name, request.query, to_play=True)
    query = request.rel_url.raw_query_string
    with Store() as store:
        form["unfinished"] = [(run, n) for run, n in human.unfinished(store) if run.spec.game == name][::-1]
    return _board(site, chosen_spec(site.catalog, name, query), 0, {"game": name, "query": query}, form)


@routes.get("/play/{ref}/{episode}")
@blocking
def stored_game(request: web.Request, site: Site) -> web.Response:
    """The page that goes on with a person's run, or plays anyone else's episode from the facts alone."""
    with Store() as store:
        run, episode = _episode(store, request)
        if run.spec.player == HUMAN and (rows := list(store.episodes(run, episode))):
            return site.page("played.html", 200, **_score(site, store, run, rows[0], rivals=False))
        spec, own = stored_spec(site.catalog, store, run, episode)
    return _board(site, spec, episode if own else 0, {"run": run.ref, "episode": episode})


@routes.get("/api/score/{ref}/{episode}")
@blocking
def score(request: web.Request, site: Site) -> web.Response:
    with Store() as store:
        run, episode = _episode(store, request)
        (row,) = chosen_episodes(store, run, episode)
        return html(render("score.html", **_score(site, store, run, row, "rivals" in request.query)))


def chosen_spec(catalog: Catalog, game: str, query: str) -> RunSpec:
    choice = game_setup.chosen(catalog, game, query, to_play=True)
    return _for_a_person(catalog.spec(choice), choice.facts_only or not catalog.game(game).draw)


def stored_spec(catalog: Catalog, store: Store, run: Run, episode: int) -> tuple[RunSpec, Run | None]:
    """What to play for a stored episode, and the run to go on with if it is a person's."""
    if not catalog.has(run.spec):
        raise BadInput(f"to play this, start `playproof ui` with {run.spec.game} as it was in {run.called}")
    if run.spec.player == HUMAN:
        if audit := store.parent(run):
            raise BadInput(f"{run.ref} is the copy that audit {audit.called} keeps, and cannot be played on")
        if episode != sum(store.played(run)):
            raise BadInput(f"the episode to play in {run.ref} is number {sum(store.played(run))}")
        return run.spec, run
    (row,) = chosen_episodes(store, run, episode)
    level, seed = run.spec.place(row.number)
    spec = replace(with_player(run.spec, HUMAN, (), run.spec.load_game().game), levels=[level], seed=seed)
    return _for_a_person(replace(spec, on_invalid=None), facts_only=True), None


def _for_a_person(spec: RunSpec, facts_only: bool) -> RunSpec:
    if facts_only:
        game_setup.require_turns(spec.load_game().conditions)
    return human.for_a_person(spec, facts_only)


def _episode(store: Store, request: web.Request) -> tuple[Run, int]:
    return store.find(request.match_info["ref"]), number(request.match_info["episode"], "an episode")


def _board(site: Site, spec: RunSpec, episode: int, begin: object, form: object = None) -> web.Response:
    configured = spec.load_game()
    facts_only = human.sees_facts_only(spec) or not configured.game.draw
    values = {"spec": spec, "episode": episode, "configured": configured, "facts_only": facts_only}
    return site.page("play.html", 200, begin=begin, form=form, **values)


def _score(site: Site, store: Store, run: Run, row: EpisodeRow, rivals: bool) -> dict[str, Any]:
    configured = run.spec.load_game()
    game, others = configured.game, run.spec.others
    named = [name for name in game.staging.rivals if name != "rule" or name in game.rules]
    if configured.conditions.frames_per_second or run.spec.picks:  # code would not play the same game
        named = []
    table: dict[str, Outcome | None] = dict.fromkeys(named)
    for name in named if rivals else ():
        with exclusively(configured):
            table[name] = play_by_code(configured, name, *run.spec.place(row.number), others=others).outcome
    own = Outcome(row.score or 0, row.won, row.end, measures=row.tally.measures)
    peers = peers_of(store, run, row.number) if human.sees_facts_only(run.spec) else None
    onward = _next_level(site.catalog, run.spec, configured.conditions.levels) if row.won else None
    table = {"You": own} | table
    values = {"run": run, "row": row, "game": game, "table": table, "peers": peers, "onward": onward}
    earlier = [each for each in store.episodes(run, decisions=False) if each.number < row.number]
    return values | {"earlier": earlier, "repeats": configured.conditions.unseeded}


def _next_level(catalog: Catalog, spec: RunSpec, levels: Sequence[str]) -> str | None:
    """The page for the level after this one, played in the same way."""
    later = levels[levels.index(spec.levels[0]) + 1 :]
    if not later or not catalog.has(spec):
        return None
    choice = replace(catalog.choice(spec), level=later[0], facts_only=human.sees_facts_only(spec))
    try:
        onward = catalog.spec(choice)
    except BadInput:
        onward = None
    if not onward or differences_in_task(onward, spec) or onward.prompt != spec.prompt:
        return None  # it came from a run with something that no form can set
    ways = catalog.ways(catalog.game(spec.game), to_play=True)
    fitting = [n for n, way in enumerate(ways) if way.settings.items() <= spec.settings.items()]
    way = max(fitting, key=lambda n: len(ways[n].settings), default=None)
    return game_setup.address(catalog, choice, way, to_play=True)
