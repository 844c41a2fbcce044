"""Which model really answered. Any server can call its model Jev, so the address has to vouch for it."""

import re

from msgspec import Struct

from playproof.models.config import HTTP_PATHS, ModelConfig

_SERVES_JEV = {
    "https://api.typesafe.ai",
    "https://opencode.ai",
    "https://openrouter.ai",
    "https://ai-gateway.vercel.sh",
}
_JEV = re.compile(r"(~?typesafe(-ai)?/)?jev(-[\w.-]+)?")


class Provenance(Struct, frozen=True):
    """Which model answered for a player, and where."""

    player: str
    label: str  # REAL JEV or NOT JEV
    about: str
    endpoint: str
    model: str  # as asked for
    version: str | None  # as it answered; None until it has

    @property
    def could_be_jev(self) -> bool:
        """Whether a reader might take the model for Jev, so that output has to show `label`.

        That is so for Jev's protocol, for a name like Jev's, and for `local`, which plays when no model
        was chosen.
        """
        if self.endpoint.endswith(HTTP_PATHS["systemone"]) or self.player == "local":
            return True
        names = f"{self.player} {self.about} {self.model} {self.version}".lower()
        return "jev" in names or "typesafe" in names

    def __str__(self) -> str:
        version = self.version or "no answer yet"
        if self.could_be_jev:
            return f"{self.label} ({self.about}), {version}" if self.about else f"{self.label}, {version}"
        return f"{self.about}, {version}" if self.about else version


def provenance(player: str, config: ModelConfig, version: str | None) -> Provenance:
    """The provenance of a player whose replies reported `version`."""
    real = (
        config.protocol == "systemone"
        and config.origin in _SERVES_JEV
        and all(_JEV.fullmatch(name) for name in (config.model, version or config.model))
    )
    label = "REAL JEV" if real else "NOT JEV"
    return Provenance(player, label, config.label, config.endpoint, config.model, version)
