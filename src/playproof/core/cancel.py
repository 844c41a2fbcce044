"""Telling work that is under way to stop."""

from playproof.core.errors import Postponed, Stop


class CancelToken:
    """A flag that holds why work must stop. It also counts as cancelled when its `parent` is."""

    def __init__(self, parent: "CancelToken | None" = None) -> None:
        self._parent = parent
        self._cause: BaseException | None = None

    @property
    def cause(self) -> BaseException | None:
        """The first cause that was given, or None while the work may go on."""
        return self._cause or (self._parent.cause if self._parent else None)

    def cancel(self, cause: BaseException) -> None:
        self._cause = self._cause or cause

    def renew(self) -> None:
        """Let work go on that was cancelled here, and not in the parent."""
        self._cause = None

    def check(self) -> None:
        """Raise Stop if the work has been cancelled."""
        if cause := self.cause:
            raise (Postponed if isinstance(cause, Postponed) else Stop)(str(cause))
