"""One declaration gives the flags, the keywords, their help, what differs and the command to repeat a run."""

import inspect
import pydoc
import re
import shlex
import textwrap
from pathlib import Path

import pytest
from support.stub import STUB, stub_text

import playproof
from playproof.spec.command_line import command
from playproof.spec.options import flag, options_for
from playproof.storage.store import Store

FUNCTIONS = ["audit", "run", "study", "resume", "compare", "solve", "check"]


def test_the_stub_is_current():
    assert STUB.read_text() == stub_text(), "run `make stub`"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_shows_every_option_typed_and_explained(name, cli):
    function, flags = getattr(playproof, name), cli(name, "--help").stdout
    parameters, shown = inspect.signature(function).parameters, pydoc.plain(pydoc.render_doc(function))
    for parameter in parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert parameter.annotation is not parameter.empty
        assert re.search(rf"^ +{parameter.name}: \S", shown, re.MULTILINE)
    assert options_for(name)
    for option in options_for(name):
        assert option.name in parameters
        assert flag(option.name) in flags


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_in_each_docstring_works(name):
    playproof.run("dino", "rule", episodes=1)
    example = inspect.getdoc(getattr(playproof, name)).split("Example:\n")[1]
    exec(textwrap.dedent(example), {"playproof": playproof})


def test_a_function_refuses_an_option_that_it_does_not_take():
    with pytest.raises(playproof.BadInput, match="'episode': did you mean episodes"):
        playproof.run("dino", "rule", episode=1)
    with pytest.raises(playproof.BadInput, match="unknown option 'gate'"):
        playproof.solve("dino", gate=0.5)


def test_a_runs_command_makes_the_same_run_and_its_options_show_as_changes(cli):
    Path("my prompt.txt").write_text("Pick well.")
    options = {
        "set": {"obstacles": 3},
        "drop": ["obstacle", "flight_path"],
        "seed": 1,
        "instructions": "my prompt.txt",
        "role": {"jump_profile": "random"},
        "gate": 0,
        "fallback": "random",
        "on_invalid": "lose",
        "sample": True,
        "cache": "off",
    }
    first = playproof.run("dino", "overlap", episodes=2, **options)
    with Store() as store:
        spec = store.find(first.run).spec
    again = cli.json(*shlex.split(command("run", spec, {"episodes": 2}))[1:])
    with Store() as store:
        assert store.find(again["run"]).spec == spec
    changes = playproof.compare(first, playproof.run("dino", "overlap", episodes=2)).changes
    assert [change.split(" (")[0] for change in changes] == [
        *("obstacles", "drop", "role jump_profile", "gate", "fallback", "on-invalid", "sample"),
        "the instructions",
    ]
