"""Which model answered, and how sure that is. A version is "NAME", or "NAME [MARK]" with a fingerprint."""

import os
import re
from urllib.parse import urlsplit

from playproof.models.config import ModelConfig

CONTRADICTED = "contradicted"  # the mark of a deterministic model that did not repeat its cached answer
DIGEST = "digest "

# These hosts keep a dated name for one model, and refuse a question that is too long.
MAKERS = {"api.openai.com", "api.anthropic.com", "api.typesafe.ai", "generativelanguage.googleapis.com"}
_GATEWAYS = {"openrouter.ai", "opencode.ai", "ai-gateway.vercel.sh"}

_ALIAS = re.compile("latest|preview")
_DATED = re.compile(r"(?<!\d)20\d\d-?[01]\d-?[0-3]\d(?!\d)")
_NUMBERED_JEV = re.compile(r"jev-\d+\.\d+")
_FILE = re.compile(r"\.(gguf|bin|safetensors)$|^[/.]")
_BUILD = re.compile(r"fp_ollama|b\d+-\w+")  # Ollama's is a constant, and llama.cpp's is its own build
_OF_WEIGHTS = re.compile(rf"(fp_|{DIGEST})\w+|(sha256[:-])?[0-9a-f]{{12,}}")


def marked(name: str, mark: str) -> str:
    return f"{name} [{mark}]"


def split(version: str) -> tuple[str, str]:
    """A version's name, and its mark or ""."""
    match = re.fullmatch(r"(.*) \[([^\[]*)\]", version)
    return (match[1], match[2]) if match else (version, "")


def is_alias(name: str) -> bool:
    return bool(_ALIAS.search(name))


def host_of(config: ModelConfig) -> str:
    return urlsplit(config.url).hostname or ""


def reported(config: ModelConfig, name: object, fingerprint: object, digest: str | None) -> str | None:
    """The version that a reply shows.

    Args:
        config: Where the request went.
        name: The reply's `model`.
        fingerprint: The reply's `system_fingerprint`.
        digest: The hash of the weights, if the server lists one.
    """
    name = name if isinstance(name, str) and name else None
    if digest:
        return marked(name or config.model, DIGEST + digest[:12])
    if not isinstance(fingerprint, str) or fingerprint in ("", name) or _BUILD.fullmatch(fingerprint):
        return name
    if name and _DATED.search(name) and identifies(config, name):  # then it only tells backends apart
        return name
    return marked(name or config.model, re.sub(r"[^\w.:-]", "_", fingerprint)[:64])


def identifies(config: ModelConfig, version: str) -> bool:
    """Whether other weights would have another version, so that answers may pass from run to run."""
    name, mark = split(version)
    if not config.url:
        return True
    if mark:
        return bool(_OF_WEIGHTS.fullmatch(mark))
    host = host_of(config)
    if host in os.environ.get("PLAYPROOF_PINNED_HOSTS", "").replace(",", " ").split():
        return not is_alias(name)
    if host in MAKERS | _GATEWAYS:
        return bool(_DATED.search(name) or _NUMBERED_JEV.search(name))
    if _FILE.search(name) or _plain(name) in _plain(config.model):  # it tells no more than it was told
        return False
    if config.protocol == "systemone":  # whose `model` is the version that answered
        return not is_alias(name) and bool(re.search(r"[-@:]v?\d+(\.\d+)*(-\d+)?$", name))
    return bool(_DATED.search(name))


def _plain(name: str) -> str:
    return name.rpartition("/")[2].lower()
