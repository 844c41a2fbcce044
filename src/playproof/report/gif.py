"""One episode as an animation, with each turn's decisions written beneath it."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from time import thread_time
from typing import Any

import numpy as np
from msgspec import Struct
from PIL import Image, ImageFont
from PIL.ImageDraw import ImageDraw

from playproof.api.files import replacing
from playproof.core.episode import ConfiguredGame
from playproof.core.errors import BadInput
from playproof.core.game import Picture, Turn
from playproof.core.pictures import FactPicture, side_by_side
from playproof.core.question import Answer
from playproof.execution.replay import chosen_episodes, rebuild
from playproof.storage.records import EpisodeRow, Run
from playproof.storage.store import Store

log = logging.getLogger(__name__)

MOST_PICTURES, _MOST_PIXELS = 5000, 300_000_000
_CAPTION_HEIGHT, _FONT = 24, ImageFont.load_default(13)
_LONGEST_SAID = 200  # characters of a free text
_LAST_PICTURE_MS = 2000
_GIF = {"format": "GIF", "optimize": False}
# With no key frames, several times smaller than the GIF.
_WEBP = {"format": "WEBP", "lossless": True, "method": 1, "quality": 20, "kmin": 0, "kmax": 0}
_CLIP_PICTURES, _CLIP_BYTES = 600, 750_000  # which is 1 MB in base64
_DRAWING_SECONDS, _REBUILDING_SECONDS = 2.0, 4.0  # of CPU


class Clip(Struct, frozen=True):
    """An episode, or the start of a long one, small enough to go inside a page."""

    webp: bytes
    still: bytes  # its last picture, as a PNG
    size: tuple[int, int]
    cut_at: int | None  # the turn that it stops at, if the episode goes on
    verified: bool  # the whole episode was rebuilt, and played as it did


class _OutOfTime(Exception):
    """Raised to end the replay of an episode that takes too long."""


def write_gif(ref: str, episode: int, path: Path) -> None:
    """Draw a stored episode as a GIF. Of a very long one, only the end is drawn."""
    with Store() as store:
        run = store.find(ref)
        (row,) = chosen_episodes(store, run, episode)
    configured = run.spec.load_game()
    pictures: deque[Image.Image] = deque()
    last_turn, cut = max((decision.turn for decision in row.decisions()), default=0), False

    def room() -> int:
        return min(MOST_PICTURES, _MOST_PIXELS // (pictures[0].width * pictures[0].height))

    def take(turn: int, new: Iterator[Image.Image]) -> None:
        nonlocal cut
        if pictures and turn < last_turn - room():  # it would only be pushed out
            cut = True
            return
        for picture in new:
            pictures.append(picture)
            if len(pictures) > max(1, room()):
                pictures.popleft()
                cut = True

    _draw_turns(configured, run, row, take)
    animation = _animated(list(pictures), configured, episode, _GIF)
    if cut:
        log.warning("The animation shows the last %d pictures of a longer episode.", len(pictures))
    with replacing(path) as draft:
        draft.write_bytes(animation)


def clip(run: Run, row: EpisodeRow) -> Clip:
    """A stored episode as an animation, cut short where it would be too large or too slow to draw."""
    configured, started = run.spec.load_game(), thread_time()
    pictures: list[Image.Image] = []
    turns: list[int] = []
    cut, verified = False, True

    def take(turn: int, new: Iterator[Image.Image]) -> None:
        nonlocal cut, started
        if not pictures:  # starting a game can mean compiling it
            started = thread_time()
        for picture in () if cut else new:
            if cut := len(pictures) == _CLIP_PICTURES or (
                bool(pictures) and thread_time() - started > _DRAWING_SECONDS
            ):
                break
            pictures.append(picture)
            turns.append(turn)
        if cut and thread_time() - started > _REBUILDING_SECONDS:
            raise _OutOfTime

    try:
        _draw_turns(configured, run, row, take)
    except _OutOfTime:
        verified = False
    while len(webp := _animated(pictures, configured, row.number, _WEBP)) > _CLIP_BYTES and len(pictures) > 1:
        del pictures[max(1, int(0.9 * len(pictures) * _CLIP_BYTES / len(webp))) :]
        cut = True
    pictures[-1].save(still := BytesIO(), "PNG")
    return Clip(webp, still.getvalue(), pictures[0].size, turns[len(pictures) - 1] if cut else None, verified)


def _draw_turns(
    configured: ConfiguredGame, run: Run, row: EpisodeRow, take: Callable[[int, Iterator[Image.Image]], None]
) -> None:
    """Replay an episode, and pass `take` each turn's pictures. They are drawn only if it reads them."""
    game, draw = configured.game, configured.game.draw
    if not (draw or "pictures" in run.spec.demands):
        raise BadInput(f"{configured.game.name} has no draw function, so there is nothing to show")
    latest, caption = 0, f"episode {row.number}"

    def pictures(state: object, shown: Sequence[FactPicture] = ()) -> Iterator[Image.Image]:
        if draw and state is not None:
            yield from (_captioned(_above(picture, shown), caption) for picture in draw(state))
        elif shown:
            yield _captioned(side_by_side(shown), caption)

    def watch(number: int, turn: Turn, answers: Mapping[str, Answer]) -> None:
        nonlocal latest, caption
        take(latest, pictures(turn.state, turn.questions[0].pictures if turn.questions else ()))
        latest = number
        caption = f"turn {number}:   " + ",  ".join(
            f"the {role} wrote" if game.roles[game.role_for(role)].writes else _said(answer)
            for role, answer in answers.items()
        )

    played = rebuild(configured, run, row, watch)
    if played is None:
        raise BadInput(f"episode {row.number} no longer plays as it did, so it cannot be drawn")
    if played.outcome:
        take(latest, pictures(played.outcome.state))


def _animated(
    pictures: Sequence[Image.Image], configured: ConfiguredGame, episode: int, form: dict[str, Any]
) -> bytes:
    if not pictures:
        raise BadInput(f"episode {episode} has no decision to draw")
    durations = [1000 // configured.game.pictures_per_second] * (len(pictures) - 1) + [_LAST_PICTURE_MS]
    size = max(picture.width for picture in pictures), max(picture.height for picture in pictures)
    first, *rest = (p if p.size == size else p.convert("RGB").crop((0, 0, *size)) for p in pictures)
    file = BytesIO()
    first.save(file, save_all=True, append_images=rest, duration=durations, loop=0, **form)
    return file.getvalue()


def _said(answer: Answer) -> str:
    if answer.by != "player":
        return f"{answer.choice} ({answer.by}" + (f", not {answer.overruled})" if answer.overruled else ")")
    return " ".join(answer.choice.split())[:_LONGEST_SAID] + (
        "" if answer.confidence is None else f" (confidence {answer.confidence:.2f})"
    )


def _above(drawn: Picture, shown: Sequence[FactPicture]) -> Picture:
    """What the game has `drawn`, above any pictures that the player was `shown`."""
    if not shown:
        return drawn
    top, bottom = Image.fromarray(drawn), Image.fromarray(side_by_side(shown))
    both = Image.new("RGB", (max(top.width, bottom.width), top.height + bottom.height))
    both.paste(top)
    both.paste(bottom, (0, top.height))
    return np.asarray(both)


def _captioned(picture: Picture, caption: str) -> Image.Image:
    height, width, _ = picture.shape
    image = Image.new("RGB", (width, height + _CAPTION_HEIGHT))
    image.paste(Image.fromarray(picture))
    image.paste(_strip(caption, width), (0, height))
    return image.quantize(64, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)


@lru_cache(maxsize=1)
def _strip(caption: str, width: int) -> Image.Image:
    strip = Image.new("RGB", (width, _CAPTION_HEIGHT), "#3b3148")
    ImageDraw(strip).text((8, _CAPTION_HEIGHT // 2), caption, "white", _FONT, "lm")
    return strip
