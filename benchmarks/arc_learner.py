"""The share of levels that players win in a folder of ARC-AGI-3 games, and the CPU that they take.

Usage: arc_learner.py FOLDER [PLAYER...], under Python 3.12. The players are rule:learner, rule and random.
Each game is played once through the harness of `arc:FOLDER`, with its default settings and seed 0.
"""

import sys
from itertools import permutations
from random import Random
from statistics import fmean
from time import process_time
from typing import NamedTuple

from playproof.core.episode import ConfiguredGame
from playproof.core.question import Answer
from playproof.games.arc import Folder, arc_game
from playproof.games.arc.session import Session
from playproof.games.arc.settings import Settings

# Some games pile up sprites until one move takes minutes. They end after this much CPU outside the player.
ENGINE_SECONDS = 15
CLEARLY = 0.25  # A share of levels by which one player is clearly behind another: two of five, six or seven.


class Played(NamedTuple):
    share: float
    has_clicks: bool
    moves: int
    seconds: float  # The player's own.
    was_cut: bool


def play(game: ConfiguredGame, folder: Folder, level: str, player: str) -> Played:
    rng, has_clicks, began, seconds = Random(0), False, process_time(), 0.0
    rule = game.game.rules[player].make() if player != "random" else lambda q, rng: rng.choice(q.actions)
    episode, answers, left = game.game.play(game.setup(level, 0)), None, game.settings.moves
    while True:
        try:
            turn = episode.send(answers)
        except StopIteration as end:
            return Played(end.value.score, has_clicks, game.settings.moves - left + 1, seconds, False)
        (question,) = turn.questions
        has_clicks, left = has_clicks or "click" in question.options, question.facts["moves_left"]
        if process_time() - began - seconds > ENGINE_SECONDS:
            share = (question.facts["level"] - 1) / Session(folder.games[level].start(0), 0).levels
            return Played(share, has_clicks, game.settings.moves - left, seconds, True)
        asked = process_time()
        answers = {question.role: Answer(rule(question, rng), "rule")}
        seconds += process_time() - asked


def main() -> None:
    folder = Folder(sys.argv[1])
    game = ConfiguredGame(arc_game(folder), Settings())
    shares: dict[str, list[float]] = {}
    for player in sys.argv[2:] or ["rule:learner", "rule", "random"]:
        results = []
        for level in folder.games:
            results.append(played := play(game, folder, level, player))
            cut = ", cut short" if played.was_cut else ""
            print(f"{player} on {level}: {played.share:.2f} in {played.seconds:.1f} s{cut}", flush=True)
        for name, kinds in {"keys": {False}, "clicks": {True}, "all": {False, True}}.items():
            if chosen := [played for played in results if played.has_clicks in kinds]:
                share = fmean(played.share for played in chosen)
                pace = 1000 * sum(played.seconds for played in chosen) / sum(p.moves for p in chosen)
                print(f"{player}, {name}: {share:.1%} of levels in {len(chosen)} games, {pace:.1f} ms a move")
        shares[player] = [played.share for played in results]
    for player, other in permutations(shares, 2):
        rows = zip(folder.games, shares[player], shares[other], strict=True)
        behind = [level for level, own, others in rows if others - own >= CLEARLY]
        print(f"{player} is clearly behind {other} on {len(behind)} games:", *behind)


if __name__ == "__main__":
    main()
