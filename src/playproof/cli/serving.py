"""The commands that listen on a port: serve and ui."""

from typing import Annotated, Any

from click import IntRange

from playproof.cli.options import AsJson, Command, PlayerName
from playproof.cli.parameters import Argument, Option
from playproof.cli.streams import keep_stdout_for_json, results

Host = Annotated[
    str, Option("--host", metavar="ADDRESS", help="Any but loopback needs a key in PLAYPROOF_SERVE_KEY.")
]
Port = Annotated[int, Option("--port", metavar="N", type=IntRange(0, 65535), help="0 picks a free one.")]


def serve(
    player: PlayerName, host: Host = "127.0.0.1", port: Port = 8765, as_json: AsJson = False, **options: Any
) -> None:
    """Serve a player as a System One endpoint.

    It takes any player that needs no game, and requests of up to 1 MiB. It prints its URL once it is ready.
    """
    from playproof.cli.output import emit, message
    from playproof.core.text import dollars
    from playproof.execution.model_pool import ModelPool
    from playproof.serving import access
    from playproof.spec.options import Limits, parse_options
    from playproof.spec.player import identify
    from playproof.web.endpoint import server
    from playproof.web.endpoint.player import ServedPlayer

    keep_stdout_for_json()
    key = access.key_for(host)
    player_spec, models = identify(player, None), ModelPool(parse_options(Limits, options))
    with access.listen(host, port) as listener:
        served, url = ServedPlayer(models, player_spec), access.url_of(listener)
        models.announce("Each question takes at most one call.")

        def ready() -> None:
            needed = f"the key in {access.KEY_VARIABLE}" if key else "any key"
            message(f"Serving {served.name}. Set TYPESAFE_BASE_URL={url} and send {needed}. Ctrl-C stops it.")
            emit(
                {"url": url, "model": served.name}, as_json, lambda _: print(url, file=results(), flush=True)
            )

        server.serve(models, server.Endpoint(served, key), listener, ready)
    spent = models.budget.spent
    message(
        f"Stopped. Model calls: {models.budget.calls:,}." + (f" Cost: {dollars(spent)}." if spent else "")
    )


def ui(
    games: Annotated[
        list[str] | None, Argument(metavar="[GAME]...", help="The games to offer (default: all installed).")
    ] = None,
    players: Annotated[
        list[str] | None,
        Option(
            "--player", metavar="P", help="A model to offer beside plain code; repeatable (default: local)."
        ),
    ] = None,
    port: Port = 8700,
    browser: Annotated[
        bool, Option("--open/--no-open", help="Open a browser, if this is a terminal.")
    ] = True,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Open the web app, to watch, inspect and play.

    It listens on loopback only, and one budget covers all that it spends.
    """
    import webbrowser
    from threading import Thread

    from playproof.cli.output import emit, message
    from playproof.serving import access
    from playproof.spec.options import Limits, parse_options
    from playproof.web.ui import server
    from playproof.web.ui.catalog import Catalog
    from playproof.web.ui.model_pool import SharedModelPool

    keep_stdout_for_json()
    catalog = Catalog(games or (), players or ["local"], options.pop("set", {}))
    pool = SharedModelPool(parse_options(Limits, options))
    with access.listen(access.LOOPBACK, port) as listener:
        for player in catalog.models if players else ():  # the default is loaded only if it is used
            pool.client(player)
        url = access.url_of(listener)

        def ready() -> None:
            message("The web app is ready. Ctrl-C stops it.")
            emit({"url": url}, as_json, lambda _: print(url, file=results(), flush=True))
            if browser and results().isatty():
                Thread(target=webbrowser.open, args=(url,), daemon=True).start()

        server.serve(catalog, pool, listener, ready)
    message(f"Stopped. Spent: {pool.spent()}.")


COMMANDS: tuple[Command, ...] = (serve, ui)
