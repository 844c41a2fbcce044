import random
from pathlib import Path

import pytest
from support.chat import chat, completion
from support.loopback import Server, answer

import playproof
from playproof.models.lookup import find_model
from playproof.models.versions import identifies

TEN = {"set": {"obstacles": 10}}


def test_by_default_an_answer_is_reused_only_at_the_same_decision(server):
    first = playproof.run("dino", server.player, **TEN)
    assert (first.calls, first.cache_hits) == (100, 0)
    more = playproof.run("dino", server.player, episodes=12, **TEN)
    assert (more.calls, more.cache_hits) == (20, 100)
    assert playproof.run("dino", server.player, cache="off", **TEN).calls == 100


def test_the_default_cache_does_not_freeze_a_model_that_sometimes_errs(server):
    rng = random.Random(1)
    server.behave = lambda seen: answer(seen, "keep_running" if rng.random() < 0.03 else None)
    first = playproof.run("dino", server.player, episodes=30, concurrency=1)  # so the draws keep their order
    assert 0.3 < first.score.mean < 0.75
    assert playproof.run("dino", server.player, episodes=30).score == first.score


def test_a_shared_cache_sends_identical_questions_once_even_in_flight(server):
    server.delay = 0.05
    result = playproof.run("dino", server.player, episodes=50, concurrency=50, cache="shared", **TEN)
    assert len(server.seen) == len({seen.raw for seen in server.seen}) == 7
    assert result.calls + result.cache_hits == 500
    assert "--cache shared" in result.notes[0]


def test_an_alias_makes_one_live_call_and_a_new_version_starts_afresh(server):
    alias = f"systemone:m-latest@{server.url}"
    playproof.run("dino", alias, **TEN)
    assert playproof.run("dino", alias, concurrency=10, **TEN).calls == 1
    server.behave = lambda seen: answer(seen, "duck", model="m-2")
    moved = playproof.run("dino", alias, **TEN)
    assert (moved.cache_hits, moved.completed, moved.provenance[0].version) == (0, 0, "m-2")


def test_the_key_covers_endpoint_model_instructions_and_facts(server):
    playproof.run("dino", server.player, cache="shared", **TEN)
    Path("prompt.txt").write_text("Other words.")
    with Server() as other:
        for player, changes in [
            (other.player, {}),
            (f"systemone:another@{server.url}", {}),
            (server.player, {"instructions": "prompt.txt"}),
            (server.player, {"drop": "obstacle"}),
        ]:
            assert (
                playproof.run(
                    "dino", player, episodes=1, set={"obstacles": 1}, cache="shared", **changes
                ).calls
                == 1
            )


def test_a_function_is_never_cached():
    def first(question):
        return next(iter(question.options))

    runs = [playproof.run("dino", first, cache="shared") for _ in range(2)]
    assert [(run.calls, run.cache_hits) for run in runs] == [(runs[0].decisions, 0)] * 2


def test_the_rungs_of_an_audit_buy_an_answer_once(server):
    server.delay = 0.02
    playproof.audit("dino", "rule", role={"jump_profile": server.player}, episodes=10, **TEN)
    rule_alone = playproof.run("dino", "rule", **TEN).roles["jump_profile"]["player"]
    assert len(server.seen) < rule_alone + 25  # the others jump at a few more obstacles


def test_the_rungs_of_an_audit_learn_an_aliass_version_from_one_call(server):
    options = {"role": {"jump_profile": f"systemone:m-latest@{server.url}"}, "episodes": 3, "concurrency": 4}
    playproof.audit("dino", "rule", **options, **TEN)
    assert playproof.audit("dino", "rule", **options, **TEN).calls == 1


def test_a_server_that_names_no_version_is_asked_again(server):
    server.behave = lambda seen: answer(seen, model=None)
    playproof.run("dino", server.player, **TEN)
    server.behave = lambda seen: answer(seen, "duck", model=None)
    assert playproof.run("dino", server.player, **TEN).completed == 0


@pytest.fixture
def unpinned(monkeypatch):
    monkeypatch.delenv("PLAYPROOF_PINNED_HOSTS")


def weights(good, name="tuned", fingerprint=None):
    """A chat server whose model plays well or always ducks. `fingerprint` may depend on the request."""

    def behave(seen):
        mark = fingerprint(seen) if callable(fingerprint) else fingerprint
        return (chat(seen) if good else completion("B")) | {"model": name, "system_fingerprint": mark}

    return behave


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("tuned", None, None),
        ("tuned", "fp_ollama", "fp_ollama"),
        ("model-2025-01-31.gguf", "b7000-1a2b3c4", "b7000-1a2b3c4"),
        ("tuned", "vllm-0.20-tp1", "vllm-0.20-tp1"),
        ("tuned", "fp_1", "fp_2"),
    ],
)
def test_other_weights_under_one_name_get_none_of_the_old_answers(server, unpinned, name, before, after):
    player = f"openai:tuned@{server.url}/v1"
    server.behave = weights(True, name, before)
    assert playproof.run("dino", player, episodes=3, **TEN).completed == 3
    server.behave = weights(False, name, after)
    second = playproof.run("dino", player, episodes=3, **TEN)
    assert (second.completed, second.cache_hits) == (0, 0)


@pytest.mark.parametrize("fingerprint", ["fp_1", "fp_ollama"])
def test_a_fingerprint_or_a_digest_lets_answers_be_reused(server, unpinned, fingerprint):
    player = f"openai:tuned@{server.url}/v1"
    server.pages["/api/tags"] = {"models": [{"name": "tuned:latest", "digest": "a" * 64}]}
    server.behave = weights(True, fingerprint=fingerprint)
    playproof.run("dino", player, episodes=2, **TEN)
    assert playproof.run("dino", player, episodes=2, **TEN).calls == 1
    server.pages["/api/tags"]["models"][0]["digest"] = "b" * 64
    server.behave = weights(False, fingerprint=fingerprint.replace("1", "2"))
    assert playproof.run("dino", player, episodes=2, **TEN).completed == 0


@pytest.mark.parametrize(
    ("player", "version", "trusted"),
    [
        ("jev:jev-1.13.0", "jev-1.13.0", True),
        ("openai:gpt-x-2026-03-01", "gpt-x-2026-03-01", True),
        ("openai:gpt-x", "gpt-x", False),
        ("openrouter:qwen/qwen3", "qwen/qwen3", False),
        ("systemone:typesafe-ai/jev@https://ai-gateway.vercel.sh/typesafe", "typesafe-ai/jev", False),
        ("openai:gpt-x@http://localhost:4000", "gpt-x-2026-03-01", True),
        ("openai:mine-2026-03-01@http://localhost:4000", "mine-2026-03-01", False),
        ("openai:any@http://localhost:4000", "llama-3.1", False),
    ],
)
def test_which_names_stand_for_one_model(unpinned, player, version, trusted):
    """Nothing is sent: these hosts are only named."""
    assert identifies(find_model(player), version) == trusted


@pytest.mark.parametrize("name", ["tuned", "tuned-2026-03-01"])
def test_fingerprints_that_differ_between_backends_stop_nothing(server, unpinned, name):
    server.behave = weights(True, name, lambda seen: f"fp_{seen.number % 3}")
    result = playproof.run("dino", f"openai:tuned@{server.url}/v1", episodes=3, **TEN)
    assert (result.status, result.completed) == ("finished", 3)
    assert result.calls <= result.decisions + 2


def test_a_fingerprint_that_replaces_another_stops_the_run(server, unpinned):
    server.behave = weights(True, fingerprint=lambda seen: "fp_old" if seen.number < 20 else "fp_new")
    result = playproof.run("dino", f"openai:tuned@{server.url}/v1", episodes=3, **TEN)
    assert "cannot be mixed" in result.stopped
    assert result.calls == len(server.seen)


def test_resume_sees_from_its_answers_that_the_model_is_another(server, unpinned):
    server.behave = weights(True)
    first = playproof.run("dino", f"openai:tuned@{server.url}/v1", episodes=4, max_calls=45, **TEN)
    server.behave = weights(False)
    refused = playproof.resume("last")
    assert "cannot be mixed" in refused.stopped
    assert refused.finished == first.finished
    server.behave, sent = weights(True), len(server.seen)
    whole = playproof.resume("last")
    assert whole.completed == 4
    assert len(server.seen) - sent <= whole.decisions - 45 + 4


def test_resume_goes_on_with_a_model_that_varies_and_under_a_small_budget(server, unpinned):
    rng = random.Random(2)
    server.behave = lambda seen: answer(seen, rng.choice(["jump", "duck", "keep_running"]))
    result = playproof.run("dino", server.player, episodes=30, max_calls=15, concurrency=1, **TEN)
    while result.stopped:
        assert "--max-calls" in result.stopped
        assert len(server.seen) < 300
        result = playproof.resume("last", max_calls=15, concurrency=1)
    assert result.finished == 30


def test_the_rungs_of_an_audit_share_the_answers_of_a_model_with_no_version(server, unpinned):
    playproof.audit("dino", "rule", role={"jump_profile": server.player}, episodes=10, **TEN)
    assert len(server.seen) < playproof.run("dino", "rule", **TEN).roles["jump_profile"]["player"] + 25


def test_a_deterministic_model_that_contradicts_its_cache_loses_it(server, unpinned):
    entry = f'protocol = "systemone"\nurl = "{server.url}"\nmodel = "m-latest"\ndeterministic = true\n'
    Path("playproof.toml").write_text(f"[players.firm]\n{entry}")
    assert playproof.run("dino", "firm", **TEN).completed == 10
    assert playproof.run("dino", "firm", **TEN).calls == 1
    server.behave = lambda seen: answer(seen, "keep_running" if seen.lane != "overhead" else "jump")
    assert playproof.run("dino", "firm", **TEN).completed == 0
    # Now its first answer agrees with the old cache, and the others do not.
    sent, other = len(server.seen), server.behave
    server.behave = lambda seen: answer(seen) if seen.number == sent else other(seen)
    assert playproof.run("dino", "firm", **TEN).completed == 0
