"""Who really answered. Any server can call its model Jev, so the address has to vouch for it."""

import re

from msgspec import Struct

from playproof.models.config import ModelConfig

_SERVES_JEV = {
    "https://api.typesafe.ai",
    "https://opencode.ai",
    "https://openrouter.ai",
    "https://ai-gateway.vercel.sh",
}
_JEV = re.compile(r"(~?typesafe(-ai)?/)?jev(-[\w.-]+)?")


class Provenance(Struct, frozen=True):
    player: str
    label: str  # REAL JEV or NOT JEV
    about: str
    endpoint: str
    model: str  # as asked for
    version: str | None  # as it answered; None until it has


def provenance(player: str, config: ModelConfig, version: str | None) -> Provenance:
    real = (
        config.protocol == "systemone"
        and config.origin in _SERVES_JEV
        and all(_JEV.fullmatch(name) for name in (config.model, version or config.model))
    )
    label = "REAL JEV" if real else "NOT JEV"
    return Provenance(player, label, config.label, config.endpoint, config.model, version)
