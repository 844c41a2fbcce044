"""Whether another process plays the same episodes, as a resumed run and a worker have to."""

import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

import msgspec

from playproof import games
from playproof.core import processes, settings, watchdog
from playproof.core.episode import ConfiguredGame
from playproof.core.game import Origin
from playproof.experiments.conformance.probe import Finding
from playproof.experiments.conformance.repeating import traces

_FINDING = (
    "another process plays the same seed differently: sort any set before you draw from it or show it, "
    "and draw nothing at random as the game is loaded or made"
)


@contextmanager
def same_elsewhere(configured: ConfiguredGame, level: str, turns: int) -> Iterator[None]:
    """The other process works while the checks inside this block do."""
    origin = configured.game.origin
    if not (origin and origin.address):
        yield
        return
    job = msgspec.json.encode([origin.address, origin.code, configured.settings, level, turns]).decode()
    env = processes.environment() | {"PYTHONHASHSEED": str(secrets.randbits(31))}
    quiet = subprocess.DEVNULL
    with TemporaryFile() as said:
        other = subprocess.Popen(
            [*processes.command_calling(__name__, "tell"), job],
            stdin=quiet,
            stdout=said,
            stderr=quiet,
            env=env,
        )
        try:
            yield
            here = _digests(configured, level, turns)
            # One that fails says nothing: an environment may be registered in this process alone.
            if other.wait() == 0 and said.seek(0) == 0 and here.encode() not in said.read():
                raise Finding(_FINDING)
        finally:
            other.kill()
            other.wait()


def _digests(configured: ConfiguredGame, level: str, turns: int) -> str:
    return "".join(each.digest for each in traces(configured, "random", level, turns))


def tell() -> None:
    """What the other process runs."""
    watchdog.own_the_process()
    address, code, values, first_level, most = msgspec.json.decode(sys.argv[1])
    game = games.find_again(address, Origin(address, code))
    print(_digests(ConfiguredGame(game, settings.parse(game.settings, values, "setting")), first_level, most))
