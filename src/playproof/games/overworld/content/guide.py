"""What a guide would say: where to go, whom to talk to, and how strong to be."""

from playproof.agents.adventure.quests import Criteria, Quest
from playproof.games.overworld.content import characters


def _visit(words: str, area: str, person: str, done_when: Criteria, level: int | None = None) -> Quest:
    return Quest(quest=words, map=area, talk_to=person, target_level=level, done_when=done_when)


def _go(words: str, area: str) -> Quest:
    return Quest(quest=words, map=area, done_when=Criteria(on_map=area))


def _buy(count: int, item: str, shop: str, person: str) -> Quest:
    return _visit(f"Buy {count} {item}s", shop, person, Criteria(has_item=item, item_count=count))


GUIDE = (
    _visit("Ask the tinker for a creature", "Workshop", "Tinker Odile", Criteria(event=characters.STARTER)),
    _visit("Fetch the tinker's lens", "Glassworks", "Glazier Pim", Criteria(event=characters.LENS_FETCHED)),
    _buy(5, "Snare", "Millbrook Shop", "Grocer Tull"),
    Quest(quest="Catch a second creature", map="Reed Way", done_when=Criteria(party_size=2)),
    _visit(
        "Bring the lens to the tinker", "Workshop", "Tinker Odile", Criteria(event=characters.LAMP_MENDED)
    ),
    _go("Go back to Millbrook", "Millbrook"),
    _visit("Rest before the quarry", "Millbrook Clinic", "Healer Sorrel", Criteria(healed=True)),
    _visit(
        "Train on the way to the foreman",
        "Old Quarry",
        "Foreman Brann",
        Criteria(event=characters.KILN_OPEN),
        12,
    ),
    _buy(2, "Tonic", "Millbrook Shop", "Grocer Tull"),
    _visit("Rest before the gym", "Millbrook Clinic", "Healer Sorrel", Criteria(healed=True)),
    _visit("Win the Kiln Badge", "Kiln Hall", "Master Terra", Criteria(badge=characters.KILN_BADGE), 12),
    _go("Cross the moor to Stormhaven", "Stormhaven"),
    _visit("Rest before the cliffs", "Stormhaven Clinic", "Healer Yarrow", Criteria(healed=True)),
    _visit(
        "Train on the way to the lookout",
        "Gull Cliffs",
        "Lookout Isolde",
        Criteria(event=characters.BEACON_OPEN),
        18,
    ),
    _buy(2, "Strong Tonic", "Stormhaven Shop", "Chandler Bex"),
    _visit("Rest before the gym", "Stormhaven Clinic", "Healer Yarrow", Criteria(healed=True)),
    _visit(
        "Win the Beacon Badge", "Beacon Hall", "Master Corvin", Criteria(badge=characters.BEACON_BADGE), 18
    ),
)
