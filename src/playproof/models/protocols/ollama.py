"""What Ollama tells only through its own API: a model's digest, and the window that it was loaded with."""

from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any

from playproof.models.answers import part
from playproof.models.protocols.usage import count

PORT, FINGERPRINT = 11434, "fp_ollama"
_REST = 20  # times as long as a look-up took, before the next


class Ollama:
    def __init__(self, model: str, get: Callable[[str], Awaitable[Any]]) -> None:
        self.digest: str | None = None
        self.window: int | None = None
        self._names, self._get = (model.lower(), f"{model}:latest".lower()), get
        self._due = 0.0

    async def refresh(self) -> None:
        """Look both up when due, as the name may get other weights. A failed look-up changes nothing."""
        began = monotonic()
        if began < self._due:
            return
        entry, loaded = await self._entry("api/tags"), await self._entry("api/ps")
        # A cloud model's digest is only that of a pointer to it.
        if isinstance(entry.get("digest"), str) and not entry.get("remote_host"):
            self.digest = entry["digest"].removeprefix("sha256:")
        self.window = count(loaded.get("context_length")) or self.window
        self._due = monotonic() + _REST * min(monotonic() - began, 0.1)

    async def _entry(self, path: str) -> dict[str, Any]:
        models = part(await self._get(path), "models")
        listed = models if isinstance(models, list) else []
        return next((each for each in listed if str(part(each, "name")).lower() in self._names), {})
