"""Which key Willy is going for, and when that is chosen again."""

from bisect import bisect
from collections import Counter
from collections.abc import Generator, Mapping

from playproof.core.game import Setup, Turn
from playproof.core.question import Answer
from playproof.games.miner.engine.cavern import KEYS, PORTAL, goals_in
from playproof.games.miner.engine.view import View
from playproof.games.miner.harness import facts
from playproof.games.miner.harness.perfect import solvers_order
from playproof.games.miner.harness.routes import Routes
from playproof.games.miner.harness.text_map import LEGEND, text_map
from playproof.games.miner.prompt import GOALS
from playproof.games.miner.settings import Settings, key_orders

_CHOOSE_AGAIN = 25  # moves


class Targets:
    """The chooser of the goal that Willy is going for."""

    def __init__(self, setup: Setup[Settings], view: View, routes: Routes | None) -> None:
        """Without `routes`, goals that are out of reach are offered too."""
        self.goal = PORTAL
        self._setup, self._routes = setup, routes
        self._goals_then: int | None = None
        self._since = 0
        self._pursued: Counter[int] = Counter()
        if setup.settings.order == "solver":
            self.order = solvers_order(view.cavern, setup.settings.moves)
        else:
            orders = key_orders(setup.settings)
            self.order = [KEYS.index(letter) for letter in orders.get(setup.level, orders.get("", ""))]

    def update(self, view: View) -> Generator[Turn, Mapping[str, Answer], bool]:
        """Choose the goal again if that is due, and return whether it took a turn. Call it on each move."""
        willy = view.willy
        asked = False
        if not willy.keys:
            self.goal = PORTAL
        elif ordered := [key for key in self.order if willy.keys >> key & 1]:
            self.goal = ordered[0]
        elif willy.goals != self._goals_then or self._since >= _CHOOSE_AGAIN or self._cut_off(view):
            offered, withheld = self._candidates(view)
            options = {GOALS[goal]: self._option(view, goal) for goal in offered}
            shown = facts.situation(view) | {"map": text_map(view)}
            if "map" not in self._setup.dropped:
                shown["legend"] = LEGEND
            answers = yield Turn(view, [self._setup.question("key", shown, options)], withheld=withheld)
            self.goal, asked = GOALS.index(answers["key"].choice), True
            self._goals_then, self._since = willy.goals, 0
        self._since += 1
        self._pursued[self.goal] += 1
        return asked

    def _cut_off(self, view: View) -> bool:
        reachable = self._routes.reachable(view.willy) if self._routes else [self.goal]
        return self.goal not in reachable and any(goal in reachable for goal in goals_in(view.willy.goals))

    def _candidates(self, view: View) -> tuple[list[int], dict[str, str]]:
        """The goals to offer, and why the others are not."""
        goals = goals_in(view.willy.goals)
        if not self._routes:
            return goals, {}
        within_reach = self._routes.reachable(view.willy)
        reachable = [goal for goal in goals if goal in within_reach]
        safe = [goal for goal in reachable if not self._routes.strands_a_key(goal, view.willy.keys)]
        offered = safe or reachable or goals
        return offered, {
            GOALS[goal]: "no way back from it to another key" if goal in reachable else "out of reach"
            for goal in goals
            if goal not in offered
        }

    def _option(self, view: View, goal: int) -> facts.Facts:
        """A goal's facts. The distance is in no group, so that no drop changes which key is nearest."""
        position = facts.goal_option(view, goal)
        return {"cells_away": position.pop("cells_away"), "position": position, "pursued": self._effort(goal)}

    def _effort(self, goal: int) -> str:
        effort = ("not yet", "briefly", "for long", "for very long")[bisect((1, 11, 31), self._pursued[goal])]
        return f"{effort}, and is the present target" if goal == self.goal else effort
