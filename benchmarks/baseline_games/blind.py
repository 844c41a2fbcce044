"""Twelve small decision games, each with the few obvious lines that play it well.

These games were written without sight of the search: their author read only the guide to writing a game
and the minimal example. Beside each game NAME stands NAME_lines(question), which sees only the facts and
the options, keeps no memory, and returns the name of an offered option.
"""

import math
import string

import playproof

# Control loops


@playproof.game(
    instructions="Keep the greenhouse within 1.5 degrees of the target. The heater and the vent act with "
    "some delay. You get a point for each of 60 readings in that band.",
    scores=(0, 60),
)
def greenhouse(choose, rng):
    temp, flow, good = rng.uniform(15, 25), 0.0, 0
    day, night, phase = rng.randint(21, 25), rng.randint(16, 19), rng.uniform(0, 2 * math.pi)
    for tick in range(60):
        outside = 16 + 9 * math.sin(phase + tick / 10)
        target = day if tick % 40 < 20 else night
        facts = {"inside_c": round(temp, 1), "outside_c": round(outside, 1), "target_c": target}
        action = choose(facts, ["heat", "idle", "vent"])
        flow += 0.6 * ({"heat": 1.6, "idle": 0.0, "vent": -1.4}[action] - flow)
        temp += flow + 0.07 * (outside - temp) + rng.gauss(0, 0.2)
        good += abs(temp - target) <= 1.5
    return good


def greenhouse_lines(question):
    error = question.facts["inside_c"] - question.facts["target_c"]
    return "heat" if error < -0.5 else "vent" if error > 0.5 else "idle"


@playproof.game(
    instructions="Dock the ferry within 70 ticks. Touching the quay scores 100, less one for every two ticks "
    "taken and 25 for each m/s above 1. Not arriving scores 0.",
    scores=(0, 100),
)
def ferry(choose, rng):
    distance, speed, current = rng.uniform(80, 160), rng.uniform(2, 6), rng.uniform(-0.05, 0.05)
    orders = {
        "ahead": "Speed up by about 0.4 m/s",
        "drift": "Leave the engine in neutral",
        "astern": "Slow down by about 0.3 m/s",
    }
    for tick in range(70):
        facts = {"ferry": {"to_quay_m": round(distance, 1), "speed_ms": round(speed, 2)}, "tick": tick}
        push = {"ahead": 0.4, "drift": 0.0, "astern": -0.3}[choose(facts, orders)]
        speed = 0.99 * speed + push + current + rng.gauss(0, 0.03)
        distance -= speed
        if distance <= 0:
            return max(0.0, 100 - tick / 2 - 25 * max(0.0, speed - 1))
    return 0


def ferry_lines(question):
    boat = question.facts["ferry"]
    wanted = 0.6 + boat["to_quay_m"] / 10
    if boat["speed_ms"] > wanted:
        return "astern"
    return "ahead" if boat["speed_ms"] < wanted - 0.5 else "drift"


@playproof.game(
    instructions="Turn the dish to follow a moving balloon. Bearings are compass degrees, and a positive "
    "turn is clockwise. The score is minus the mean pointing error."
)
def dish(rng):
    heading, bearing, drift, error = rng.uniform(0, 360), rng.uniform(0, 360), rng.uniform(-4, 4), 0.0
    for _ in range(50):
        facts = {"heading": round(heading) % 360, "bearing": round(bearing + rng.gauss(0, 1)) % 360}
        turn = yield facts, [-20, -5, 0, 5, 20], None
        drift = 0.95 * drift + rng.gauss(0, 1)
        heading, bearing = (heading + turn) % 360, (bearing + drift) % 360
        error += abs((bearing - heading + 180) % 360 - 180)
    return -error / 50


def dish_lines(question):
    off = (question.facts["bearing"] - question.facts["heading"] + 180) % 360 - 180
    return min(question.options, key=lambda turn: abs(off - int(turn)))


# Dice and cards


@playproof.game(
    instructions="You have eight dives. Each throw adds its dice to your bag, but a die that shows 1 is lost "
    "for this dive, and two or more 1s in one throw empty the bag and end the dive. Surface to bank the bag."
)
def pearls(choose, rng):
    banked = 0
    for dive in range(1, 9):
        bag, dice = 0, 5
        while dice > 1 and bag < 150:
            throw = [rng.randint(1, 6) for _ in range(dice)]
            if throw.count(1) >= 2:
                bag = 0
                break
            bag += sum(face for face in throw if face > 1)
            dice -= throw.count(1)
            facts = {"dive": dive, "banked": banked, "bag": bag, "dice_left": dice, "last_throw": throw}
            if dice > 1 and choose(facts, ["throw", "surface"]) == "surface":
                break
        banked += bag
    return banked


def pearls_lines(question):
    n, bag = question.facts["dice_left"], question.facts["bag"]
    bust = 1 - (5 / 6) ** n - n / 6 * (5 / 6) ** (n - 1)
    return "throw" if bust * bag < (1 - bust) * 3.5 * n else "surface"


RANKS = "23456789TJQKA"


@playproof.game(
    instructions="The dealer leads each of ten tricks. Follow suit if you can. You take the trick with a "
    "higher card of the suit led, or with a trump on another suit. Aces are high. Take as many as you can.",
    scores=(0, 10),
)
def tricks(choose, rng):
    deck = [rank + suit for suit in "CDHS" for rank in RANKS]
    rng.shuffle(deck)
    hand, trump, taken = deck[:10], rng.choice("CDHS"), 0
    for led in deck[10:20]:
        legal = [card for card in hand if card[1] == led[1]] or list(hand)
        card = choose({"led": led, "trump": trump, "hand": list(hand), "taken": taken}, legal)
        hand.remove(card)
        taken += RANKS.index(card[0]) > RANKS.index(led[0]) if card[1] == led[1] else card[1] == trump
    return taken


def tricks_lines(question):
    (rank, suit), trump = question.facts["led"], question.facts["trump"]
    cards = sorted(question.options, key=lambda c: (c[1] == trump, RANKS.index(c[0])))
    wins = [c for c in cards if (RANKS.index(c[0]) > RANKS.index(rank) if c[1] == suit else c[1] == trump)]
    return (wins or cards)[0]


# Queues, schedules and stock


@playproof.game(
    instructions="You run a print shop with one press. Pick the next job. A job pays its fee only if it is "
    "finished by its due time. Earn as much as you can before you close at minute 240."
)
def printshop(choose, rng):
    jobs = {}
    for number in range(45):
        arrives, minutes = max(0, rng.randint(-20, 220)), rng.randint(3, 25)
        due = min(240, arrives + minutes + rng.randint(5, 60))
        jobs[f"job-{number}"] = {
            "arrived": arrives,
            "minutes": minutes,
            "due": due,
            "fee": rng.randint(5, 60),
        }
    now = earned = 0
    while now < 240:
        waiting = {name: job for name, job in jobs.items() if job["arrived"] <= now < job["due"]}
        if not waiting:
            now += 1
            continue
        job = jobs.pop(choose({"now": now, "earned": earned}, waiting))
        now += job["minutes"]
        earned += job["fee"] if now <= job["due"] else 0
    return earned


def printshop_lines(question):
    jobs, now = question.options, question.facts["now"]
    in_time = [name for name, job in jobs.items() if now + job["minutes"] <= job["due"]]
    return max(in_time or jobs, key=lambda name: jobs[name]["fee"] / jobs[name]["minutes"])


@playproof.game(
    instructions="Order sacks of flour each morning for 40 days. An order arrives two mornings later. A sack "
    "costs 4 and sells for 7, and each sack in the store overnight costs 0.3. Maximise the profit."
)
def flour(choose, rng):
    usual = rng.uniform(6, 18)

    def demand():
        return max(0, round(rng.gauss(usual, usual / 4)))

    stock, coming, recent, profit = 30, [0, 0], [demand() for _ in range(5)], 0.0
    for day in range(40):
        stock += coming.pop(0)
        facts = {"days_left": 40 - day, "in_store": stock, "on_order": list(coming), "demand": recent[-5:]}
        order = choose(facts, [0, 5, 10, 15, 20, 30])
        coming.append(order)
        recent.append(demand())
        sold = min(stock, recent[-1])
        stock -= sold
        profit += 7 * sold - 4 * order - 0.3 * stock
    return round(profit, 1)


def flour_lines(question):
    facts = question.facts
    daily = sum(facts["demand"]) / len(facts["demand"])
    need = daily * min(3.5, facts["days_left"]) - facts["in_store"] - sum(facts["on_order"])
    return min(question.options, key=lambda sacks: abs(int(sacks) - need))


@playproof.game(
    instructions="Send each of 60 lorries to a loading bay. A bay unloads its queue in order, at its own "
    "rate. The score is minus the mean number of minutes until a lorry is empty."
)
def depot(choose, rng):
    bays = {
        name: {"pallets_per_minute": rng.choice([1, 2, 3]), "queue": []}
        for name in ("north", "east", "south", "west")
    }
    capacity, total = sum(bay["pallets_per_minute"] for bay in bays.values()), 0.0
    for _ in range(60):
        pallets = rng.randint(4, 30)
        bay = bays[choose({"lorry": {"pallets": pallets}, "bays": bays}, list(bays))]
        bay["queue"].append(pallets)
        total += sum(bay["queue"]) / bay["pallets_per_minute"]
        minutes = round(rng.expovariate(capacity / 20))
        for bay in bays.values():
            for _ in range(minutes * bay["pallets_per_minute"]):
                if bay["queue"]:
                    bay["queue"][0] -= 1
                    if bay["queue"][0] == 0:
                        bay["queue"].pop(0)
    return -total / 60


def depot_lines(question):
    bays, load = question.facts["bays"], question.facts["lorry"]["pallets"]
    return min(question.options, key=lambda b: (sum(bays[b]["queue"]) + load) / bays[b]["pallets_per_minute"])


# Small boards

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


@playproof.game(
    instructions="You are the hedgehog H in an orchard. Eat as many of the ten apples (a) as you can in 25 "
    "moves. Trees (T) block the way. Positions are [row, column], counted from the top left.",
    scores=(0, 10),
)
def orchard(choose, rng):
    cells = [(row, col) for row in range(7) for col in range(7)]
    trees = rng.sample([(row, col) for row in (1, 3, 5) for col in (1, 3, 5)], 3)
    here, *apples = rng.sample([cell for cell in cells if cell not in trees], 11)
    for left in range(25, 0, -1):
        marks = {**dict.fromkeys(trees, "T"), **dict.fromkeys(apples, "a"), here: "H"}
        board = ["".join(marks.get((row, col), ".") for col in range(7)) for row in range(7)]
        near = {name: (here[0] + down, here[1] + right) for name, (down, right) in STEPS.items()}
        legal = [name for name, cell in near.items() if cell in cells and cell not in trees]
        here = near[choose({"board": board, "position": list(here), "moves_left": left}, legal)]
        if here in apples:
            apples.remove(here)
        if not apples:
            break
    return 10 - len(apples)


def orchard_lines(question):
    (y, x), board = question.facts["position"], question.facts["board"]
    apples = [(r - y, c - x) for r, row in enumerate(board) for c, mark in enumerate(row) if mark == "a"]
    dy, dx = min(apples, key=lambda apple: abs(apple[0]) + abs(apple[1]))
    return min(question.options, key=lambda move: abs(dy - STEPS[move][0]) + abs(dx - STEPS[move][1]))


@playproof.game(
    instructions="A wreck, four squares long and straight, lies on a 6 by 6 chart. Sound squares until you "
    "have found all of it. A square is named by its row letter and column number. On the chart, ? is "
    "unknown, ~ is empty and X is wreck. The score is the number of squares that you did not need to sound.",
    scores=(0, 32),
)
def wreck(choose, rng):
    line, start, across = rng.randrange(6), rng.randrange(3), rng.random() < 0.5
    hidden = {(line, start + i) if across else (start + i, line) for i in range(4)}
    chart = [["?"] * 6 for _ in range(6)]
    unknown = {f"{'ABCDEF'[row]}{col + 1}": (row, col) for row in range(6) for col in range(6)}
    while hidden:
        row, col = unknown.pop(choose({"chart": chart}, list(unknown)))
        chart[row][col] = "X" if (row, col) in hidden else "~"
        hidden.discard((row, col))
    return len(unknown)


def wreck_lines(question):
    hits = [(r, c) for r, row in enumerate(question.facts["chart"]) for c, m in enumerate(row) if m == "X"]
    ranked = []
    for name in question.options:
        r, c = "ABCDEF".index(name[0]), int(name[1]) - 1
        ranked.append((sum(abs(r - y) + abs(c - x) == 1 for y, x in hits), (r + c) % 4 == 1, name))
    return max(ranked)[2]


# Text

THINGS = {
    "umbrella": ["umbrella", "umbrella", "brolly"],
    "rucksack": ["rucksack", "rucksack", "backpack"],
    "jacket": ["jacket", "jacket", "coat"],
    "phone": ["phone", "phone", "mobile"],
}
COLOURS = ["black", "red", "green", "blue"]
PLACES = ["library", "canteen", "gym", "lobby"]
CLAIMS = [
    "Hello, I think I left my {colour} {thing} in the {place} yesterday.",
    "Has anyone handed in a {thing}? It is {colour}. I last had it near the {place}.",
    "Lost: {colour} {thing}. No idea where, sorry!",
    "My {thing} went missing in the {place}. It's the {colour} one, not the {other} one from last week.",
]


@playproof.game(
    instructions="You work at the lost property desk. For each of 15 messages, pick the item that it is "
    "about. You get a point for each right item.",
    scores=(0, 15),
)
def lostprop(choose, rng):
    right = 0
    for _ in range(15):
        kinds = rng.sample([(thing, colour) for thing in THINGS for colour in COLOURS], 5)
        tags = [f"tag {number}" for number in rng.sample(range(100, 1000), 5)]
        shelf = {tag: (*kind, rng.choice(PLACES)) for tag, kind in zip(tags, kinds, strict=True)}
        wanted = rng.choice(tags)
        thing, colour, place = shelf[wanted]
        other = rng.choice([c for c in COLOURS if c != colour])
        word = rng.choice(THINGS[thing])
        message = rng.choice(CLAIMS).format(thing=word, colour=colour, place=place, other=other)
        options = {tag: f"{c.title()} {t}, found in the {p}" for tag, (t, c, p) in shelf.items()}
        right += choose(message, options) == wanted
    return right


def lostprop_lines(question):
    def words(text):
        return {word.strip(string.punctuation) for word in text.lower().split()}

    return max(
        question.options, key=lambda tag: len(words(question.facts["state"]) & words(question.options[tag]))
    )


MENU = (
    "apricot,biscuit,butter,cabbage,carrot,cheese,chicken,chutney,coffee,custard,dumpling,garlic,ginger,"
    "honey,ketchup,lemon,lentil,lettuce,mango,muffin,mustard,noodle,oyster,pancake,pepper,pickle,potato,"
    "pretzel,pumpkin,radish,raisin,salmon,sausage,spinach,toast,tomato,vanilla,waffle,walnut,yoghurt"
)


@playproof.game(
    instructions="Rain has washed letters off three words on a cafe's menu board. Guess the missing letters, "
    "one at a time. A word is over after six wrong guesses. Score the share of the gaps that you fill.",
    scores=(0, 1),
)
def menu(choose, rng):
    gaps = filled = 0
    for word in rng.sample(MENU.split(","), 3):
        known, wrong = {word[0]}, []
        missing = sum(letter not in known for letter in word)
        while len(wrong) < 6 and not known.issuperset(word):
            shown = " ".join(letter if letter in known else "_" for letter in word)
            facts = {"word": shown, "wrong": "".join(wrong), "tries_left": 6 - len(wrong)}
            guess = choose(facts, [c for c in string.ascii_lowercase if c not in known and c not in wrong])
            if guess in word:
                known.add(guess)
            else:
                wrong.append(guess)
        gaps += missing
        filled += missing - sum(letter not in known for letter in word)
    return filled / gaps


def menu_lines(question):
    return min(question.options, key="etaoinshrdlcumwfgypbvkjxqz".index)
