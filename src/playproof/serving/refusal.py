"""The errors that answer a request, in the shapes that System One clients read."""

from typing import Any

from playproof.core.keys import excerpt


class Refusal(Exception):
    """An HTTP error. Keys are taken out of its message, which goes to replies and logs."""

    def __init__(self, status: int, kind: str, message: str, retry_after: float | None = None) -> None:
        super().__init__(excerpt(message))
        self.status, self.kind, self.retry_after = status, kind, retry_after

    def detail(self) -> Any:
        return {"error_type": self.kind, "message": str(self)}


class Misuse(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(400, "api_usage_error", message)


class Malformed(Refusal):
    """JSON that does not fit the schema, at this place in the body."""

    def __init__(self, message: str, *place: str) -> None:
        super().__init__(422, "value_error", message)
        self._place = place

    def detail(self) -> Any:
        return [{"loc": ["body", *map(excerpt, self._place)], "msg": str(self), "type": self.kind}]
