"""Games with less regular questions. Each game NAME has its obvious rule in NAME_lines."""

import re

import playproof

ROWS = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
URGENCY = {"minor": 1, "serious": 3, "critical": 9}


@playproof.game(scores=(0, 1))
def drawn_board(choose, rng):
    cells = ["."] * 9
    for mark in "OXOXOXOXO":
        free = {f"row {at // 3 + 1} col {at % 3 + 1}": at for at in range(9) if cells[at] == "."}
        board = "\n".join(" | ".join(cells[at : at + 3]) for at in (0, 3, 6))
        cells[free[choose({"board": board}, list(free)) if mark == "X" else rng.choice(list(free))]] = mark
        if any(all(cells[at] == mark for at in row) for row in ROWS):
            return mark == "X"
    return 0.5


def drawn_board_lines(q):
    cells = re.findall(r"[XO.]", q.facts["board"])

    def worth(name):
        at = int(name[4]) * 3 + int(name[-1]) - 4
        makes = [any(at in row and [cells[n] for n in row].count(m) == 2 for row in ROWS) for m in "XO"]
        return makes, at == 4, at % 2 == 0

    return max(q.options, key=worth)


@playproof.game
def triage(choose, rng):
    waiting, harm = [], 0
    for minute in range(30):
        states = [rng.choice(list(URGENCY)) for _ in range(rng.randint(1, 2))]
        waiting += [{"id": f"P{minute}-{n}", "state": s, "since": minute} for n, s in enumerate(states)]
        seen = choose({"minute": minute, "patients": waiting}, [each["id"] for each in waiting])
        waiting = [each for each in waiting if each["id"] != seen]
        harm += sum(URGENCY[each["state"]] for each in waiting)
    return -harm


def triage_lines(q):
    return max(q.facts["patients"], key=lambda each: URGENCY[each["state"]])["id"]


@playproof.game
def brawl(choose, rng):
    health, potions, slain, foe = 30, 4, 0, 12
    for _ in range(60):
        moves = {"strike": "Deal 3 to 7 damage", "guard": "Halve the next blow"}
        moves |= {"drink": "Regain 15 health"} if potions else {}
        move = choose(f"You have {health}/30 HP and {potions} potions. The foe has {foe} HP.", moves)
        if move == "drink":
            health, potions = min(30, health + 15), potions - 1
        foe -= rng.randint(3, 7) * (move == "strike")
        if foe <= 0:
            slain, foe = slain + 1, 12
        elif (health := health - rng.randint(1, 6) // (1 + (move == "guard"))) <= 0:
            break
    return slain


def brawl_lines(q):
    return "drink" if "drink" in q.options and int(re.search(r"\d+", q.facts["state"])[0]) < 10 else "strike"


@playproof.game
def two_phases(choose, rng):
    chips = 0
    for _ in range(12):
        count = rng.randint(-3, 3)
        stake = choose({"phase": "bet", "count": count, "chips": chips}, [1, 2, 5, 10])
        card, following = rng.randint(1, 10), rng.randint(1, 10)
        call = choose({"phase": "call", "card": card, "chips": chips}, ["over", "under"])
        right = following > card if call == "over" else following < card
        chips += stake * (1 if right and rng.random() < 0.7 + count / 10 else -1)
    return chips


def two_phases_lines(q):
    if q.facts["phase"] == "bet":
        return 10 if q.facts["count"] > 0 else 1
    return "over" if q.facts["card"] <= 5 else "under"


@playproof.game
def adverts(choose, rng):
    rates, log = {name: rng.random() for name in ("red", "blue", "plain")}, []
    for _ in range(40):
        shown = choose({"log": log}, list(rates))
        log.append({"advert": shown, "clicked": rng.random() < rates[shown]})
    return sum(each["clicked"] for each in log)


def adverts_lines(q):
    def rate(name):
        clicks = [each["clicked"] for each in q.facts["log"] if each["advert"] == name]
        return (sum(clicks) + 1) / (len(clicks) + 2)

    return max(q.options, key=rate)


@playproof.game
def fishery(choose, rng):
    fish, caught = rng.uniform(200, 900), 0
    for year in range(25):
        share = choose({"years_left": 25 - year, "fish": round(fish)}, ["0%", "10%", "20%", "40%", "80%"])
        catch = fish * int(share[:-1]) / 100
        fish, caught = fish - catch, caught + catch
        fish += rng.uniform(0.3, 0.7) * fish * (1 - fish / 1000)
    return caught


def fishery_lines(q):
    return "80%" if q.facts["years_left"] < 3 else "20%" if q.facts["fish"] > 520 else "0%"


@playproof.game
def upkeep(choose, rng):
    wear, profit = [0.0] * 3, 0
    for _ in range(50):
        sensors = {f"pump_{n}_shake": round(each + rng.gauss(0, 0.3), 1) for n, each in enumerate(wear, 1)}
        job = choose(sensors, ["nothing", "service pump 1", "service pump 2", "service pump 3"])
        if job != "nothing":
            wear[int(job[-1]) - 1], profit = 0, profit - 6
        for at in range(3):
            wear[at] += rng.expovariate(2)
            if wear[at] > 7:
                wear[at], profit = 0, profit - 40
    return profit


def upkeep_lines(q):
    worst = max(q.facts, key=q.facts.get)
    return f"service pump {worst[5]}" if q.facts[worst] > 5 else "nothing"


@playproof.game
def tank(choose, rng):
    level, total = rng.uniform(20, 80), 0
    for _ in range(40):
        goal, drain = 60, rng.uniform(2, 10)
        valve = choose(
            {"level": round(level, 1), "goal": goal, "drain": round(drain, 1)},
            ["shut", "low", "half", "full"],
        )
        level += {"shut": 0, "low": 4, "half": 8, "full": 14}[valve] - drain
        total -= abs(level - goal)
    return total


def tank_lines(q):
    short = q.facts["goal"] - q.facts["level"] + q.facts["drain"]
    return "shut" if short < 2 else "low" if short < 6 else "half" if short < 11 else "full"


@playproof.game
def paddle(choose, rng):
    y, returned = 10, 0
    for _ in range(8):
        ball, climb = rng.uniform(5, 15), rng.uniform(-1.5, 1.5)
        for away in range(8, 0, -1):
            facts = {"ball": {"away": away, "y": round(ball, 1), "vy": round(climb, 2)}, "paddle_y": y}
            y += {"up": 2, "hold": 0, "down": -2}[choose(facts, ["up", "hold", "down"])]
            ball += climb
        returned += abs(ball - y) < 1.5
    return returned


def paddle_lines(q):
    ball = q.facts["ball"]
    off = ball["y"] + ball["vy"] * ball["away"] - q.facts["paddle_y"]
    return "up" if off > 1 else "down" if off < -1 else "hold"


@playproof.game
def haggling(choose, rng):
    gain = 0
    for _ in range(6):
        cost, offer = rng.randint(20, 200), 0
        for left in range(5, -1, -1):
            offer = round(cost * rng.uniform(0.7, 1.6))
            if choose({"cost": cost, "offer": offer, "offers_left": left}, ["accept", "decline"]) == "accept":
                gain += offer - cost
                break
    return gain


def haggling_lines(q):
    return (
        "accept" if q.facts["offer"] > q.facts["cost"] * (1.3 if q.facts["offers_left"] else 1) else "decline"
    )


@playproof.game
def shedding(choose, rng):
    deck = rng.sample([f"{colour} {n}" for colour in ("red", "green", "blue") for n in range(1, 9)], 24)
    hand, shed = deck[:10], 0
    for top in deck[10:20]:
        card = choose({"top": top, "hand": hand}, hand)
        hand.remove(card)
        shed += int(card[-1]) * (card[:3] == top[:3] or card[-1] == top[-1])
    return shed


def shedding_lines(q):
    top = q.facts["top"]
    return max(
        q.options, key=lambda card: int(card[-1]) * (1 if card[:3] == top[:3] or card[-1] == top[-1] else -1)
    )


@playproof.game
def mail(choose, rng):
    right = 0
    for _ in range(15):
        junk = rng.random() < 0.4
        lures = ["prize", "winner", "free", "urgent", "cheap"] if junk else ["agenda", "minutes", "lunch"]
        said = [
            *rng.choices(["the", "your", "today", "please", "now", "about", "team"], k=6),
            rng.choice(lures),
        ]
        rng.shuffle(said)
        facts = {"mail": {"subject": " ".join(said), "links": rng.randint(0, 2 + 3 * junk)}, "right": right}
        right += (choose(facts, ["yes", "no"]) == "yes") == junk
    return right


def mail_lines(q):
    return "yes" if re.search("prize|winner|free|urgent|cheap", q.facts["mail"]["subject"]) else "no"
