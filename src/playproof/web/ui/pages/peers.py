"""The other runs that a page offers beside one, sorted into like and unlike."""

from msgspec import Struct

from playproof.experiments.stored import name_of
from playproof.spec.versions import differences_in_task
from playproof.storage.listing import on_the_same_seed
from playproof.storage.records import Run
from playproof.storage.store import Store

_MOST_ALIKE, _MOST_UNLIKE = 30, 12


class Peer(Struct, frozen=True):
    """A run that has played the same level and seed as another."""

    ref: str
    player: str
    name: str  # without the player's, where it begins with that
    differences: list[str]  # in what it faced, each with its own value first


class Peers(Struct, frozen=True):
    alike: list[Peer]
    unlike: list[Peer]

    def __bool__(self) -> bool:
        return bool(self.alike or self.unlike)


def peers_of(store: Store, run: Run, episode: int) -> Peers:
    found = Peers([], [])
    for other in on_the_same_seed(store, run, episode):
        differences = differences_in_task(other.spec, run.spec)
        if differences and len(found.unlike) == _MOST_UNLIKE:
            continue
        player = other.spec.player.name
        peer = Peer(other.ref, player, name_of(store, other).removeprefix(f"{player} "), differences)
        (found.unlike if differences else found.alike).append(peer)
        if len(found.alike) == _MOST_ALIKE:
            break
    return found
