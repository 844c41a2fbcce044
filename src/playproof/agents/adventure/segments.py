"""A stretch of play as a snapshot keeps it: the world's state at its start, and each action's result."""

import zlib
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType, structs

from playproof.agents.adventure.world import View
from playproof.core.game import Snapshots

_FIELDS = View.__struct_fields__
# The fields of a view that an action changed. Of the many keys, it holds only those that came or went.
_Change: Any = msgspec.defstruct(
    "_Change", [(each.name, each.type | UnsetType, UNSET) for each in structs.fields(View)]
)
_pack, _unpack_change = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(_Change).decode


class Segment(Struct):
    """Some actions in a row.

    Attributes:
        history: A digest of all the actions before these.
        state: The world's state before the first.
        view: Its view then.
        actions: Each action, packed.
        changes: What each did to the view, from `change`.
    """

    history: bytes
    state: bytes
    view: View
    actions: list[bytes] = []
    changes: list[bytes] = []


def load(snapshots: Snapshots, number: int, history: bytes) -> Segment | None:
    """The segment with this `number`, if it is whole and follows the same `history`."""
    try:
        segment = msgspec.msgpack.decode(zlib.decompress(snapshots.load(number) or b""), type=Segment)
    except (zlib.error, msgspec.DecodeError):
        return None
    return segment if segment.history == history else None


def save(snapshots: Snapshots, number: int, segment: Segment) -> None:
    snapshots.save(number, zlib.compress(_pack(segment), 1))


def change(before: View, after: View) -> bytes:
    """What `changed` needs to make `after` from `before`."""
    pairs = zip(_FIELDS, structs.astuple(before), structs.astuple(after), strict=True)
    fields = {name: new for name, old, new in pairs if old is not new and old != new}
    if "keys" in fields:
        fields["keys"] ^= before.keys
    return _pack(fields)


def changed(before: View, packed: bytes) -> View:
    """The view that a `packed` change makes of the one `before`."""
    fields = {name: new for name, new in structs.asdict(_unpack_change(packed)).items() if new is not UNSET}
    if "keys" in fields:
        fields["keys"] ^= before.keys
    return structs.replace(before, **fields)
