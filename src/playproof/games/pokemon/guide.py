"""The story as far as the second badge, as a guide would tell it: no cells and no keys."""

from playproof.agents.adventure.quests import Criteria, Quest

EVENTS = {  # each with the game's flags, of which one will do
    "met Oak": (0x021,),
    "got a starter": (0x022,),
    "fought the rival": (0x023,),
    "got the parcel": (0x039,),
    "got the Pokedex": (0x025,),
    "took a fossil": (0x57E, 0x57F),
}

MILESTONES = {
    "starter": Criteria(event="got a starter"),
    "parcel": Criteria(event="got the parcel"),
    "Pokedex": Criteria(event="got the Pokedex"),
    "Pewter City": Criteria(on_map="Pewter City"),
    "first badge": Criteria(badge="Boulder Badge"),
    "Mt.Moon": Criteria(on_map="Mt.Moon"),
    "fossil": Criteria(event="took a fossil"),
    "Cerulean City": Criteria(on_map="Cerulean City"),
    "second badge": Criteria(badge="Cascade Badge"),
}

# The steps to each in a good run of the baselines.
PAR = dict(zip(MILESTONES, (35, 155, 255, 1250, 1350, 1750, 2250, 2350, 2650), strict=True))


def heal(place: str) -> Quest:
    """The step of resting at the Pokemon Center of `place`."""
    centre = f"{place} Pokemon Center"
    return Quest(quest=f"Rest at the {centre}", map=centre, talk_to="Nurse", done_when=Criteria(healed=True))


def buy(count: int, item: str, town: str) -> Quest:
    """The step of buying in the Mart of `town`, until the bag holds `count` of `item`."""
    bought = Criteria(has_item=item, item_count=count)
    return Quest(
        quest=f"Buy {count} {item}s in {town}", map=f"{town} Mart", talk_to="Clerk", done_when=bought
    )


def train(level: int, area: str) -> Quest:
    """The step of training in `area`."""
    return Quest(quest=f"Train to level {level} on {area}", map=area, done_when=Criteria(party_level=level))


STEPS = (
    Quest(
        quest="Leave home and head north out of town, where Professor Oak stops you",
        map="Route 1",
        done_when=Criteria(event="met Oak"),
    ),
    Quest(
        quest="Choose Squirtle, whose water moves beat the first gym",
        map="Oak's Lab",
        talk_to="Squirtle's ball",
        done_when=MILESTONES["starter"],
    ),
    Quest(
        quest="Fetch Oak's parcel from the shop in Viridian City",
        map="Viridian City Mart",
        done_when=MILESTONES["parcel"],
    ),
    Quest(
        quest="Bring the parcel to Professor Oak, which opens the road north of Viridian City",
        map="Oak's Lab",
        talk_to="Professor Oak",
        done_when=MILESTONES["Pokedex"],
    ),
    buy(5, "Poke Ball", "Viridian City"),
    heal("Viridian City"),
    Quest(quest="Catch a second creature on Route 2", map="Route 2", done_when=Criteria(party_size=2)),
    train(9, "Route 2"),
    heal("Viridian City"),
    Quest(
        quest="Cross Viridian Forest to Pewter City", map="Pewter City", done_when=MILESTONES["Pewter City"]
    ),
    train(11, "Route 2"),
    heal("Pewter City"),
    Quest(
        quest="Beat Brock, whose creatures are rock",
        map="Pewter City Gym",
        talk_to="Brock",
        done_when=MILESTONES["first badge"],
    ),
    heal("Pewter City"),
    buy(5, "Potion", "Pewter City"),
    Quest(quest="Follow Route 3 to the foot of Mt.Moon", map="Route 4", done_when=Criteria(on_map="Route 4")),
    heal("Route 4"),
    Quest(
        quest="Take one of the fossils that block the way on the lowest floor of Mt.Moon",
        map="Mt.Moon 3",
        talk_to="Fossil 2",
        done_when=MILESTONES["fossil"],
    ),
    Quest(quest="Go on to Cerulean City", map="Cerulean City", done_when=MILESTONES["Cerulean City"]),
    heal("Cerulean City"),
    train(22, "Route 4"),
    buy(8, "Potion", "Cerulean City"),
    heal("Cerulean City"),
    Quest(
        quest="Beat Misty, whose creatures are water",
        map="Cerulean City Gym",
        talk_to="Misty",
        done_when=MILESTONES["second badge"],
    ),
)
