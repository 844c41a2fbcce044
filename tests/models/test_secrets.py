"""No secret in an address reaches the store, the report or the terminal."""

from base64 import b64encode
from pathlib import Path

import pytest
from aiohttp import web
from support.chat import ONE
from support.loopback import answer

import playproof
from playproof.core.keys import excerpt, hide_login

PASSWORD = "h0rse#st@ple"


def stored():
    return b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())


@pytest.mark.parametrize("scheme", ["", "http://"])
def test_a_proxy_gets_its_password_and_nobody_else_does(cli, server, monkeypatch, scheme):
    """The test's server is the proxy, so the model's host is only named."""
    monkeypatch.setenv("http_proxy", f"{scheme}ann:{PASSWORD}@{server.url.removeprefix('http://')}")
    monkeypatch.setenv("no_proxy", "")
    server.behave = lambda seen: web.Response(status=407, text=f"bad {PASSWORD} in {seen.headers}")
    done = cli("run", "dino", "--player", "systemone:m@http://model.invalid", status=3)
    login = b64encode(f"ann:{PASSWORD}".encode()).decode()
    assert server.seen[0].headers["Proxy-Authorization"] == f"Basic {login}"
    for secret in (PASSWORD, login):
        assert secret not in done.stdout + done.stderr
        assert secret.encode() not in stored()


def test_a_proxy_that_cannot_be_used_is_refused_without_being_repeated(monkeypatch):
    monkeypatch.setenv("http_proxy", f"ann:{PASSWORD}@127.0.0.1:port")
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(playproof.BadInput, match="http_proxy must look like") as error:
        playproof.run("dino", "systemone:m@http://model.invalid")
    assert PASSWORD not in str(error.value)


@pytest.mark.parametrize(
    "player",
    ["systemone:m@{}/sk-abc123def456", "openai:m@{}/x7Kq2LmP9zRt4VwY8bNc/v1", "command:echo {}/?token=abc"],
)
def test_a_key_in_a_players_address_is_refused(server, player):
    with pytest.raises(playproof.BadInput, match="cannot hold a key") as error:
        playproof.run("dino", player.format(server.url))
    assert server.url not in str(error.value)
    assert not server.seen


def test_a_key_that_the_path_needs_comes_from_its_variable(server, monkeypatch):
    monkeypatch.setenv("PLAYPROOF_API_KEY", "own-key-in-path")
    server.behave = lambda seen: web.Response(status=404, text=seen.path) if seen.number else answer(seen)
    result = playproof.run("dino", f"systemone:m-1@{server.url}/{{key}}", **ONE)
    assert server.seen[0].path == "/own-key-in-path/v1/systemone"
    assert "/[key]/v1/systemone" in result.stopped
    assert b"own-key-in-path" not in stored()


@pytest.mark.parametrize(
    "address", ["tls://bo:pw1@host:8786", "bo:pw1@host:8786", "http://host/a?api_key=pw1"]
)
def test_any_address_loses_its_secret(address):
    for shown in (excerpt(f"cannot reach '{address}' now"), hide_login(address)):
        assert "pw1" not in shown
        assert "host" in shown
