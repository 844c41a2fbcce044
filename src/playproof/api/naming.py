"""A stored result is named by its id, its name or "last", or by the result itself."""

from playproof.analysis.run_result import RunResult
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.improve.result import ImproveResult
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.experiments.study.result import StudyResult

StoredResult = RunResult | AuditResult | ImproveResult | LeaderboardResult | StudyResult
RunLike = str | StoredResult


def ref_of(run: RunLike) -> str:
    """The text by which the store finds a result."""
    return run.run if isinstance(run, StoredResult) else run
