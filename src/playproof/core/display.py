"""How a result shows itself in a notebook."""

from collections.abc import Callable


class Displayed:
    """A base class for results, which notebooks then show as HTML."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return render(self)


# The report is far above the core, so the package's `__init__` supplies this function.
render: Callable[[Displayed], str] = repr
