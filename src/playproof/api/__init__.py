"""The Python interface. Options have the command line's names, with _ for -."""

from playproof.api.comparing import compare
from playproof.api.deleting import Deleted, delete
from playproof.api.listing import Stored, stored
from playproof.api.naming import RunLike
from playproof.api.playing import audit, run, solve, studies, study
from playproof.api.reading import first_writings, replay, show
from playproof.api.resuming import resume
from playproof.api.tables import decisions

__all__ = [
    "Deleted",
    "RunLike",
    "Stored",
    "audit",
    "compare",
    "decisions",
    "delete",
    "first_writings",
    "replay",
    "resume",
    "run",
    "show",
    "solve",
    "stored",
    "studies",
    "study",
]
