"""A game of signs, and models on a loopback server that read a known share of them."""

from pathlib import Path
from random import Random

from support.loopback import choice

GAME = """
import playproof

WAYS = ["north", "east", "south", "west"]

def play(choose, rng):
    signs = [(rng.choice(WAYS), rng.getrandbits(30)) for _ in range(4)]
    return sum(choose({"sign": sign, "post": post}, WAYS) == sign for sign, post in signs) / 4

def rule(question):
    return question.facts["sign"] if question.facts["post"] % 2 else "north"

GAME = playproof.game(play, scores=(0, 1), rule=rule)
"""


def write_game():
    Path("signs.py").write_text(GAME)
    return "signs.py"


def read_sign(facts, who, skill):
    wrong = "south" if facts["sign"] == "north" else "north"
    return facts["sign"] if Random(f"{who}{facts['post']}").random() < skill else wrong


def reader(name, skill):
    """A Python function that plays with this skill."""

    def player(question):
        return read_sign(question.facts, name, skill)

    player.__name__ = name
    return player


def serve_models(server, models):
    """Define a player for each name in `models`, with its skill and price. Returns the server's behaviour."""
    entry = '[players.{0}]\nprotocol = "systemone"\nurl = "{1}"\nmodel = "{0}-1"\nprice = {2}\n'
    entries = (entry.format(name, server.url, price) for name, (_, price) in models.items())
    Path("playproof.toml").write_text("".join(entries))

    def behave(seen):
        body = seen.body
        name = body["model"].removesuffix("-1")
        chosen = read_sign(body["state"], name, models[name][0])
        answers = {role: choice(list(each["criteria"]), chosen) for role, each in body["questions"].items()}
        return {
            "model": body["model"],
            "answers": answers,
            "usage": {"input_tokens": 100, "output_tokens": 1},
        }

    server.behave = behave
    return behave
