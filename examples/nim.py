"""Nim for two: take stones from one heap, and whoever takes the last stone wins."""

import playproof


def play(choose, rng, heaps=3):
    """Take any number of stones from one heap. Whoever takes the last stone wins."""
    stones, seat = [rng.randint(1, 5) for _ in range(heaps)], 0
    while True:
        moves = {
            f"{take} from heap {heap}": {"heap": heap, "take": take, "left": size - take}
            for heap, size in enumerate(stones)
            for take in range(1, size + 1)
        }
        move = moves[choose({"heaps": stones}, moves, seat=seat)]
        stones[move["heap"]] -= move["take"]
        if not any(stones):
            return [float(seat == 0), float(seat == 1)]
        seat = 1 - seat


def rule(question, rng):
    """Take the last heap whole, and otherwise move at random."""
    if sum(size > 0 for size in question.facts["heaps"]) == 1:
        return max(question.options, key=lambda name: question.options[name]["take"])
    return rng.choice(list(question.options))


def solver(facts):
    """The moves after which the heaps' sizes cancel out in binary, or any move if there is none."""
    total = 0
    for size in facts["heaps"]:
        total ^= size
    moves = [(heap, size, take) for heap, size in enumerate(facts["heaps"]) for take in range(1, size + 1)]
    winning = [(heap, size, take) for heap, size, take in moves if size - take == size ^ total]
    return [f"{take} from heap {heap}" for heap, _, take in winning or moves]


GAME = playproof.game(play, seats=2, scores=(0, 1), rule=rule, solver=solver)
