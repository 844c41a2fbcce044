"""Dice, cards and guesses. Each game NAME has its obvious rule in NAME_lines."""

from collections import Counter

import playproof

RANKS = "23456789TJQKA"
BEATS = {"rock": "paper", "paper": "scissors", "scissors": "rock"}


@playproof.game(scores=(0, 1))
def pig(choose, rng):
    mine = theirs = 0
    while True:
        pot = 0
        while (
            mine + pot < 50
            and choose({"mine": mine, "theirs": theirs, "pot": pot}, ["roll", "bank"]) == "roll"
        ):
            pot = 0 if (die := rng.randint(1, 6)) == 1 else pot + die
            if not pot:
                break
        if (mine := mine + pot) >= 50:
            return 1
        pot = 0
        while pot < 15 and (die := rng.randint(1, 6)) > 1:
            pot += die
        if (theirs := theirs + pot * (pot >= 15)) >= 50:
            return 0


def pig_lines(q):
    return "roll" if q.facts["pot"] < 20 else "bank"


@playproof.game(scores=(0, 1))
def secretary(choose, rng):
    scale = rng.uniform(1, 100)
    offers = [round(scale * rng.lognormvariate(0, 1), 2) for _ in range(20)]
    for at, offer in enumerate(offers):
        facts = {"seen": at, "offer": offer, "best_before": max(offers[:at], default=None)}
        if choose(facts, ["accept", "pass"]) == "accept":
            return offer == max(offers)
    return 0


def secretary_lines(q):
    return "accept" if q.facts["seen"] >= 7 and q.facts["offer"] > q.facts["best_before"] else "pass"


@playproof.game
def bisect(choose, rng):
    secret, low, high = rng.randint(1, 100), 1, 100
    for tries in range(1, 16):
        guess = choose({"low": low, "high": high, "tries": tries}, range(1, 101))
        if guess == secret:
            return -tries
        low, high = (max(low, guess + 1), high) if guess < secret else (low, min(high, guess - 1))
    return -20


def bisect_lines(q):
    return (q.facts["low"] + q.facts["high"]) // 2


@playproof.game
def roshambo(choose, rng):
    weights, seen, total = [rng.random() ** 2 for _ in BEATS], [], 0
    for _ in range(30):
        mine, (theirs,) = choose({"their_throws": seen}, list(BEATS)), rng.choices(list(BEATS), weights)
        total += (mine == BEATS[theirs]) - (theirs == BEATS[mine])
        seen.append(theirs)
    return total


def roshambo_lines(q):
    return BEATS[max(BEATS, key=q.facts["their_throws"].count)]


@playproof.game
def tricks(choose, rng):
    deck = rng.sample([rank + suit for rank in RANKS for suit in "SHDC"], 16)
    hand, won = deck[:8], 0
    for led in deck[8:]:
        card = choose({"led": led, "won": won}, hand)
        hand.remove(card)
        won += RANKS.index(card[0]) > RANKS.index(led[0])
    return won


def tricks_lines(q):
    return min(q.options, key=lambda card: (RANKS.index(card[0]) - RANKS.index(q.facts["led"][0]) - 1) % 13)


@playproof.game
def higher(choose, rng):
    names = [*map(str, range(2, 11)), "Jack", "Queen", "King", "Ace"]
    deck = rng.sample([(rank, suit) for rank in range(13) for suit in ("clubs", "hearts", "spades")], 16)
    right = 0
    for at, (rank, suit) in enumerate(deck[:-1]):
        call = choose({"card": f"{names[rank]} of {suit}", "right": right}, ["higher", "lower"])
        right += deck[at + 1][0] > rank if call == "higher" else deck[at + 1][0] < rank
    return right


def higher_lines(q):
    return "higher" if q.facts["card"][0] in "2345678" else "lower"


@playproof.game
def of_a_kind(choose, rng):
    total = 0
    for _ in range(4):
        dice = [rng.randint(1, 6) for _ in range(5)]
        for rolls in (2, 1):
            face = int(choose({"dice": dice, "rolls": rolls}, [f"keep {n}s" for n in range(1, 7)])[5])
            dice = [die if die == face else rng.randint(1, 6) for die in dice]
        total += max(Counter(dice).values()) ** 2
    return total


def of_a_kind_lines(q):
    return f"keep {max(q.facts['dice'], key=q.facts['dice'].count)}s"


@playproof.game
def shut_box(choose, rng):
    tiles = set(range(1, 10))
    while True:
        roll, ways = rng.randint(1, 6) + rng.randint(1, 6), [[]]
        for tile in sorted(tiles):
            ways += [[*way, tile] for way in ways if sum(way) + tile <= roll]
        named = {"+".join(map(str, way)): way for way in ways if sum(way) == roll}
        if not named:
            return -sum(tiles)
        tiles -= set(named[choose({"open": sorted(tiles), "roll": roll}, sorted(named))])


def shut_box_lines(q):
    return max(q.options, key=lambda name: name[-1])


@playproof.game
def wagers(choose, rng):
    total = 0.0
    for _ in range(15):
        bets = {name: (round(rng.random(), 2), rng.randint(5, 60), rng.randint(1, 30)) for name in "ABC"}
        shown = {name: {"chance": p, "prize": prize, "fee": fee} for name, (p, prize, fee) in bets.items()}
        if (name := choose({"total": total}, {**shown, "pass": None})) != "pass":
            total += bets[name][1] * (rng.random() < bets[name][0]) - bets[name][2]
    return total


def wagers_lines(q):
    worth = {name: bet["chance"] * bet["prize"] - bet["fee"] if bet else 0 for name, bet in q.options.items()}
    return max(worth, key=worth.get)


@playproof.game
def dilemma(choose, rng):
    kind, history, total = rng.choice(["mirror", "grudge", "mean", "coin"]), [], 0
    for _ in range(20):
        past = [each["you"] for each in history]
        theirs = {
            "mirror": past[-1] if past else "share",
            "grudge": "steal" if "steal" in past else "share",
            "mean": "steal",
            "coin": rng.choice(["share", "steal"]),
        }[kind]
        mine = choose({"history": history}, ["share", "steal"])
        total += [[3, 0], [5, 1]][mine == "steal"][theirs == "steal"]
        history.append({"you": mine, "them": theirs})
    return total


def dilemma_lines(q):
    return q.facts["history"][-1]["them"] if q.facts["history"] else "share"


@playproof.game
def slots(choose, rng):
    means = [rng.uniform(0, 10) for _ in range(4)]
    pulls, paid = [0] * 4, [0.0] * 4
    for _ in range(40):
        arm = choose({"pulls": pulls, "paid": [round(each, 1) for each in paid]}, range(4))
        pulls[arm] += 1
        paid[arm] += rng.gauss(means[arm], 2)
    return sum(paid)


def slots_lines(q):
    return max(
        range(4), key=lambda n: q.facts["paid"][n] / q.facts["pulls"][n] if q.facts["pulls"][n] else 99
    )


@playproof.game
def trading(choose, rng):
    prices, trend, profit = [100.0] * 6, 0.0, 0.0
    for _ in range(40):
        side = choose({"prices": [round(each, 2) for each in prices[-6:]]}, ["long", "flat", "short"])
        trend = 0.85 * trend + rng.gauss(0, 0.5)
        prices.append(prices[-1] + trend + rng.gauss(0, 0.7))
        profit += {"long": 1, "flat": 0, "short": -1}[side] * (prices[-1] - prices[-2])
    return profit


def trading_lines(q):
    return "long" if q.facts["prices"][-1] > sum(q.facts["prices"]) / 6 else "short"
