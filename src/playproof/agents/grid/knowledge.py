"""Everything known about one game: its avatar, its rules and what wins it, with other games as a prior."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import inf

from playproof.agents.grid import avatar, goals
from playproof.agents.grid.board import Shape, differences
from playproof.agents.grid.episode import Episode
from playproof.agents.grid.goals import Facts, Goal
from playproof.agents.grid.language import ME, MEET, RECOLOUR, RESTART, USE, Slot, Theory
from playproof.agents.grid.noise import Harm, repeats_itself, risk_costs
from playproof.agents.grid.theorist import Theorist

_LEVELS_KEPT = 6
_STRAYS = 7  # A colour is noise when it has strayed in this many different turns,
_STRAYS_WITHIN = 60  # among this many.
_STILL = 12  # It is noise no longer if it keeps still for a level's first so many.


class Knowledge(Theorist):
    """What the learner knows about one game."""

    def __init__(self, others: Sequence["Knowledge"], picture: bytes) -> None:
        """Games with the same avatar and floor lend their rules. The closest in colours has the last word."""
        super().__init__()
        self.has_use = True  # Whether the game has that key.
        self.noise: set[int] = set()
        self._losses = Harm()  # Levels lost to noise, which no picture shows.
        self.colours = set(picture)
        self.lesson: list[Goal] = []  # The best account of its wins, for other games to borrow.
        self.borrowed_rules: set[Slot] = set()  # Tested, but only in other games.
        self._evidence: defaultdict[int, float] = defaultdict(float)
        self._relatives = sorted(
            (other for other in others if other._could_be(picture)),
            key=lambda other: len(other.colours & self.colours) / len(other.colours | self.colours),
        )
        for other in self._relatives:
            tested = other.tested()
            self.prior = {slot: rule for slot, rule in self.prior.items() if slot not in tested}
            self.prior |= other._own_rules(tested)
            self.borrowed_rules |= tested
            self.looks, self.floor = set(other.looks), other.floor
        self.theory = self.prior

    def _could_be(self, picture: bytes) -> bool:
        avatars = sum(map(picture.count, self.looks))
        return self.floor is not None and self.floor in picture and 0 < avatars <= avatar.MOST_AVATARS

    def _own_rules(self, tested: set[Slot]) -> Theory:
        return {
            slot: rule
            for slot, rule in self.theory.items()
            if (slot in tested and (slot[0] != RECOLOUR or {*slot[1:]} <= self.colours))
            or self.prior.get(slot) != rule
        }

    def begin(self, shape: Shape, picture: bytes) -> None:
        if self.episodes and not self.looks & set(picture):  # The same game in other colours.
            self._evidence.clear()
            self.noise = set()
        self.episodes = [*self.episodes[1 - _LEVELS_KEPT :], Episode(shape, picture)]
        self.colours |= set(picture)
        self._fresh_starts: set[int] = set()  # The avatars that have had a budget of their own.
        self._doubted: set[tuple[bytes, int]] = set()
        self.refresh()
        self.episode.hide(self.noise, self.looks, self.floor)
        self.episode.read(self.theory, self.looks, self.floor)

    def end(self, action: int, won: bool | None) -> None:
        """Close the level that `action` ended. `won` is None if that is not known."""
        if won is False:
            self._losses.kills.update(self.episode.culprits(action))
            self.noise = set()  # It may have been a rule that was not understood.
        if won:
            self.episode.actions.append(action)
            self.episode.won = True
        if any(step.before.me != step.after.me for step in self.episode.steps):
            self.floor = self.episode.level.floor
        self.review_level()
        self.lesson = goals.likeliest(self._wins(), self._others(), self.colours, self.theory)[:2]

    def observe(self, action: int, picture: bytes) -> bool:
        """Learn from one move. Returns whether it was a surprise."""
        episode = self.episode
        self.colours |= set(picture)
        uncovered = episode.noise_mask and episode.noise_mask.guessed_wrong(picture)
        episode.add(action, picture)
        if uncovered and self.can_think():
            episode.hide(self.noise, self.looks, self.floor)
            self._read([episode])
        if episode.state and self._review_noise():
            return True
        surprised = not episode.state or episode.steps[-1].error > 0
        if surprised and episode.state and self._was_another_key():
            return True
        can_think = self.can_think()
        if self._find_avatar():  # Even with no budget left, since a false avatar is what wastes it.
            return True
        if surprised and can_think:
            self.explain_last_move()
        return surprised

    def risk_costs(self) -> dict[int, int]:
        """The cells that noise makes risky just now, and what a plan should pay for each."""
        episode = self.episode
        if not episode.noise_mask:
            return {}
        harms = [self._losses, *(other.harm for other in self.episodes)]
        return risk_costs(episode.shape, episode.seen[-1], harms, episode.noise_mask.guessed)

    def _review_noise(self) -> bool:
        """Give up on colours that stay unpredictable, take back those that keep still, and tell if so."""
        episode, noise = self.episode, self.noise | self._unpredictable()
        if len(episode.steps) == _STILL and noise:
            first = episode.seen[0]
            changes = [(first[c], seen[c]) for seen in episode.seen for c in differences(first, seen)]
            noise -= set(first) - {c for pair in changes if self.looks.isdisjoint(pair) for c in pair}
        if noise == self.noise:
            return False
        self.noise, self.floor = noise, episode.level.floor
        self.refresh()  # The budget went on the noise.
        self._redraw()
        return True

    def _unpredictable(self) -> set[int]:
        episode = self.episode
        if not episode.steps[-1].strays:
            return set()
        # What follows the keys fairly well may yet prove to be the avatar.
        rivalry = max(1, self._faith_in_avatar() / 2)
        suspects = {c for c in self.colours if c < ME and self._evidence.get(c, 0) <= rivalry}
        suspects -= {episode.level.floor, *self.looks}
        turns = {(s.before.board, s.action): s.strays & suspects for s in self.steps()[-_STRAYS_WITHIN:]}
        counts = Counter(colour for strays in turns.values() for colour in strays)
        # Noise may be spread thinly over many colours. Once thinking has failed, they are counted together.
        pooled = bool(self.noise) or not self.can_think()
        strayed = sum(map(bool, turns.values())) if pooled else max(counts.values(), default=0)
        if strayed < _STRAYS or repeats_itself(episode.pictures, episode.actions):
            return set()
        return {colour for colour, count in counts.items() if 2 * count >= max(counts.values())}

    def _was_another_key(self) -> bool:
        """Blame a surprise on the key, once, if a well-tried rule failed and another key explains it."""
        episode = self.episode
        step, earlier = episode.steps[-1], self.steps()[-100:-1]
        turn = (step.before.board, step.action)
        confirmed = Counter(slot for other in earlier if not other.error for slot in other.asked)
        if step.after is step.level.start or step.action >= USE or turn in self._doubted or not self.lesson:
            return False
        if len(self._doubted) > len(episode.steps) / 4 or any(
            confirmed[slot] < 2 for slot in step.asked if slot[0] == MEET
        ):
            return False
        for key in range(RESTART):
            if episode.model.step(step.before, key).board == step.after.board:
                self._doubted.add(turn)
                episode.correct(key)
                return True
        return False

    def _redraw(self) -> None:
        for episode in self.episodes:
            episode.hide(self.noise, self.looks, self.floor)
        self.relearn(self.prior)

    def _find_avatar(self) -> bool:
        """Weigh the last move, and tell whether the avatar is another than was thought."""
        episode, evidence = self.episode, self._evidence
        pairs = list(pairwise(episode.pictures[-20:]))
        (before, after), action = pairs[-1], episode.actions[-1]
        if action != RESTART and (
            after != episode.pictures[0] or episode.pictures[-3:-2] == [after]
        ):  # No death.
            for colour, weight in avatar.evidence(episode.shape, before, action, after).items():
                evidence[colour] += weight
        self.looks = avatar.other_looks(episode.shape, self.looks, pairs[-1:])
        best = max(sorted(evidence), key=evidence.__getitem__, default=None)
        if best is None or best in self.looks or evidence[best] <= self._faith_in_avatar():
            return False
        # Colours mean something else here, so whatever was believed about them goes.
        self.looks = avatar.other_looks(episode.shape, {best}, pairs[::-1])
        self.prior, self._relatives, self.borrowed_rules, self.floor = {}, [], set(), None
        self.episodes, self.noise = [episode], set()
        if not self.can_think() and best not in self._fresh_starts:
            self._fresh_starts.add(best)
            self.refresh()
        self._redraw()
        return True

    def _faith_in_avatar(self) -> float:
        if not self.looks & set(self.episode.pictures[0]):
            return 0 if len(self.episode.actions) < 8 else -inf  # The keys may not go the usual ways.
        wins = sum(episode.won for episode in self.episodes)
        return (
            max(0, *(self._evidence.get(look, 0) for look in self.looks))
            + 10 * wins
            + 1.5 * bool(self._relatives)
        )

    def _wins(self) -> list[Facts]:
        """The winning turns as the theory imagines them, since the winning picture is never shown."""
        wins = []
        for episode in self.episodes:
            if episode.won and episode.state:
                after = episode.model.step(episode.state, episode.actions[-1])
                after = episode.state if episode.model.scene.dead else after
                wins.append(goals.facts_of(episode.model.scene.asked, after, self.theory))
        return wins

    def _others(self) -> set[Facts]:
        return {facts for episode in self.episodes for facts in episode.facts()}

    def goals(self) -> list[Goal]:
        """What may win the current level, likeliest first."""
        wins, others, present = self._wins(), self._others(), self.episode.level.homes
        lessons = [goals.fitted(goal, present) for other in self._relatives[::-1] for goal in other.lesson]
        borrowed = sorted(
            (goal for goal in lessons if all(goal <= win for win in wins)), key=len, reverse=True
        )
        own = [
            goals.fitted(goal, present) for goal in goals.likeliest(wins, others, self.colours, self.theory)
        ]
        return [goal for goal in dict.fromkeys(borrowed + own) if goal and not goals.is_refuted(goal, others)]
