"""A quest, and the small vocabulary in which it says when it is done."""

from typing import Annotated

from msgspec import Meta, Struct

Level = Annotated[int, Meta(ge=1, le=100)]
Name = Annotated[str, Meta(max_length=80)]  # a server that follows the schema then cannot write without end


class Criteria(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """All that are given must hold."""

    has_item: Name | None = None
    item_count: Annotated[int, Meta(ge=1, le=99)] = 1
    on_map: Name | None = None
    party_level: Level | None = None  # of its strongest member
    party_size: Annotated[int, Meta(ge=1, le=6)] | None = None
    badge: Name | None = None
    event: Name | None = None
    healed: bool = False
    talked: bool = False  # to the quest's person, since it was set
    used: bool = False  # the quest's item, since it was set
    knows: Name | None = None  # a move, of any member
    has_species: Name | None = None
    no_item: Name | None = None  # it is stored, or else thrown away
    no_species: Name | None = None  # it is stored
    leader: Name | None = None  # a species, which is moved to the front
    leader_level: Level | None = None


class Quest(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    quest: Annotated[str, Meta(max_length=300)]  # in words
    map: Name
    talk_to: Name | None = None
    use: Name | None = None  # an item: on `talk_to`, or else on the party
    target_level: Level | None = None  # that the party should have by the end
    done_when: Criteria


FIELD_CRITERIA = ("used", "knows", "has_species", "no_item", "no_species", "leader", "leader_level")
