"""The harness's loop. For each turn it tries every move, withholds the bad ones and describes the rest."""

from collections import Counter

from msgspec.structs import replace

from playproof.core.game import BLAME, Episode, Outcome, Setup, Turn
from playproof.core.question import Question
from playproof.games.miner.engine.cavern import COMPLETED, PLAYING
from playproof.games.miner.engine.moves import MOST_STALE_MOVES
from playproof.games.miner.engine.view import tried
from playproof.games.miner.harness import facts, filters, keyboard, progress
from playproof.games.miner.harness.diagnosis import Diagnosis
from playproof.games.miner.harness.filters import MoveFilter
from playproof.games.miner.harness.planning import planned_order
from playproof.games.miner.harness.progress import Progress
from playproof.games.miner.harness.routes import Routes
from playproof.games.miner.harness.start import fixed_start, varied_start
from playproof.games.miner.harness.targets import Targets
from playproof.games.miner.harness.text_map import LEGEND, text_map
from playproof.games.miner.harness.timed import TimedLine, too_soon
from playproof.games.miner.settings import Settings
from playproof.games.miner.sources import source_of

MOST_MOVES = 400


def play(setup: Setup[Settings]) -> Episode:
    episode = _Episode(setup)
    return (
        keyboard.play(setup, replace(episode.view, moves=0))
        if setup.settings.mode == "keys"
        else episode.play()
    )


class _Episode:
    def __init__(self, setup: Setup[Settings]) -> None:
        self.setup, self.settings, self.rng = setup, setup.settings, setup.rng()
        cavern = source_of(self.settings.source, self.settings.generate).cavern(int(setup.level))
        moves = self.settings.moves
        self.view = (
            fixed_start(cavern, moves)
            if self.settings.start == "fixed"
            else varied_start(cavern, self.rng, moves)
        )
        self.routes = None if self.settings.progress == "way_up" else Routes()
        self.targets = Targets(setup, self.view, None if "no_way_back" in setup.dropped else self.routes)
        self.timed = (
            TimedLine() if self.settings.progress == "timed" and "progress" not in setup.dropped else None
        )
        self.visits: Counter[int] = Counter([self.view.willy.cell])
        self.tried_from: set[tuple[int, str]] = set()

    def play(self) -> Episode:
        if self.settings.order == "planner":
            if (order := (yield from planned_order(self.setup, self.view))) is None:
                return Outcome(0.0, False, "the planner gave no usable order", self.view)
            self.targets.order = order
        diagnosis = Diagnosis()
        seen = {(self.view.willy.cell, self.view.willy.goals)}
        stale = turns = 0
        for _ in range(MOST_MOVES):
            offer = MoveFilter(tried(self.view), self.setup.dropped)
            offer.withhold("deadly", filters.deadly)
            offer.withhold("dead_end", filters.dead_end)
            if self.routes:
                self.routes.update(self.view, [after for after in offer.moves.values() if not after.dead_end])
            if (yield from self.targets.update(self.view)):
                self.view = replace(self.view, before=None)  # that turn has shown the last move's frames
                turns += 1
            judged = self._narrow_and_judge(offer)

            answers = yield Turn(self.view, [self._question(offer, judged)], withheld=offer.withheld)
            move = answers["move"].choice
            self.tried_from.add((self.view.willy.cell, move))
            self.view = offer.moves[move]
            willy = self.view.willy
            self.visits[willy.cell] += 1
            diagnosis.note(turns, offer.moves, move, None if "progress" in self.setup.dropped else judged)
            turns += 1
            stale = stale + 1 if (willy.cell, willy.goals) in seen else 0
            seen.add((willy.cell, willy.goals))
            if willy.status != PLAYING or stale >= MOST_STALE_MOVES:
                break
        return self._outcome(diagnosis, turns)

    def _narrow_and_judge(self, offer: MoveFilter) -> Progress:
        view, goal = self.view, self.targets.goal
        if self.timed and (winning := self.timed.winning_move(view, offer.moves, goal)):
            offer.withhold("no_way_back", too_soon(view, winning))  # the line knows better than the graph
            offer.withhold("no_effect", filters.no_effect(offer, winning))
            return progress.by_line(offer.moves, winning)
        if self.routes:
            offer.withhold("no_way_back", filters.no_way_back(view, self.routes))
        offer.withhold("no_effect", filters.no_effect(offer))
        if self.routes:
            return progress.by_route(view, offer.moves, goal, self.routes)
        return progress.by_guess(view, offer.moves, goal)

    def _question(self, offer: MoveFilter, judged: Progress) -> Question:
        view, settings = self.view, self.settings
        shown = facts.situation(view) | facts.surroundings(view)
        shown["target"] = facts.target(view, self.targets.goal)
        if "progress" not in self.setup.dropped:
            shown["target"] |= judged.hint
        shown["guardians"] = facts.guardians(view)
        if settings.vertical:
            shown["vertical_guardians"] = facts.vertical_guardians(view)
        if settings.map != "key":
            shown["map"] = text_map(view)
        if {"map", "map_after"} - self.setup.dropped and settings.map != "key":
            shown["legend"] = LEGEND
        shown |= {"progress_measures": judged.measures, "moves_not_offered": offer.withheld or "none"}

        names = list(offer.moves)
        if settings.start == "varied":
            self.rng.shuffle(names)  # so that a liking for the first option shows as the luck that it is
        options = {}
        for name in names:
            after = offer.moves[name]
            visits = self.visits.get(after.willy.cell, 0)
            option = options[name] = facts.outcome(view, after)
            option["progress"] = "farther" if after.willy.dead else judged.by_move[name]
            option["place"] = (
                "new place" if not visits else "visited before" if visits < 3 else "visited many times"
            )
            option["tried_from_here"] = "yes" if (view.willy.cell, name) in self.tried_from else "no"
            if settings.map == "after":
                option["map_after"] = text_map(after)
        return self.setup.question("move", shown, options)

    def _outcome(self, diagnosis: Diagnosis, turns: int) -> Outcome:
        willy, score = self.view.willy, self.view.score
        if willy.status == COMPLETED:
            return Outcome(score, True, "completed", self.view)
        end, blame = diagnosis.of_failure(willy.status)
        counts = {name: int(party == blame) for party, name in BLAME.items()}
        at = diagnosis.turn_to_blame if blame == "player" else None
        return Outcome(score, False, end, self.view, counts, lost_at=None if at is None else at - turns)
