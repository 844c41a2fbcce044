"""The story from the second badge to the Hall of Fame, as a guide would tell it: no cells and no buttons."""

from playproof.agents.adventure.quests import Criteria, Quest
from playproof.games.pokemon.control.ram import GUARDS_DRANK, TOWNS_VISITED
from playproof.games.pokemon.guide import buy, heal

_TOWNS = {  # with the numbers of their maps
    "Lavender Town": 4,
    "Vermilion City": 5,
    "Celadon City": 6,
    "Fuchsia City": 7,
    "Cinnabar Island": 8,
    "Indigo Plateau": 9,
}
_QUIZ_TRAINERS = ("Burglar", "Super Nerd 2", "Burglar 2", "Super Nerd 3", "Burglar 3", "Super Nerd 4")

EVENTS = {  # each with the game's flags, of which one will do
    "met Bill": (0x55E,),
    "changed Bill back": (0x55B,),
    "got the ticket": (0x55C,),
    "beat the thief": (0x0A7,),
    "got HM01": (0x5E0,),
    "found one switch in the trash": (0x161,),
    "found both switches in the trash": (0x160,),
    "got TM13": (0x18C,),
    "gave the guards a drink": (GUARDS_DRANK,),
    "got HM02": (0x4CE,),
    "found the hideout": (0x1B9,),
    "made a Rocket drop the Lift Key": (0x6A6,),
    "beat Giovanni's first guard": (0x6A2,),
    "beat Giovanni's second guard": (0x6A3,),
    "beat Giovanni in the hideout": (0x6A7,),
    "rescued Mr.Fuji": (0x4CF,),
    "got the Poke Flute": (0x128,),
    "woke the Snorlax on Route 12": (0x48F,),
    "got HM03": (0x880,),
    "got HM04": (0x238,),
    "beat Giovanni in Silph Co.": (0x78F,),
    "got the Master Ball": (0x78D,),
    **{f"opened door {door} of Blaine's gym": (0x2A8 + door,) for door in range(1, 7)},
    "beat Lorelei": (0x8E1,),
    "beat Bruno": (0x8E9,),
    "beat Agatha": (0x8F1,),
    "beat Lance": (0x8FE,),
    **{f"reached {town}": (TOWNS_VISITED + number,) for town, number in _TOWNS.items()},
}

MILESTONES = {
    "ticket": Criteria(event="got the ticket"),
    "HM01": Criteria(event="got HM01"),
    "third badge": Criteria(badge="Thunder Badge"),
    "Lavender Town": Criteria(on_map="Lavender Town"),
    "fourth badge": Criteria(badge="Rainbow Badge"),
    "Poke Flute": Criteria(event="got the Poke Flute"),
    "fifth badge": Criteria(badge="Soul Badge"),
    "Silph Co.": Criteria(event="beat Giovanni in Silph Co."),
    "sixth badge": Criteria(badge="Marsh Badge"),
    "Secret Key": Criteria(has_item="Secret Key"),
    "seventh badge": Criteria(badge="Volcano Badge"),
    "eighth badge": Criteria(badge="Earth Badge"),
    "Indigo Plateau": Criteria(on_map="Indigo Plateau"),
    "champion": Criteria(on_map="Hall of Fame"),
}

# The steps to each in a good run of the baselines.
PAR = dict(
    zip(
        MILESTONES,
        (2900, 3450, 3950, 4600, 5150, 6000, 7300, 7800, 8000, 8800, 9050, 9300, 10150, 10300),
        strict=True,
    )
)


def _see(words: str, area: str, person: str | None, event: str, use: str | None = None) -> Quest:
    return Quest(quest=words, map=area, talk_to=person, use=use, done_when=Criteria(event=event))


def _travel(words: str, town: str) -> Quest:
    return _see(words, town, None, f"reached {town}")


def _go(words: str, area: str) -> Quest:
    return Quest(quest=words, map=area, done_when=Criteria(on_map=area))


def _get(words: str, area: str, person: str, item: str, count: int = 1) -> Quest:
    return Quest(quest=words, map=area, talk_to=person, done_when=Criteria(has_item=item, item_count=count))


def _pick_up(item: str, area: str) -> Quest:
    return _get(f"Pick up the {item} in {area}", area, item, item)


def _teach(move: str, item: str, area: str) -> Quest:
    return Quest(quest=f"Teach {move} with {item}", map=area, use=item, done_when=Criteria(knows=move))


def _use(item: str, area: str) -> Quest:
    return Quest(quest=f"Use a {item}", map=area, use=item, done_when=Criteria(used=True))


def _catch(species: str, area: str, why: str) -> Quest:
    return Quest(quest=f"Catch {species}, {why}", map=area, done_when=Criteria(has_species=species))


def _lead(species: str, area: str) -> Quest:
    return Quest(quest=f"Put {species} first", map=area, done_when=Criteria(leader=species))


def _challenge(name: str, next_leader: str) -> tuple[Quest, ...]:
    """The steps of beating one of the Elite Four, and getting ready for the next."""
    room = f"{name}'s Room"
    beat = _see(f"Beat {name} of the Elite Four", room, name, f"beat {name}")
    return beat, _use("Revive", room), *[_use("Hyper Potion", room)] * 2, _lead(next_leader, room)


def _store(town: str, *items: str) -> list[Quest]:
    centre = f"{town} Pokemon Center"
    return [
        Quest(quest=f"Leave the {item} in the PC", map=centre, talk_to="PC", done_when=Criteria(no_item=item))
        for item in items
    ]


def _beat(leader: str, kind: str, town: str, milestone: str) -> Quest:
    words = f"Beat {leader}, whose creatures are {kind}"
    return Quest(quest=words, map=f"{town} Gym", talk_to=leader, done_when=MILESTONES[milestone])


_ROOF, _HIDEOUT, _LEAGUE = "Celadon City Store Roof", "Rocket Hideout B4F", "Indigo Plateau Pokemon Center"
_BUY_BALLS = [buy(count, "Poke Ball", "Vermilion City") for count in (15, 8, 4)]  # as the money allows
_BUY_WATER = _get("Buy a Fresh Water on the roof of the store", _ROOF, "Vending machine", "Fresh Water")

_TO_THE_THIRD_BADGE = (
    _teach("Bubblebeam", "TM11", "Cerulean City"),
    heal("Cerulean City"),
    _see("Cross the bridge, and find Bill at the cape", "Sea Cottage", "Bill as a creature", "met Bill"),
    _see("Run the program on Bill's PC", "Sea Cottage", "Bill's PC", "changed Bill back"),
    _see("Take Bill's ticket for the ship", "Sea Cottage", "Bill", "got the ticket"),
    heal("Cerulean City"),
    _see("Beat the thief behind the robbed house", "Cerulean City", "Rocket", "beat the thief"),
    _teach("Dig", "TM28", "Cerulean City"),
    _travel("Take the path under Saffron City to Vermilion City", "Vermilion City"),
    *_BUY_BALLS,
    buy(5, "Super Potion", "Vermilion City"),
    heal("Vermilion City"),
    _see("Help the captain of the S.S.Anne", "S.S.Anne Captain's Room", "Captain", "got HM01"),
    heal("Vermilion City"),
    *_BUY_BALLS,
    _catch("Oddish", "Route 6", "to learn Cut"),
    _catch("Pidgey", "Route 6", "to learn Fly"),
    _teach("Cut", "HM01", "Route 6"),
    heal("Vermilion City"),
    _see(
        "Search the gym's trash cans for two switches. The second is next to the first",
        "Vermilion City Gym",
        None,
        "found both switches in the trash",
    ),
    _beat("Lt.Surge", "electric", "Vermilion City", "third badge"),
)
_TO_THE_FOURTH_BADGE = (
    buy(8, "Super Potion", "Vermilion City"),
    heal("Vermilion City"),
    _go("Go east from Cerulean City to the mouth of Rock Tunnel", "Route 10"),
    heal("Route 10"),
    _travel("Cross Rock Tunnel to Lavender Town", "Lavender Town"),
    heal("Lavender Town"),
    _travel("Take the path under Saffron City to Celadon City", "Celadon City"),
    heal("Celadon City"),
    _BUY_WATER,
    _see("Give the thirsty girl the water", _ROOF, "Thirsty girl", "got TM13", use="Fresh Water"),
    _teach("Ice Beam", "TM13", _ROOF),
    _BUY_WATER,
    _see("Bring the other water to a guard of Saffron City", "Saffron City", None, "gave the guards a drink"),
    heal("Celadon City"),
    _beat("Erika", "grass", "Celadon City", "fourth badge"),
    _see("Cut through to the retreat west of the city", "Route 16 Retreat", "Girl", "got HM02"),
    _teach("Fly", "HM02", "Route 16 Retreat"),
)
_TO_THE_FIFTH_BADGE = (
    heal("Celadon City"),
    Quest(
        quest="Beat the Rocket who guards the poster in the Game Corner",
        map="Game Corner",
        talk_to="Rocket",
        done_when=Criteria(talked=True),
    ),
    _see("Look behind the poster", "Game Corner", "Poster", "found the hideout"),
    _see("Beat the Rocket who has the Lift Key", _HIDEOUT, "Rocket 3", "made a Rocket drop the Lift Key"),
    _pick_up("Lift Key", _HIDEOUT),
    _see("Take the lift down to Giovanni's guards", _HIDEOUT, "Rocket", "beat Giovanni's first guard"),
    _see("Beat the other guard", _HIDEOUT, "Rocket 2", "beat Giovanni's second guard"),
    _see("Beat Giovanni", _HIDEOUT, "Giovanni", "beat Giovanni in the hideout"),
    _pick_up("Silph Scope", _HIDEOUT),
    _go("Go back to Lavender Town", "Lavender Town"),
    heal("Lavender Town"),
    _pick_up("Elixer", "Pokemon Tower 4"),
    _get("Pick up the Rare Candy that lies in the way", "Pokemon Tower 6", "Rare Candy", "Rare Candy"),
    _see("Rescue Mr.Fuji from the top of the tower", "Pokemon Tower 7", "Mr.Fuji", "rescued Mr.Fuji"),
    _see("Take Mr.Fuji's flute", "Mr.Fuji's House", "Mr.Fuji", "got the Poke Flute"),
    buy(10, "Super Potion", "Lavender Town"),
    heal("Lavender Town"),
    _see("Wake the Snorlax", "Route 12", "Snorlax", "woke the Snorlax on Route 12", use="Poke Flute"),
    _travel("Follow the coast to Fuchsia City", "Fuchsia City"),
    heal("Fuchsia City"),
    _pick_up("Gold Teeth", "Safari Zone West"),
    _see("Reach the Secret House before time is up", "Safari Zone Secret House", "Attendant", "got HM03"),
    _teach("Surf", "HM03", "Safari Zone Secret House"),
    _see("Bring the warden his teeth", "Warden's House", "Warden", "got HM04"),
    _teach("Strength", "HM04", "Warden's House"),
    heal("Fuchsia City"),
    _beat("Koga", "poison", "Fuchsia City", "fifth badge"),
)
_TO_THE_EIGHTH_BADGE = (
    heal("Fuchsia City"),
    *_store("Fuchsia City", "Helix Fossil", "S.S.Ticket", "Lift Key", "Silph Scope", "HM01", "HM03", "HM04"),
    buy(10, "Hyper Potion", "Saffron City"),
    heal("Saffron City"),
    _pick_up("Card Key", "Silph Co. 5F"),
    _pick_up("TM26", "Silph Co. 10F"),
    _see("Take the warp pads up to Giovanni", "Silph Co. 11F", "Giovanni", "beat Giovanni in Silph Co."),
    _teach("Earthquake", "TM26", "Silph Co. 11F"),
    _see("Take the President's reward", "Silph Co. 11F", "President", "got the Master Ball"),
    heal("Saffron City"),
    _beat("Sabrina", "psychic", "Saffron City", "sixth badge"),
    heal("Saffron City"),
    Quest(
        quest="Surf down from Route 10 to the Power Plant, and catch Zapdos with the Master Ball",
        map="Power Plant",
        talk_to="Zapdos",
        done_when=Criteria(has_species="Zapdos"),
    ),
    _teach("Thunderbolt", "TM24", "Power Plant"),
    _travel("Surf south from Pallet Town to Cinnabar Island", "Cinnabar Island"),
    heal("Cinnabar Island"),
    _pick_up("Secret Key", "Mansion B1F"),
    heal("Cinnabar Island"),
    *(
        _see(
            "Beat the next door's trainer", "Cinnabar Island Gym", name, f"opened door {door} of Blaine's gym"
        )
        for door, name in enumerate(_QUIZ_TRAINERS, 1)
    ),
    _beat("Blaine", "fire", "Cinnabar Island", "seventh badge"),
    buy(20, "Hyper Potion", "Cinnabar Island"),
    heal("Cinnabar Island"),
    _go("Go back to Viridian City", "Viridian City"),
    heal("Viridian City"),
    _beat("Giovanni", "ground", "Viridian City", "eighth badge"),
)
_TO_THE_HALL_OF_FAME = (
    heal("Viridian City"),
    _go("Go west to Route 23, past your rival", "Route 23"),
    heal("Viridian City"),
    _travel("Cross Victory Road, whose gates open when boulders stand on switches", "Indigo Plateau"),
    Quest(
        quest="Rest, which refills moves too", map=_LEAGUE, talk_to="Nurse", done_when=Criteria(talked=True)
    ),
    _get("Buy 5 Revives", _LEAGUE, "Clerk", "Revive", 5),
    *(_get(f"Buy {n} Full Restores, if you can", _LEAGUE, "Clerk", "Full Restore", n) for n in (10, 6, 4, 2)),
    _lead("Zapdos", _LEAGUE),
    *_challenge("Lorelei", "Blastoise"),
    *_challenge("Bruno", "Blastoise"),
    *_challenge("Agatha", "Zapdos"),
    _use("Elixer", "Agatha's Room"),
    *_challenge("Lance", "Zapdos"),
    _go("Beat your rival, who is the champion", "Hall of Fame"),
)
STEPS = (
    _TO_THE_THIRD_BADGE
    + _TO_THE_FOURTH_BADGE
    + _TO_THE_FIFTH_BADGE
    + _TO_THE_EIGHTH_BADGE
    + _TO_THE_HALL_OF_FAME
)
