"""Queues, schedules, stock and prices. Each game NAME has its obvious rule in NAME_lines."""

import playproof


@playproof.game
def inventory(choose, rng):
    stock, coming, profit = 10, [0, 0], 0.0
    for day in range(30):
        order = choose({"day": day, "stock": stock, "on_order": list(coming)}, [0, 2, 4, 6, 8, 10, 15])
        stock += coming.pop(0)
        coming.append(order)
        sold = min(stock, rng.randint(0, 10))
        stock -= sold
        profit += 5 * sold - 2 * order - 0.4 * stock
    return profit


def inventory_lines(q):
    short = 19 - q.facts["stock"] - sum(q.facts["on_order"])
    return min(q.options, key=lambda name: abs(int(name) - short))


@playproof.game
def balancer(choose, rng):
    speeds, queues, waited = [rng.choice([1, 2, 4]) for _ in range(4)], [0.0] * 4, 0
    for _ in range(40):
        job = rng.randint(2, 12)
        servers = [{"backlog": load, "speed": speed} for load, speed in zip(queues, speeds, strict=True)]
        at = int(choose({"job_size": job, "servers": servers}, [f"server {n}" for n in range(4)])[-1])
        queues[at] += job
        waited += queues[at] / speeds[at]
        queues = [max(0, load - speed) for load, speed in zip(queues, speeds, strict=True)]
    return -waited


def balancer_lines(q):
    times = [(each["backlog"] + q.facts["job_size"]) / each["speed"] for each in q.facts["servers"]]
    return f"server {times.index(min(times))}"


@playproof.game
def scheduling(choose, rng):
    jobs = {
        f"J{n}": {"hours": rng.randint(1, 9), "weight": rng.randint(1, 5), "due": rng.randint(5, 50)}
        for n in range(10)
    }
    now = cost = 0
    while jobs:
        job = jobs.pop(choose({"now": now}, jobs))
        now += job["hours"]
        cost += now * job["weight"]
    return -cost


def scheduling_lines(q):
    return max(q.options, key=lambda name: q.options[name]["weight"] / q.options[name]["hours"])


@playproof.game
def packing(choose, rng):
    bins = []
    for _ in range(30):
        item = rng.randint(10, 70)
        fits = [f"bin {at}" for at, free in enumerate(bins) if free >= item]
        where = choose({"item": item, "free": list(bins)}, ["new bin", *fits])
        if where == "new bin":
            bins.append(100 - item)
        else:
            bins[int(where[4:])] -= item
    return -len(bins)


def packing_lines(q):
    return min(q.options, key=lambda name: 999 if name == "new bin" else q.facts["free"][int(name[4:])])


@playproof.game
def knapsack(choose, rng):
    room, value = 50, 0
    for left in range(25, 0, -1):
        item = {"kg": rng.randint(1, 15), "worth": rng.randint(1, 40)}
        if choose({"item": item, "room": room, "left": left}, ["take", "skip"]) == "take":
            room, value = (room - item["kg"], value + item["worth"]) if item["kg"] <= room else (room, value)
    return value


def knapsack_lines(q):
    return "take" if q.facts["item"]["worth"] / q.facts["item"]["kg"] > 3 else "skip"


@playproof.game
def cache(choose, rng):
    held, recent, hits, pages = list("abcd"), list("abcd"), 0, list("abcdefghijkl")
    for _ in range(80):
        page = rng.choice(recent[-3:]) if rng.random() < 0.6 else rng.choice(pages)
        if page in held:
            hits += 1
        else:
            held[held.index(choose({"wanted": page, "requests": recent[-12:]}, sorted(held)))] = page
        recent.append(page)
    return hits


def cache_lines(q):
    newest_first = q.facts["requests"][::-1]
    return max(q.options, key=lambda page: newest_first.index(page) if page in newest_first else 99)


@playproof.game
def pricing(choose, rng):
    seats, takings = 20, 0
    for days in range(30, 0, -1):
        rival = rng.randint(40, 120)
        price = choose({"days": days, "seats": seats, "rival": rival}, [f"${p}" for p in range(40, 130, 10)])
        buyers = sum(rng.random() < (0.6 if int(price[1:]) < rival else 0.05) for _ in range(2))
        sold = min(seats, buyers)
        seats, takings = seats - sold, takings + sold * int(price[1:])
    return takings


def pricing_lines(q):
    return f"${max(70, (q.facts['rival'] - 1) // 10 * 10)}"


@playproof.game
def auction(choose, rng):
    profit = 0
    for _ in range(12):
        worth = rng.randint(10, 100)
        bid = choose({"your_value": worth, "rivals": 2}, range(0, 101, 5))
        profit += (worth - bid) * (bid > max(rng.uniform(0, 70), rng.uniform(0, 70)))
    return profit


def auction_lines(q):
    return round(q.facts["your_value"] * 2 / 3 / 5) * 5


@playproof.game
def signals(choose, rng):
    cars, green, waited = {"north": 0, "south": 0, "east": 0, "west": 0}, "NS", 0
    for _ in range(60):
        if choose({"waiting": cars, "green": green}, ["keep", "switch"]) == "switch":
            green = "EW" if green == "NS" else "NS"
        else:
            for road in ("north", "south") if green == "NS" else ("east", "west"):
                cars[road] = max(0, cars[road] - 2)
        for road in cars:
            cars[road] += rng.random() < 0.5
        waited += sum(cars.values())
    return -waited


def signals_lines(q):
    served = ("north", "south") if q.facts["green"] == "NS" else ("east", "west")
    return "keep" if sum(q.facts["waiting"][road] for road in served) > 1 else "switch"


@playproof.game
def elevator(choose, rng):
    floor, calls, waited = 0, set(), 0
    for _ in range(60):
        if rng.random() < 0.3:
            calls.add(rng.randrange(8))
        move = choose({"floor": floor, "calls": sorted(calls)}, ["up", "down", "open"])
        if move == "open":
            calls.discard(floor)
        floor = min(7, max(0, floor + (move == "up") - (move == "down")))
        waited += len(calls)
    return -waited


def elevator_lines(q):
    floor = q.facts["floor"]
    goal = min(q.facts["calls"], key=lambda call: abs(call - floor), default=floor)
    return "up" if goal > floor else "down" if goal < floor else "open"


@playproof.game
def courier(choose, rng):
    stops = {f"stop-{n}": {"x": rng.randint(0, 99), "y": rng.randint(0, 99)} for n in range(12)}
    x, y, driven = 50, 50, 0
    while stops:
        stop = stops.pop(choose({"van": {"x": x, "y": y}, "stops": stops}, list(stops)))
        driven += ((stop["x"] - x) ** 2 + (stop["y"] - y) ** 2) ** 0.5
        x, y = stop["x"], stop["y"]
    return -driven


def courier_lines(q):
    van, stops = q.facts["van"], q.facts["stops"]
    return min(
        stops, key=lambda name: (stops[name]["x"] - van["x"]) ** 2 + (stops[name]["y"] - van["y"]) ** 2
    )


@playproof.game
def autoscale(choose, rng):
    machines, load, cost = 3, 250.0, 0
    for minute in range(50):
        facts = {"minute": minute, "requests": round(load), "machines": machines, "each_serves": 100}
        machines = max(
            1, machines + {"add": 1, "keep": 0, "remove": -1}[choose(facts, ["add", "keep", "remove"])]
        )
        load = min(1200, max(50, load + rng.gauss(5, 50)))
        cost += machines + 0.08 * max(0, load - 100 * machines)
    return -cost


def autoscale_lines(q):
    spare = 100 * q.facts["machines"] - q.facts["requests"]
    return "add" if spare < 20 else "remove" if spare > 120 else "keep"


@playproof.game
def loans(choose, rng):
    profit = 0
    for _ in range(20):
        income, debt, late = (
            rng.randint(20, 150) * 1000,
            rng.randint(0, 60) * 1000,
            rng.choice([0, 0, 0, 1, 3]),
        )
        facts = {"age": rng.randint(20, 70), "income": income, "debt": debt, "late_payments": late}
        facts |= {"job": rng.choice(["staff", "own", None]), "city": rng.choice("ABCDE")}
        repays = rng.random() < (0.95 if debt / income < 0.4 and late < 2 else 0.4)
        profit += choose(facts, [True, False]) * (1 if repays else -3)
    return profit


def loans_lines(q):
    return q.facts["debt"] / q.facts["income"] < 0.4 and q.facts["late_payments"] < 2


@playproof.game
def shopping(choose, rng):
    total = 0
    for _ in range(8):
        budget = rng.randint(30, 90)
        offers = {f"offer {n}": (rng.randint(10, 100), rng.randint(10, 50) / 10) for n in range(1, 7)}
        shown = {name: f"${price}, rated {stars} stars" for name, (price, stars) in offers.items()}
        price, stars = offers[choose({"request": f"The best you have for at most ${budget}"}, shown)]
        total += stars * (price <= budget)
    return total


def shopping_lines(q):
    def worth(name):
        price, _, stars, _ = q.options[name].split()
        return float(stars) * (int(price[1:-1]) <= int(q.facts["request"].split("$")[1]))

    return max(q.options, key=worth)
