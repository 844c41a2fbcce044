"""Control loops. Each game NAME has its obvious rule in NAME_lines."""

import math

import playproof

ENVIRONMENTS = {"cartpole": "gym:CartPole-v1", "lake8": "gym:FrozenLake8x8-v1"}


def cartpole_lines(q):
    seen = q.facts["observation"]
    return int(seen["2"] + 0.5 * seen["3"] > 0)


def lake8_lines(q):
    row, column = divmod(int(q.facts["observation"]), 8)
    return 2 if column == 7 else 3 if row < 2 and column < 6 else 2


@playproof.game
def thermostat(choose, rng):
    room, wanted, cost = rng.uniform(12, 28), rng.randint(18, 23), 0
    for hour in range(48):
        outside = 18 + 12 * math.sin(hour / 4) + rng.gauss(0, 1)
        facts = {"room": round(room, 1), "wanted": wanted, "outside": round(outside, 1), "hour": hour % 24}
        mode = choose(facts, ["heat", "off", "cool"])
        room += 0.08 * (outside - room) + {"heat": 1.5, "off": 0, "cool": -1.5}[mode] + rng.gauss(0, 0.2)
        cost += abs(room - wanted) + 0.2 * (mode != "off")
    return -cost


def thermostat_lines(q):
    error = q.facts["room"] - q.facts["wanted"]
    return "heat" if error < -0.7 else "cool" if error > 0.7 else "off"


@playproof.game
def lander(choose, rng):
    height, speed, fuel = rng.uniform(60, 120), 0.0, 40
    for _ in range(200):
        facts = {"height": round(height, 1), "falling": round(speed, 1), "fuel": fuel}
        burn = choose(facts, ["coast", "burn"]) == "burn" and fuel > 0
        speed += 1 - 2.5 * burn + rng.gauss(0, 0.1)
        height, fuel = height - speed, fuel - burn
        if height <= 0:
            return 100 + fuel if speed < 3 else 0
    return 0


def lander_lines(q):
    return "burn" if q.facts["falling"] > 1 + q.facts["height"] / 6 else "coast"


@playproof.game(scores=(0, 20))
def flappy(choose, rng):
    y, rising, passed = 50.0, 0.0, 0
    for _ in range(20):
        gap = rng.uniform(30, 70)
        for away in range(14, 0, -1):
            facts = {"bird": {"y": round(y, 1), "vy": rising}, "pipe": {"dx": away, "gap_y": round(gap, 1)}}
            rising = 4.0 if choose(facts, ["flap", "wait"]) == "flap" else rising - 1
            y += rising
            if not 0 < y < 100:
                return passed
        if abs(y - gap) > 10:
            break
        passed += 1
    return passed


def flappy_lines(q):
    bird = q.facts["bird"]
    return "flap" if bird["y"] + bird["vy"] < q.facts["pipe"]["gap_y"] - 5 else "wait"


@playproof.game
def cruise(choose, rng):
    gap, speed, ahead, total = 40.0, 20.0, 20.0, 0
    for _ in range(60):
        facts = {"gap_m": round(gap, 1), "my_speed": round(speed, 1), "lead_speed": round(ahead, 1)}
        speed = max(0, speed + choose(facts, [-3, -1, 0, 1, 2]))
        ahead = min(30, max(5, ahead + rng.gauss(0, 1.2)))
        gap += ahead - speed
        if gap <= 0:
            return total - 20
        total += abs(gap - 25) < 5
    return total


def cruise_lines(q):
    wanted = 0.3 * (q.facts["gap_m"] - 25) + q.facts["lead_speed"] - q.facts["my_speed"]
    return min(q.options, key=lambda name: abs(int(name) - wanted))


@playproof.game
def docking(choose, rng):
    at, speed = [rng.uniform(-10, 10), rng.uniform(-10, 10)], [0.0, 0.0]
    pushes = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0), "drift": (0, 0)}
    cost = 0
    for _ in range(40):
        facts = {"position": [round(x, 2) for x in at], "velocity": [round(x, 2) for x in speed]}
        push = pushes[choose(facts, list(pushes))]
        speed = [v + 0.3 * p for v, p in zip(speed, push, strict=True)]
        at = [x + v for x, v in zip(at, speed, strict=True)]
        cost += math.hypot(*at)
    return -cost


def docking_lines(q):
    x, y = (p + 3 * v for p, v in zip(q.facts["position"], q.facts["velocity"], strict=True))
    if abs(x) > abs(y):
        return "west" if x > 0 else "east"
    return "south" if y > 0 else "north"


@playproof.game(scores=(0, 10))
def catch(choose, rng):
    paddle, caught = 5, 0
    for _ in range(10):
        ball = rng.randrange(11)
        for height in range(7, 0, -1):
            text = f"The ball is in column {ball}, {height} rows up. Your paddle is in column {paddle}."
            step = {"left": -1, "stay": 0, "right": 1}[choose(text, ["left", "stay", "right"])]
            paddle = min(10, max(0, paddle + step))
        caught += paddle == ball
    return caught


def catch_lines(q):
    ball, _, paddle = (int(word.strip(",.")) for word in q.facts["state"].split() if word[0].isdigit())
    return "left" if ball < paddle else "right" if ball > paddle else "stay"


@playproof.game
def battery(choose, rng):
    charge, cash = 0, 0.0
    for hour in range(48):
        price = round(50 + 25 * math.sin(hour / 3.8) + rng.gauss(0, 8), 1)
        act = choose({"hour": hour, "price": price, "charge": charge, "size": 6}, ["buy", "hold", "sell"])
        if act == "buy" and charge < 6:
            charge, cash = charge + 1, cash - price
        if act == "sell" and charge:
            charge, cash = charge - 1, cash + 0.9 * price
    return cash


def battery_lines(q):
    return "buy" if q.facts["price"] < 38 else "sell" if q.facts["price"] > 62 else "hold"


@playproof.game
def heading(choose, rng):
    facing, total = rng.randrange(360), 0
    for _ in range(6):
        bearing = rng.randrange(360)
        for _ in range(10):
            turn = choose({"heading": facing, "bearing": bearing}, ["port", "steady", "starboard"])
            facing = (facing + {"port": -20, "steady": 0, "starboard": 20}[turn] + rng.randint(-3, 3)) % 360
            total += math.cos(math.radians(bearing - facing))
    return total


def heading_lines(q):
    return "starboard" if (q.facts["bearing"] - q.facts["heading"]) % 360 < 180 else "port"
