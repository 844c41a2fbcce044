"""A person's keys in, and pictures out. In real time the page sets the pace, with a message a frame."""

import asyncio
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from time import monotonic
from typing import Any

import msgspec
from aiohttp import WSMsgType, web
from msgspec import Struct

from playproof.core.errors import BadInput, Stop
from playproof.core.game import Picture, Turn
from playproof.core.question import Answer
from playproof.execution import human
from playproof.models.keys import excerpt
from playproof.storage.store import Store
from playproof.web.ui.alone import alone, made_ready
from playproof.web.ui.offer import Catalog
from playproof.web.ui.pictures import drawn, encoded
from playproof.web.ui.playing import chosen_plan, stored_plan
from playproof.web.ui.shelf import EpisodeThread
from playproof.web.ui.site import SITE, decoded
from playproof.web.ui.templating import render, url

routes = web.RouteTableDef()

_MOST_PICTURES = 240  # of those since the person's last turn


class Begin(Struct, frozen=True):
    game: str = ""
    query: str = ""
    run: str | None = None
    episode: int = 0


class Move(Struct, frozen=True):
    held: list[str] = []
    choice: str | None = None


class Seat:
    """A sitting, and what its person is shown."""

    def __init__(self, offer: Catalog, begin: Begin) -> None:
        if begin.run is None:
            self.sitting = human.HumanSession(made_ready(chosen_plan(offer, begin.game, begin.query)))
        else:
            with Store() as store:
                spec, run = stored_plan(offer, store, store.find(begin.run), begin.episode)
            self.sitting = human.HumanSession(spec, run, begin.episode if run else 0)
        configured = self.sitting.configured
        self._game, self._real_time = configured.game, configured.conditions.frames_per_second
        self._facts_only = human.sees_facts_only(self.sitting.spec) or not configured.game.draw
        self._pictures: list[Picture] = []
        self._drawn = -1  # the last turn that was drawn
        self._asked_at = monotonic()
        with ExitStack() as unless_started:
            unless_started.enter_context(alone(configured))
            unless_started.callback(self.sitting.close)
            self.sitting.start()
            self._open = unless_started.pop_all()
        self.sitting.watch = self._watch

    def move(self, move: Move) -> dict[str, Any]:
        """A key that means nothing here is no move."""
        if asking := self.sitting.episode.asking:
            options = asking.question.options
            choice = move.choice
            if choice is None and (move.held or self._real_time):
                choice = self._game.staging.option_for(move.held, options)
            if choice is not None and (choice in options or not options):
                self.sitting.choose(choice, 0 if self._real_time else monotonic() - self._asked_at)
                view = self.view()
                if view["over"]:
                    self.close()  # before the page asks for the score
                return view
        return {"pictures": []}

    def view(self) -> dict[str, Any]:
        sitting, self._asked_at = self.sitting, monotonic()
        asking, played = sitting.episode.asking, sitting.episode.played
        if asking:
            self._watch(asking.number, asking.turn, {})
        elif played and played.outcome:
            self._watch(self._drawn + 1, Turn(played.outcome.state, ()), {})
        pictures, self._pictures = self._pictures[-_MOST_PICTURES:], []
        view = {
            "pictures": list(map(encoded, pictures)),
            "seconds": len(pictures) / self._game.pictures_per_second,
            "turn": asking and asking.number,
            "over": asking is None,
            "place": sitting.run and url(sitting.run.ref, sitting.number),
        }
        if asking and not self._real_time:
            cards = (
                []
                if self._facts_only or asking.turn.state is None
                else self._game.staging.cards(asking.turn.state)
            )
            insets = [None if card.picture is None else encoded(card.picture) for card in cards]
            values = {"game": self._game, "facts_only": self._facts_only, "cards": cards, "insets": insets}
            view["panel"] = render("question.html", question=asking.question, **values)
        return view

    def close(self) -> None:
        self._open.close()

    def _watch(self, number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        if number > self._drawn and not self._facts_only:
            self._drawn = number
            self._pictures += drawn(self._game, turn.state)


@routes.get("/api/sit")
async def sit(request: web.Request) -> web.WebSocketResponse:
    site, socket, desk = request.app[SITE], web.WebSocketResponse(compress=False), EpisodeThread[Seat]()
    await socket.prepare(request)
    site.sockets.add(socket)
    seat, left = None, asyncio.Event()

    async def unseat() -> None:
        await socket.close()
        await left.wait()

    try:
        async for message in socket:
            if message.type != WSMsgType.TEXT:
                break
            if seat is None:
                begin = decoded(message.data, Begin)
                if unseat_other := site.seats.get(begin.run or ""):
                    await unseat_other()
                seat = (await desk.open(partial(Seat, site.offer, begin))).thing
                view = await desk.do(Seat.view)
            else:
                view = await desk.do(partial(Seat.move, move=decoded(message.data, Move)))
            if seat.sitting.run:
                site.seats[seat.sitting.run.ref] = unseat
            if not socket.closed:  # keys that are already on their way are still played
                await socket.send_str(msgspec.json.encode(view).decode())
    except ConnectionError:
        pass
    except Exception as error:  # a user's game may raise anything
        said = str(error) if isinstance(error, BadInput | Stop) else f"{type(error).__name__}: {error}"
        await socket.send_json({"error": excerpt(said)})
    finally:
        site.sockets.discard(socket)
        if seat:
            await desk.close()
            if seat.sitting.run and site.seats.get(seat.sitting.run.ref) is unseat:
                del site.seats[seat.sitting.run.ref]
        left.set()
        await socket.close()
    return socket
