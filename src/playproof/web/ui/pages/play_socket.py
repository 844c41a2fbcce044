"""The WebSocket for a person's play: keys in, pictures out. In real time the page sends each frame."""

import asyncio
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from time import monotonic
from typing import Annotated, Any

import msgspec
from aiohttp import WSMsgType, web
from msgspec import Meta, Struct

from playproof.core.errors import BadInput, Stop
from playproof.core.game import Picture, Turn
from playproof.core.keys import excerpt
from playproof.core.question import Answer
from playproof.execution import human
from playproof.storage.store import Store
from playproof.web.ui.catalog import Catalog
from playproof.web.ui.episodes.cache import EpisodeThread
from playproof.web.ui.exclusive import exclusively
from playproof.web.ui.pages.playing import chosen_spec, stored_spec
from playproof.web.ui.pictures import drawn, encoded
from playproof.web.ui.preparing import prepared
from playproof.web.ui.site import SITE, decoded
from playproof.web.ui.templating import render, url

routes = web.RouteTableDef()

_MOST_PICTURES = 240  # of those since the person's last turn
_Share = Annotated[float, Meta(ge=0, le=1)]


class Begin(Struct, frozen=True):
    game: str = ""
    query: str = ""
    run: str | None = None
    episode: int = 0


class Move(Struct, frozen=True):
    held: list[str] = []
    choice: str | None = None
    click: tuple[_Share, _Share] | None = None


class HumanPlay:
    """A person's episode, and what the page shows of it."""

    def __init__(self, catalog: Catalog, begin: Begin) -> None:
        if begin.run is None:
            self.session = human.HumanSession(prepared(chosen_spec(catalog, begin.game, begin.query)))
        else:
            with Store() as store:
                spec, run = stored_spec(catalog, store, store.find(begin.run), begin.episode)
            self.session = human.HumanSession(spec, run, begin.episode if run else 0)
        configured = self.session.configured
        self._game, self._real_time = configured.game, configured.conditions.frames_per_second
        self._facts_only = human.sees_facts_only(self.session.spec) or not configured.game.draw
        self._pictures: list[Picture] = []
        self._drawn = -1  # the last turn that was drawn
        self._asked_at = monotonic()
        with ExitStack() as unless_started:
            unless_started.enter_context(exclusively(configured))
            unless_started.callback(self.session.close)
            self.session.start()
            self._open = unless_started.pop_all()
        self.session.watch = self._watch

    def move(self, move: Move) -> dict[str, Any]:
        """Play a key, a choice or a click, and return the new screen. One that means nothing is ignored."""
        choices, played = [move.choice], False
        if move.click:
            choices = [*self._game.staging.click(*move.click)] if self._game.staging.click else []
        for choice in choices:
            if asking := self.session.episode.asking:
                options = asking.question.options
                if choice is None and (move.held or self._real_time):
                    choice = self._game.staging.option_for(move.held, options)
                if choice is not None and asking.question.allows(choice):
                    self.session.choose(choice, 0 if self._real_time else monotonic() - self._asked_at)
                    self._asked_at, played = monotonic(), True
        if not played:
            return {"pictures": []}
        screen = self.screen()
        if screen["over"]:
            self.close()  # before the page asks for the score
        return screen

    def screen(self) -> dict[str, Any]:
        session, self._asked_at = self.session, monotonic()
        asking, played = session.episode.asking, session.episode.played
        if asking:
            self._watch(asking.number, asking.turn, {})
        elif played and played.outcome:
            self._watch(self._drawn + 1, Turn(played.outcome.state, ()), {})
        pictures, self._pictures = self._pictures[-_MOST_PICTURES:], []
        screen = {
            "pictures": list(map(encoded, pictures)),
            "seconds": len(pictures) / self._game.pictures_per_second,
            "turn": asking and asking.number,
            "over": asking is None,
            "place": session.run and url(session.run.ref, session.number),
        }
        if asking and not self._real_time:
            hidden = self._facts_only or asking.turn.state is None
            cards_of = None if hidden else self._game.staging.cards
            # A model is not told how far a test has come, but a person must know that a new game has begun.
            no_caption = human.sees_facts_only(session.spec) and not session.spec.seats
            values = {
                "game": self._game,
                "facts_only": self._facts_only,
                "cards": cards_of(asking.turn.state) if cards_of else [],
                "caption": None if no_caption else asking.turn.caption,
            }
            screen["panel"] = render("question.html", question=asking.question, **values)
        return screen

    def close(self) -> None:
        self._open.close()

    def _watch(self, number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        if number > self._drawn and not self._facts_only:
            self._drawn = number
            if not turn.opponent:  # whose facts may stand for the state
                self._pictures += drawn(self._game, turn.state)


@routes.get("/api/play")
async def play_socket(request: web.Request) -> web.WebSocketResponse:
    site, socket, thread = (
        request.app[SITE],
        web.WebSocketResponse(compress=False),
        EpisodeThread[HumanPlay](),
    )
    await socket.prepare(request)
    site.sockets.add(socket)
    play, left = None, asyncio.Event()

    async def disconnect() -> None:
        await socket.close()
        await left.wait()

    try:
        async for message in socket:
            if message.type != WSMsgType.TEXT:
                break
            if play is None:
                begin = decoded(message.data, Begin)
                if disconnect_other := site.disconnects.get(begin.run or ""):
                    await disconnect_other()
                play = (await thread.open(partial(HumanPlay, site.catalog, begin))).episode
                screen = await thread.do(HumanPlay.screen)
            else:
                screen = await thread.do(partial(HumanPlay.move, move=decoded(message.data, Move)))
            if play.session.run:
                site.disconnects[play.session.run.ref] = disconnect
            if not socket.closed:  # keys that are already on their way are still played
                await socket.send_str(msgspec.json.encode(screen).decode())
    except ConnectionError:
        pass
    except Exception as error:  # a user's game may raise anything
        said = str(error) if isinstance(error, BadInput | Stop) else f"{type(error).__name__}: {error}"
        await socket.send_json({"error": excerpt(said)})
    finally:
        site.sockets.discard(socket)
        if play:
            await thread.close()
            if play.session.run and site.disconnects.get(play.session.run.ref) is disconnect:
                del site.disconnects[play.session.run.ref]
        left.set()
        await socket.close()
    return socket
