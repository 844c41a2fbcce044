"""What a planner can search: places, creatures, types, items, a guide and the user's notes."""

import re
import sqlite3
from collections.abc import Iterator
from functools import lru_cache
from textwrap import wrap

from playproof.agents.adventure.atlas import Atlas
from playproof.core.settings import read_text

PASSAGES, LONGEST_PASSAGE = 4, 600
_MOST_WORDS = 20


def read_notes(file: str | None) -> str:
    return "" if file is None else read_text(file, "notes")


def search(atlas: Atlas, guided: bool, notes: str, query: str) -> list[str]:
    """The passages that best match `query`, which is read as plain words and never as FTS syntax."""
    words = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", query)[:_MOST_WORDS])
    best = (
        "SELECT title, text FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 5, 1), rowid LIMIT ?"
    )
    found = _index(atlas, guided, notes).execute(best, (words, PASSAGES)) if words else ()
    return [f"{title}: {text}" for title, text in found]


@lru_cache(maxsize=4)
def _index(atlas: Atlas, guided: bool, notes: str) -> sqlite3.Connection:
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.execute("CREATE VIRTUAL TABLE passages USING fts5(title, text, tokenize = 'porter unicode61')")
    passages = [*_reference(atlas), *(("Note", note) for note in re.split(r"\n\s*\n", notes))]
    if guided:
        passages += [
            (f"Guide, step {n}", f"{step.quest} ({step.map})") for n, step in enumerate(atlas.guide, 1)
        ]
    pieces = ((title, piece) for title, text in passages for piece in wrap(text, LONGEST_PASSAGE))
    index.executemany("INSERT INTO passages VALUES (?, ?)", pieces)
    return index


def _reference(atlas: Atlas) -> Iterator[tuple[str, str]]:
    for name, area in atlas.areas.items():
        leads_to = ", ".join(sorted({to for to, _ in area.exits.values()}))
        people = ", ".join(
            f"{p.name} (sells {', '.join(p.sells)})" if p.sells else p.name for p in area.people
        )
        yield name, f"A map that leads to {leads_to}. {area.about} Here: {people or 'nobody'}."
    for name, species in atlas.species.items():
        yield name, f"A creature of type {' and '.join(species.types)}. {species.about}"
    for name, move in atlas.moves.items():
        yield name, f"A move of type {move.type}, with power {move.power}."
    for name, item in atlas.items.items():
        price = f" that costs {item.price}" if item.price else ""
        yield name, f"An item{price}. {item.about}"
    for attacker in sorted({attacker for attacker, _ in atlas.type_chart}):
        factors = (f"{factor:g} times to {d}" for (a, d), factor in atlas.type_chart.items() if a == attacker)
        yield f"{attacker} type", f"Its moves do {', '.join(factors)}."
