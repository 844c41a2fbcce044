"""All that is read from the ROM, put together as the agent's atlas."""

from playproof.agents.adventure.atlas import Area, Atlas, Person
from playproof.games.pokemon import guide
from playproof.games.pokemon.rom import names
from playproof.games.pokemon.rom.maps import Map, Sprite, read_maps
from playproof.games.pokemon.rom.reader import Rom
from playproof.games.pokemon.rom.tables import Tables
from playproof.games.pokemon.terrain import Terrain


class Cartridge:
    def __init__(self, data: bytes) -> None:
        rom = Rom(data)
        maps = read_maps(rom)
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
