"""An episode's turns as the page shows them: the pictures that lead up to each, and its panel."""

from bisect import bisect_right
from difflib import ndiff
from time import monotonic
from typing import Annotated

from msgspec import Meta, Struct

from playproof.web.ui.episodes.losing_move import losing_move
from playproof.web.ui.episodes.view import EpisodeView
from playproof.web.ui.pictures import encoded
from playproof.web.ui.templating import render

_SHORTEST_TURN, _READING_A_PLAN, _CHOOSING = 0.35, 1.2, 1.0  # seconds
_MOST_WORK = 0.1  # seconds for one reply, after its first turn
_MOST_PICTURES_A_SECOND = 60


class SceneRequest(Struct, frozen=True):
    turn: Annotated[int, Meta(ge=0)]
    speed: Annotated[float, Meta(ge=0, le=64)] = 0  # at 0, just that turn's last picture


class Scene(Struct, frozen=True):
    turn: int
    pictures: list[str]
    seconds: float  # that the pictures take
    hold: float  # after them, to read the panel
    panel: str


class Advice(Struct, frozen=True):
    """What a planner has last written for the player, and how it differs from the time before."""

    turns: list[int]  # of each version so far
    lines: list[tuple[str, str]]  # each marked +, - or with a space


def scenes(view: EpisodeView, wanted: SceneRequest) -> list[Scene]:
    """About half a second's worth of scenes. A live episode may not have reached the turn yet."""
    began, turn = monotonic(), view.reach(wanted.turn)
    found = [_scene(view, turn, wanted.speed)]
    while (
        sum(each.seconds + each.hold for each in found) < wanted.speed / 2
        and monotonic() - began < _MOST_WORK
        and view.reach(turn + 1) > turn
    ):
        found.append(_scene(view, turn := turn + 1, wanted.speed))
    return found


def _scene(view: EpisodeView, turn: int, speed: float) -> Scene:
    played = view.turns[turn] if turn < len(view.turns) else None
    losing = None if played else losing_move(view)  # first, since a game may be unable to go back
    snapshot = view.snapshot(turn)
    real_time, rate = 0, 1
    if configured := view.configured:
        if speed and played and played.answers.keys() == {configured.game.staging.visitor}:
            return Scene(turn, [], 0, 0, "")  # in play, what the visitor chose shows in the next turn
        real_time = configured.conditions.frames_per_second
        rate = real_time or configured.game.pictures_per_second
    seconds = len(snapshot.pictures) / rate
    if view.visitor:
        hold = _CHOOSING
    elif real_time:
        hold = 0
    else:
        hold = _READING_A_PLAN if turn in view.marks["plan"] else max(0, _SHORTEST_TURN - seconds)
    every = max(1, round(speed * rate / _MOST_PICTURES_A_SECOND))
    pictures = snapshot.pictures[::-every][::-1] if speed else snapshot.pictures[-1:] or view.still(turn)
    shown = {"played": played, "snapshot": snapshot, "advice": _advice(view, turn), "losing": losing}
    panel = render("turn.html", view=view, turn=turn, **shown)
    return Scene(turn, list(map(encoded, pictures)), seconds, hold, panel)


def has_cards(view: EpisodeView) -> bool:
    """Whether any turn may have cards, for which the page leaves room from the start."""
    return bool(_adviser(view) or (view.configured and view.configured.game.staging.cards))


def _adviser(view: EpisodeView) -> str | None:
    roles = view.configured.game.roles if view.configured else {}
    return next((name for name in view.spec.writing_roles if name in roles and roles[name].advises), None)


def _advice(view: EpisodeView, turn: int) -> Advice | None:
    if (role := _adviser(view)) is None:
        return None
    plans = view.marks["plan"]
    turns = [each for each in plans[: bisect_right(plans, turn)] if role in view.turns[each].answers]
    texts = ["", "", *(view.turns[each].answers[role].choice for each in turns)]
    before, now = texts[-2].splitlines(), texts[-1].splitlines()
    return Advice(turns, [(line[0], line[2:]) for line in ndiff(before, now) if line[0] != "?"])
