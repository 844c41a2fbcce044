"""All that is read from the ROM, put together as the agent's atlas."""

from dataclasses import replace
from functools import cached_property

from playproof.agents.adventure.atlas import Area, Atlas, Person
from playproof.games.pokemon import goals, guide, later_guide
from playproof.games.pokemon.field import FLY, STRENGTH, Field
from playproof.games.pokemon.rom import names
from playproof.games.pokemon.rom.maps import Map, Sprite, read_maps
from playproof.games.pokemon.rom.reader import Rom
from playproof.games.pokemon.rom.tables import Tables
from playproof.games.pokemon.terrain import Terrain

_BAG_SLOTS = 20


class Cartridge:
    def __init__(self, data: bytes) -> None:
        rom = self._rom = Rom(data)
        maps = self._maps = read_maps(rom)
        self._atlases: dict[str, Atlas] = {}
        tables = self.tables = Tables(rom)
        self._terrain, self._names = Terrain(rom, maps), names.of_maps(maps)
        self.areas = {number: self._area(each) for number, each in maps.items()}
        self.atlas = Atlas(
            areas={area.name: area for area in self.areas.values()},
            species=tables.species,
            moves=tables.moves,
            items=tables.items,
            type_chart=tables.type_chart,
            badges=tables.badges,
            events=tuple(guide.EVENTS),
            milestones=guide.MILESTONES,
            par=guide.PAR,
            guide=guide.STEPS,
        )

    @cached_property
    def field(self) -> Field:
        return Field(self._rom, self.tables, self._maps, self.areas)

    def atlas_until(self, goal: str) -> Atlas:
        """The atlas whose last milestone is `goal`."""
        if goal not in self._atlases:
            milestones = goals.milestones(goal)
            atlas = replace(self.atlas, milestones=milestones, par=guide.PAR | later_guide.PAR)
            if goals.needs_field_play(goal):
                atlas = replace(
                    atlas,
                    areas={area.name: area for area in self.field.areas.values()},
                    events=(*guide.EVENTS, *later_guide.EVENTS),
                    guide=guide.STEPS + later_guide.STEPS,
                    field_play=True,
                    push_key=STRENGTH,
                    fly_key=FLY,
                    perches=self.field.perches,
                    bag_slots=_BAG_SLOTS,
                )
            self._atlases[goal] = atlas
        return self._atlases[goal]

    def _area(self, here: Map) -> Area:
        terrain = self._terrain
        people = map(self._person, names.of_people(here, self.tables.trainer_names), here.sprites)
        return Area(
            name=self._names[here.number],
            rows=terrain.rows(here),
            exits={step: (self._names[number], cell) for step, (number, cell) in terrain.exits(here)},
            people=tuple(people),
            barriers=terrain.barriers(here),
            about=self._wildlife(here),
        )

    def _person(self, name: str, sprite: Sprite) -> Person:
        if sprite.stock:
            stock = tuple(self.tables.item_names[item] for item in sprite.stock)
            return Person(name, sprite.cell, "shop", sells=stock)
        if sprite.nurse or sprite.picture == names.MOTHER:
            return Person(name, sprite.cell, "healer")
        if sprite.picture in (names.BALL, names.FOSSIL):
            return Person(name, sprite.cell, "item")
        return Person(name, sprite.cell, "trainer" if sprite.trainer_class else "person", sprite.wanders)

    def _wildlife(self, here: Map) -> str:
        found = (
            "{} (level {} to {}, {:.0%})".format(self.tables.species_names[w.species], *w.levels, w.share)
            for w in here.wild
        )
        return f"Wild creatures: {', '.join(found)}." if here.wild else ""
