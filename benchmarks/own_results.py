"""`compare` on a million rows, of 2 players and of 50, against 10 seconds, and `ask`'s peak memory."""

import json
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from measuring import PLAYPROOF, cost_of

ROWS, LEVELS, PLAYERS = 1_000_000, 20, 50
BODIES = (5_000, 50_000)
FORMS = {  # a header, and how a row is written
    "plain.csv": ("player,level,seed,score\n", "{},{},{},{:.6f}\n".format),
    "spreadsheet.csv": (
        "\ufeffResults\n\nPlayer;Level;Seed;Score\n",
        lambda *row: "{};{};{};{:.4%}\r\n".format(*row).replace(".", ","),
    ),
    "lines.jsonl": ("", '{{"player": "{}", "level": "{}", "seed": {}, "score": {:.6f}}}\n'.format),
}


def compare(folder):
    for name, (header, row) in FORMS.items():
        rng = Random(0)
        with (folder / name).open("w", encoding="utf-8") as file:
            file.write(header)
            for number in range(ROWS):
                seed, level = divmod(number // 2, LEVELS)
                file.write(row(("model", "rule")[number % 2], f"level {level}", seed, rng.random()))
        report(name, folder / name)


def rank(folder):
    rng, each = Random(0), ROWS // PLAYERS
    shapes = {  # a header, and the columns between the player and the score
        "levels and seeds": ("level,seed,", lambda n: f"level {n % LEVELS},{n // LEVELS},"),
        "items in epochs": ("id,epoch,", lambda n: f"q{n // 4},{n % 4},"),
        "no seeds": ("", lambda n: ""),
    }
    path = folder / "many.csv"
    for shape, (header, cells) in shapes.items():
        with path.open("w") as file:
            file.write(f"player,{header}score\n")
            for player in range(PLAYERS):
                file.writelines(
                    f"model {player},{cells(n)}{rng.random() / 2 + player / 400:.6f}\n" for n in range(each)
                )
        report(f"{PLAYERS} players in one file, {shape}", path)
    paths = [folder / f"model {player}.jsonl" for player in range(PLAYERS)]
    for player, path in enumerate(paths):
        rows = ({"id": n, "metrics": {"correct": rng.random() < 0.4 + player / 200}} for n in range(each))
        path.write_text("\n".join(map(json.dumps, rows)))
    report(f"{PLAYERS} nested JSON Lines files", *paths, "--column", "score=metrics.correct")


def report(title, *arguments):
    cpu, clock, peak = cost_of(PLAYPROOF, "compare", *arguments)
    print(f"compare {title}, {ROWS:,} rows: {clock:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB (target: 10 s)")


def ask(folder):
    path, peaks = folder / "bodies.jsonl", []
    for bodies in BODIES:
        with path.open("w") as file:
            for number in range(bodies):  # no two share an option, which is the worst case for memory
                team = {"criteria": {f"billing {number}": "refunds", f"repairs {number}": "faults"}}
                questions = {"team": team, "urgent": {"type": "noul", "instructions": "Is it urgent?"}}
                right = {"team": f"billing {number}", "urgent": False}
                print(
                    json.dumps({"state": "refunds, please", "questions": questions, "right": right}),
                    file=file,
                )
        _, clock, peak = cost_of(PLAYPROOF, "ask", path, "--player", "overlap", "--json")
        peaks.append(peak)
        print(f"ask, {bodies:,} bodies: {clock:.1f} s, {peak:.0f} MB")
    growth = BODIES[-1] // BODIES[0]
    print(f"ask's memory: ratio {peaks[-1] / peaks[0]:.2f} for {growth} times the input (target: 1)")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        compare(Path(scratch))
        rank(Path(scratch))
        ask(Path(scratch))
