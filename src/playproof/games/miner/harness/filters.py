"""Which moves are withheld, and why. A filter that would withhold every move is relaxed."""

from collections.abc import Callable, Collection

from playproof.games.miner.engine.cavern import COMPLETED, KEYS, PORTAL, goals_in
from playproof.games.miner.engine.view import View
from playproof.games.miner.harness.routes import Routes


class MoveFilter:
    """The moves that are still offered, and the reason for each that was withheld."""

    def __init__(self, moves: dict[str, View], dropped: Collection[str]) -> None:
        self.moves = moves
        self.withheld: dict[str, str] = {}
        self._dropped = dropped

    def withhold(self, name: str, reason_for: Callable[[str, View], str | None]) -> None:
        if name in self._dropped:
            return
        reasons = {move: reason for move, after in self.moves.items() if (reason := reason_for(move, after))}
        if 0 < len(reasons) < len(self.moves):
            self.withheld |= reasons
            self.moves = {move: after for move, after in self.moves.items() if move not in reasons}


def deadly(move: str, after: View) -> str | None:
    return after.willy.death


def dead_end(move: str, after: View) -> str | None:
    return "a dead end: nothing keeps Willy alive for four more moves" if after.dead_end else None


def no_way_back(view: View, routes: Routes) -> Callable[[str, View], str | None]:
    """The filter for moves after which a goal can no longer be reached."""
    within_reach = routes.reachable(view.willy)

    def reason(move: str, after: View) -> str | None:
        if after.willy.status == COMPLETED or after.willy.dead:
            return None
        still = routes.reachable(after.willy)
        if still == within_reach:
            return None
        for goal in goals_in(after.willy.keys) or [PORTAL]:
            if goal in within_reach and goal not in still:
                return "no way back to " + ("the portal" if goal == PORTAL else f"key {KEYS[goal]}")
        return None

    return reason


def no_effect(offer: MoveFilter, favourite: str = "wait") -> Callable[[str, View], str | None]:
    """Withhold moves that take as long and end alike, but for the `favourite` or else the first."""

    def result(after: View) -> tuple[object, ...]:
        willy = after.willy
        return willy.place, willy.air, willy.goals, willy.status, after.tiles, int(after.tape["frames"])

    first = {result(after): move for move, after in reversed(offer.moves.items())}
    if favourite in offer.moves:
        first[result(offer.moves[favourite])] = favourite
    return lambda move, after: None if (kept := first[result(after)]) == move else f"the same as {kept}"
