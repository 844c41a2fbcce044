"""Finding a model by a player's name: built in, spelled out in the name, or from playproof.toml."""

import os
import re
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from playproof.core.documents import read_toml
from playproof.core.errors import BadInput, require_known
from playproof.core.settings import pinned
from playproof.models.config import HTTP_PATHS, ModelConfig, Protocol

CONFIG = Path("playproof.toml")
SPELLED_OUT = ("systemone", "command", "python")

Entry = dict[str, Any]


def model_names() -> list[str]:
    return [*_built_in(), *SPELLED_OUT, *own_entries()]


def find_model(name: str) -> ModelConfig | None:
    """The model that `name` means, such as `jev` or `openai:MODEL@URL`, or None if it is no model."""
    head, _, rest = name.partition(":")
    if head in HTTP_PATHS and (head == "systemone" or "@" in rest):
        model, *url = re.split(r"@(?=\w+://)", rest, maxsplit=1)
        if not url or not model:
            raise BadInput(f"write this player as {head}:MODEL@URL, with http:// or https:// in the URL")
        entry: Entry = {"protocol": head, "url": url[0], "key": "PLAYPROOF_API_KEY", "key_optional": True}
        return _build(f"player {head}", entry, model)
    if head in SPELLED_OUT:
        return _build(f"player {head}", {"protocol": head}, rest)
    if head in _built_in():
        return _build(f"player {head}", _built_in()[head], rest)
    if head in (own := own_entries()):
        return _build(f"{CONFIG}, player {head}", own[head], rest)
    return None


def refreshed(name: str, config: ModelConfig) -> ModelConfig:
    """A stored `config` with today's key variable, price and limits, if `name` still means that model."""
    now = find_model(name) if config.url else None
    same = now and (now.endpoint, now.model, now.extra) == (config.endpoint, config.model, config.extra)
    return now if now and same else config


def own_entries() -> dict[str, Entry]:
    entries = _read(CONFIG) if CONFIG.exists() else {}
    for name in entries:
        if name in _built_in() or name in SPELLED_OUT or ":" in name:
            raise BadInput(f"{CONFIG}: {name!r} is built in or has a colon: give the player another name")
    return entries


@cache
def _built_in() -> dict[str, Entry]:
    return _read(Path(__file__).with_name("built_in.toml"))


def _read(path: Path) -> dict[str, Entry]:
    try:
        document = read_toml(path)
        require_known("section", document, ["players"])
        return msgspec.convert(document.get("players", {}), dict[str, Entry])
    except (BadInput, msgspec.ValidationError) as error:
        raise BadInput(f"{path}: {error}") from None


def _build(source: str, entry: Entry, model: str) -> ModelConfig:
    fields = {**entry, "model": model or entry.get("model", "")}
    try:
        for patterns, special in msgspec.convert(fields.pop("models", {}), dict[str, Entry]).items():
            if any(fnmatch(str(fields["model"]), pattern.strip()) for pattern in patterns.split(",")):
                fields |= special
        if fields.get("price") == "unknown":  # for the models that an entry's own price does not cover
            del fields["price"]
        require_known("field", fields, ModelConfig.__struct_fields__)
        require_known("protocol", [str(fields.get("protocol", ""))], get_args(Protocol))
        config = msgspec.convert(fields, ModelConfig)
        config.check()
        if not config.model.strip() and config.protocol != "claude":
            wanted = {"command": "PROGRAM ARGS", "python": "FILE.py:FUNCTION"}.get(config.protocol, "MODEL")
            raise BadInput(f"it needs :{wanted} after its name")
        for provider in _built_in().values():
            if config.key and config.key == provider.get("key"):
                home = ModelConfig("systemone", url=provider["url"]).origin
                if config.origin != home:
                    raise BadInput(f"{config.key} goes only to {home}: name another variable")
        return _with_pinned_path(config)
    except (BadInput, msgspec.ValidationError) as error:
        raise BadInput(f"{source}: {error}") from None


def _with_pinned_path(config: ModelConfig) -> ModelConfig:
    """The config with an absolute path, so that a run can be resumed from any folder."""
    if config.protocol not in ("python", "embedding"):
        return config
    path = pinned(config.model)
    is_local = config.protocol == "python" or os.path.isdir(path)  # noqa: PTH112 (is_dir raises on a long name)
    return replace(config, model=str(path)) if is_local else config
