"""Sorting and answering texts. Each game NAME has its obvious rule in NAME_lines."""

import re

import playproof

TOPICS = {
    "billing": ["invoice", "refund", "charge", "receipt", "payment", "coupon"],
    "technical": ["crash", "error", "timeout", "bug", "freeze", "update"],
    "shipping": ["parcel", "courier", "delivery", "tracking", "package", "address"],
    "account": ["password", "login", "username", "profile", "avatar", "email"],
    "sales": ["quote", "demo", "discount", "trial", "licence", "upgrade"],
}
OPENINGS = [
    "Hello, I need help with the",
    "Quick question on my",
    "Nobody answered about the",
    "Please see the",
]
CLOSINGS = ["from Monday.", "again, thanks.", "as soon as you can!", "for our team.", "that I mentioned."]
GOOD = ["great", "lovely", "superb", "tasty", "friendly", "quick"]
BAD = ["awful", "cold", "rude", "slow", "bland", "dirty"]
WORDS = ["stone", "river", "apple", "house", "light", "table", "green", "night", "water", "plant", "music"]


@playproof.game(scores=(0, 10))
def tickets(choose, rng):
    right = 0
    for _ in range(10):
        team = rng.choice(list(TOPICS))
        text = f"{rng.choice(OPENINGS)} {rng.choice(TOPICS[team])} {rng.choice(CLOSINGS)}"
        right += choose({"id": rng.randrange(10**5), "ticket": text}, list(TOPICS)) == team
    return right


def tickets_lines(q):
    return max(TOPICS, key=lambda team: sum(word in q.facts["ticket"] for word in TOPICS[team]))


@playproof.game(scores=(0, 1))
def reviews(choose, rng):
    happy, said = rng.random() < 0.5, []
    for thing in rng.sample(["food", "waiter", "room", "soup", "service"], 3):
        good, denied = happy == (rng.random() < 0.9), rng.random() < 0.25
        said.append(f"The {thing} was {'not ' * denied}{rng.choice(GOOD if good != denied else BAD)}.")
    return (choose(" ".join(said), ["positive", "negative"]) == "positive") == happy


def reviews_lines(q):
    found = re.findall(r"(not )?(\w+)\.", q.facts["state"])
    return "positive" if sum((word in GOOD) != bool(denied) for denied, word in found) > 1 else "negative"


@playproof.game
def alerts(choose, rng):
    total = 0
    for _ in range(12):
        level, host = rng.choice(["INFO", "WARN", "ERROR"]), rng.choice(["prod", "staging"])
        disk = rng.randint(40, 99)
        clock = f"{rng.randint(10, 23)}:{rng.randint(10, 59)}"
        line = f"{clock} [{level}] {host}-{rng.randint(1, 9)} disk at {disk}%"
        urgent = level == "ERROR" or disk > 90
        right = "page" if urgent and host == "prod" else "ticket" if urgent else "ignore"
        total += choose({"line": line}, ["page", "ticket", "ignore"]) == right
    return total


def alerts_lines(q):
    line = q.facts["line"]
    if "ERROR" in line or int(line[-3:-1]) > 90:
        return "page" if "prod" in line else "ticket"
    return "ignore"


@playproof.game(scores=(0, 8))
def sums(choose, rng):
    right = 0
    for _ in range(8):
        a, b, sign = rng.randint(2, 30), rng.randint(2, 30), rng.choice("+-*")
        answer = {"+": a + b, "-": a - b, "*": a * b}[sign]
        start = answer - rng.randrange(4)
        offered = dict(zip("ABCD", map(str, rng.sample(range(start, start + 4), 4)), strict=True))
        right += offered[choose({"question": f"What is {a} {sign} {b}?"}, offered)] == str(answer)
    return right


def sums_lines(q):
    a, sign, b = q.facts["question"][8:-1].split()
    answer = {"+": int(a) + int(b), "-": int(a) - int(b), "*": int(a) * int(b)}[sign]
    return next(name for name, text in q.options.items() if text == str(answer))


@playproof.game
def hangman(choose, rng):
    word, tried, misses = rng.choice(WORDS), "", 0
    while set(word) - set(tried):
        shown = "".join(letter if letter in tried else "_" for letter in word)
        letters = [letter for letter in "abcdefghijklmnopqrstuvwxyz" if letter not in tried]
        tried += choose({"word": shown, "misses": misses}, letters)
        misses += tried[-1] not in word
    return -misses


def hangman_lines(q):
    return min(q.options, key="etaoinshrdlcumwfgypbvkjxqz".index)


@playproof.game
def matching(choose, rng):
    total, skills = 0, [word for words in TOPICS.values() for word in words[:2]]
    for _ in range(10):
        needs = rng.sample(skills, 3)
        staff = {f"agent {n}": {"knows": rng.sample(skills, 4), "busy": rng.random() < 0.3} for n in range(5)}
        agent = staff[choose({"needs": needs}, staff)]
        total += len(set(needs) & set(agent["knows"])) * (not agent["busy"])
    return total


def matching_lines(q):
    fit = {name: len({*q.facts["needs"]} & {*a["knows"]}) * (not a["busy"]) for name, a in q.options.items()}
    return max(fit, key=fit.get)


@playproof.game(scores=(0, 10))
def duel(choose, rng):
    kinds, won = ["fire", "water", "grass", "rock", "wind"], 0
    for _ in range(10):
        enemy = rng.choice(kinds)
        moves = {f"move {n}": {"kind": rng.choice(kinds), "power": rng.randint(4, 9)} for n in range(4)}
        move = moves[choose({"enemy": {"kind": enemy, "level": rng.randint(1, 50)}}, moves)]
        won += move["power"] * (2 if kinds[kinds.index(enemy) - 1] == move["kind"] else 1) / 18
    return won


def duel_lines(q):
    kinds = ["fire", "water", "grass", "rock", "wind"]
    strong = kinds[kinds.index(q.facts["enemy"]["kind"]) - 1]
    return max(q.options, key=lambda n: q.options[n]["power"] * (1 + (q.options[n]["kind"] == strong)))
