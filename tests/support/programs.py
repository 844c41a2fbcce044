"""Small programs to audit. They speak HTTP over a bare socket, since a test starts dozens of them."""

import sys
from pathlib import Path
from textwrap import dedent

CLIENT = """
import _socket, json, os, random, sys, time
seed = int(sys.argv[1])
rng = random.Random(seed)

def send(body, path="/v1/systemone", headers=""):
    data, link = json.dumps(body).encode(), _socket.socket()
    link.connect(("127.0.0.1", int(os.environ["TYPESAFE_BASE_URL"].rpartition(":")[2])))
    head = f"POST {path} HTTP/1.0\\r\\nHost: 127.0.0.1\\r\\n{headers}Content-Length: {len(data)}\\r\\n\\r\\n"
    link.sendall(head.encode() + data)
    return link

def receive(link, timeout=None):
    link.settimeout(timeout)
    reply = b"".join(iter(lambda: link.recv(65536), b""))
    if reply.split()[1] != b"200":
        raise OSError(int(reply.split()[1]))
    return json.loads(reply.partition(b"\\r\\n\\r\\n")[2])

def request(state, role="door"):
    question = {"type": "choice", "instructions": "Open one.", "criteria": {"a": None, "b": None}}
    return {"model": "jev-latest", "state": state, "questions": {role: question}}

def ask(state, role="door", timeout=None):
    return receive(send(request(state, role)), timeout)["answers"][role]

def finish(score):
    print(json.dumps({"score": score}))
"""

DOORS = """
score = 0
for turn in range(4):
    prize = rng.choice("ab")
    score += ask({"prize": prize, "turn": turn})["choice"] == prize
finish(score)
"""


def program(code=DOORS, arguments="", name="play.py"):
    """The game of a program that runs `code` after CLIENT. Each start adds a line to the file `starts`."""
    Path(name).write_text(f"{CLIENT}\nopen('starts', 'a').write(f'{{seed}}\\n')\n{dedent(code)}")
    return f"program:{sys.executable} -S {name} {{seed}} {arguments}".strip()


def starts():
    return len(Path("starts").read_text().split())


def knows(question):
    return question.facts["prize"]
