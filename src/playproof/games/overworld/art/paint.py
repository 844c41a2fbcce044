"""One picture: the map or the battle, above a panel with the party."""

from functools import lru_cache
from textwrap import fill

import numpy as np
from PIL import Image
from PIL.ImageDraw import ImageDraw

from playproof.agents.adventure.world import Battle, Creature, View
from playproof.core.game import Picture
from playproof.games.overworld.art import figures
from playproof.games.overworld.art import palette as p
from playproof.games.overworld.art.scene import Shot
from playproof.games.overworld.art.tiles import TILE, scenery
from playproof.games.overworld.content.characters import BADGES
from playproof.games.overworld.content.maps import ALL_MAPS
from playproof.games.overworld.content.vault import VAULT_ATLAS
from playproof.games.overworld.occupants import CHARACTERS

WIDTH, STAGE, PANEL = 28 * TILE, 15 * TILE, 66
_MEMBER_WIDTH, _MEMBERS_SHOWN = 146, 3
_LINE = 70  # letters


def paint(shot: Shot) -> Picture:
    image, view = Image.new("RGB", (WIDTH, STAGE + PANEL), p.INK), shot.view
    if view.battle:
        _battle(image, view, view.battle)
    else:
        _map(image, view, shot.facing)
    if shot.words:
        _speech(image, shot.words)
    _panel(image, view)
    return np.asarray(image)


def _map(image: Image.Image, view: View, facing: str) -> None:
    ground = scenery(view.area).copy()
    area = VAULT_ATLAS.areas[view.area].given(view.keys)
    for x, y in area.gates:
        if (x, y) not in area.moves and ALL_MAPS[view.area].drawn[y][x] != "W":  # a ford looks the same
            _stamp(ground, figures.person("gate"), x * TILE, y * TILE)
    for person in view.people:
        figure = figures.person(person.kind, CHARACTERS[person.name].watches or "down")
        _stamp(ground, figure, person.cell[0] * TILE, person.cell[1] * TILE)
    _stamp(ground, figures.person("player", facing, view.steps % 2), view.cell[0] * TILE, view.cell[1] * TILE)
    if 2 * ground.height <= STAGE:
        ground = ground.resize((2 * ground.width, 2 * ground.height), Image.Resampling.NEAREST)
    image.paste(ground, ((WIDTH - ground.width) // 2, (STAGE - ground.height) // 2))


def _battle(image: Image.Image, view: View, battle: Battle) -> None:
    pen = ImageDraw(image)
    pen.rectangle((0, 0, WIDTH, STAGE - 1), p.SKY)
    for left, top in ((-60, 62), (110, 74), (270, 56)):
        pen.ellipse((left, top, left + 240, top + 110), p.TUFT)
    pen.rectangle((0, 98, WIDTH, STAGE - 1), p.LAWN if battle.wild else p.ROAD)
    for creature, (x, feet), scale, card in (
        (battle.foe, (340, 122), 5, (16, 14)),
        (view.party[battle.active], (104, 190), 6, (256, 148)),
    ):
        pen.ellipse((x - 66, feet - 14, x + 66, feet + 10), p.TALL if battle.wild else p.GRIT)
        if creature.hp:
            _stamp(image, figures.creature(creature.species, scale), x - 9 * scale, feet - 18 * scale)
        pen.rounded_rectangle((*card, card[0] + 176, card[1] + 44), 6, p.INK)
        _gauge(image, creature, card[0] + 10, card[1] + 5, 156)


def _speech(image: Image.Image, words: str) -> None:
    text = fill(words, _LINE)
    top = STAGE - 30 - 15 * text.count("\n")
    ImageDraw(image).rounded_rectangle((6, top, WIDTH - 7, STAGE - 5), 6, p.PAPER, p.INK, 2)
    for number, line in enumerate(text.splitlines()):
        _write(image, line, 16, top + 5 + 15 * number, p.INK)


def _panel(image: Image.Image, view: View) -> None:
    pen = ImageDraw(image)
    _write(image, view.area, 8, STAGE + 4, p.GOLD)
    _write(image, f"{view.money} coins", 220, STAGE + 4, p.PEBBLE)
    _write(image, f"step {view.steps}", 310, STAGE + 4, p.PEBBLE)
    for number, badge in enumerate(BADGES):
        colour = p.GOLD if badge in view.badges else p.SLATE
        pen.regular_polygon((WIDTH - 34 + 19 * number, STAGE + 12, 8), 6, fill=colour)
    strongest = sorted(view.party, key=lambda member: -member.level)[:_MEMBERS_SHOWN]
    for number, member in enumerate(strongest):
        left = 4 + number * _MEMBER_WIDTH
        pen.rounded_rectangle((left, STAGE + 24, left + 37, STAGE + 61), 4, p.SLATE)
        _stamp(image, figures.creature(member.species, 2), left + 1, STAGE + 24)
        _gauge(image, member, left + 43, STAGE + 26, _MEMBER_WIDTH - 52)


def _gauge(image: Image.Image, creature: Creature, left: int, top: int, width: int) -> None:
    pen, share = ImageDraw(image), creature.hp / creature.most_hp
    _write(image, f"{creature.species}  L{creature.level}", left, top, p.WHITE)
    pen.rectangle((left, top + 20, left + width, top + 28), p.SLATE)
    if creature.hp:
        colour = p.TUFT if share > 0.5 else p.GOLD if share > 0.25 else p.RED
        pen.rectangle((left, top + 20, left + round(width * share), top + 28), colour)


def _write(image: Image.Image, text: str, left: int, top: int, colour: str) -> None:
    image.paste(colour, (left, top), _letters(text))


@lru_cache(maxsize=256)
def _letters(text: str) -> Image.Image:
    mask = Image.new("L", (8 * len(text) + 8, 16))
    ImageDraw(mask).text((0, 0), text, 255, font_size=12)
    return mask


def _stamp(image: Image.Image, figure: Image.Image, left: int, top: int) -> None:
    image.paste(figure, (left, top), figure)
