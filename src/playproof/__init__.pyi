# Written by `make stub` from the functions and from spec/options.py. Do not edit it.

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, Literal, overload

from playproof.adapters.function import game
from playproof.adapters.gym import gym_game
from playproof.analysis.compare import Comparison
from playproof.analysis.compare_several import RankedComparison
from playproof.analysis.results_file.comparison import FileComparison
from playproof.analysis.run_result import RunResult
from playproof.api.deleting import delete
from playproof.api.exporting import export
from playproof.api.keeping import write_rule
from playproof.api.listing import stored
from playproof.api.reading import replay, show
from playproof.api.tables import decisions, episodes, scores
from playproof.core.errors import BadInput
from playproof.core.game import Game, Group, Outcome
from playproof.core.question import Question
from playproof.experiments.audit.result import AuditResult
from playproof.experiments.improve.result import ImproveResult
from playproof.experiments.leaderboard.result import LeaderboardResult
from playproof.experiments.solve import Solved
from playproof.experiments.study.result import StudyResult
from playproof.models.client.forecast import Forecast
from playproof.report.html.page import write_report

__all__ = [
    "BadInput",
    "Group",
    "Outcome",
    "Question",
    "audit",
    "check",
    "compare",
    "decisions",
    "delete",
    "episodes",
    "export",
    "game",
    "gym_game",
    "improve",
    "replay",
    "resume",
    "run",
    "scores",
    "show",
    "solve",
    "stored",
    "study",
    "write_report",
    "write_rule",
]

@overload
def audit(
    game: str | PathLike[str] | Game[Any],
    player: str | Callable[[Question], Any] | Sequence[str | Callable[[Question], Any]] = "local",
    *,
    progress: Callable[[str, int, int, int], None] | None = None,
    set: dict[str, Any] | None = None,
    levels: str | Sequence[str | int] | None = None,
    episodes: int | None = None,
    drop: str | Sequence[str] | None = None,
    seed: int | None = None,
    instructions: str | PathLike[str] | None = None,
    role: dict[str, str] | None = None,
    planner: str | None = None,
    opponent: str | Callable[..., Any] | None = None,
    gate: float | None = None,
    fallback: str | None = None,
    on_invalid: Literal["rule", "lose"] | None = None,
    sample: bool = False,
    cache: Literal["safe", "shared", "off"] | None = None,
    search_effort: float | None = None,
    name: str | None = None,
    dry_run: Literal[False] = False,
    margin: float | None = None,
    against: str | RunResult | AuditResult | ImproveResult | LeaderboardResult | StudyResult | None = None,
    deep: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
    rate: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> AuditResult | LeaderboardResult:
    """Find out whether a player adds anything over simple code, or over a stored run.

    The player and the game's baselines play the same episodes, until the verdict is clear.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each. A list of players
            makes a leaderboard.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        set: The game's settings, which `playproof games GAME` lists.
        levels: Which levels to play (default: all).
        episodes: Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).
        drop: Fact groups to leave out of every question.
        seed: The first seed (default: 0).
        instructions: A file with an edited copy of what `playproof prompt GAME` prints.
        role: Other players for some roles.
        planner: Who writes plans, or in improve the prompt: a chat model, a command or a function
            (default: code).
        opponent: Who takes the other seats (default: the game's rule, else the best simple player). In
            an audit, each has the players meet one another.
        gate: Below this confidence, from 0 to 1, the fallback decides.
        fallback: Who decides below the gate (default: rule).
        on_invalid: After unusable replies the rule decides, or the episode is lost (default: it stays
            unfinished).
        sample: Draw from the probabilities, in place of the top choice.
        cache: Reuse a stored answer at the same turn of the same episode, for any equal question, or
            never (default: safe).
        search_effort: The most minutes of CPU for the search for a rule (default: 1, or
            PLAYPROOF_SEARCH_EFFORT).
        name: A name for the stored result.
        dry_run: Estimate the calls and the cost, and stop.
        margin: Differences in score within this count as the same (default: 5% of the stated range, or
            a tenth of the spread of the scores seen if that is less; none without a range).
        against: A stored run to use as the baseline: did my change help?
        deep: Also search for a simple rule, and show where the score comes from.
        max_calls: The most requests that this command may send, retries included.
        max_cost: The most dollars that this command may spend (default if priced: 1).
        rate: The most requests a minute.
        concurrency: How many requests are in flight at once (default: adapts to the endpoint).
        timeout: Seconds to wait for one reply (default: 30, or more for a slow model).
        workers: Processes that play (default: one, or one a core for large model-free runs).
        scheduler: Play on the workers of this Dask scheduler.

    Returns:
        The `verdict` (better, worse, same or unclear), its `summary` in a sentence, and each player's
        result in `ladder`. `not_worse` says whether a loss larger than the margin is ruled out.
        For several players, their `ranking` and the `pick`. With `dry_run`, only the estimate.

    Example:
        result = playproof.audit("dino", "overlap", episodes=20, max_cost=0.50)
        print(result.verdict, result.summary)
    """

@overload
def audit(
    game: str | PathLike[str] | Game[Any],
    player: str | Callable[[Question], Any] | Sequence[str | Callable[[Question], Any]] = "local",
    *,
    progress: Callable[[str, int, int, int], None] | None = None,
    set: dict[str, Any] | None = None,
    levels: str | Sequence[str | int] | None = None,
    episodes: int | None = None,
    drop: str | Sequence[str] | None = None,
    seed: int | None = None,
    instructions: str | PathLike[str] | None = None,
    role: dict[str, str] | None = None,
    planner: str | None = None,
    opponent: str | Callable[..., Any] | None = None,
    gate: float | None = None,
    fallback: str | None = None,
    on_invalid: Literal["rule", "lose"] | None = None,
    sample: bool = False,
    cache: Literal["safe", "shared", "off"] | None = None,
    search_effort: float | None = None,
    name: str | None = None,
    dry_run: Literal[True],
    margin: float | None = None,
    against: str | RunResult | AuditResult | ImproveResult | LeaderboardResult | StudyResult | None = None,
    deep: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
    rate: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Forecast:
    """Find out whether a player adds anything over simple code, or over a stored run.

    The player and the game's baselines play the same episodes, until the verdict is clear.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each. A list of players
            makes a leaderboard.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        set: The game's settings, which `playproof games GAME` lists.
        levels: Which levels to play (default: all).
        episodes: Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).
        drop: Fact groups to leave out of every question.
        seed: The first seed (default: 0).
        instructions: A file with an edited copy of what `playproof prompt GAME` prints.
        role: Other players for some roles.
        planner: Who writes plans, or in improve the prompt: a chat model, a command or a function
            (default: code).
        opponent: Who takes the other seats (default: the game's rule, else the best simple player). In
            an audit, each has the players meet one another.
        gate: Below this confidence, from 0 to 1, the fallback decides.
        fallback: Who decides below the gate (default: rule).
        on_invalid: After unusable replies the rule decides, or the episode is lost (default: it stays
            unfinished).
        sample: Draw from the probabilities, in place of the top choice.
        cache: Reuse a stored answer at the same turn of the same episode, for any equal question, or
            never (default: safe).
        search_effort: The most minutes of CPU for the search for a rule (default: 1, or
            PLAYPROOF_SEARCH_EFFORT).
        name: A name for the stored result.
        dry_run: Estimate the calls and the cost, and stop.
        margin: Differences in score within this count as the same (default: 5% of the stated range, or
            a tenth of the spread of the scores seen if that is less; none without a range).
        against: A stored run to use as the baseline: did my change help?
        deep: Also search for a simple rule, and show where the score comes from.
        max_calls: The most requests that this command may send, retries included.
        max_cost: The most dollars that this command may spend (default if priced: 1).
        rate: The most requests a minute.
        concurrency: How many requests are in flight at once (default: adapts to the endpoint).
        timeout: Seconds to wait for one reply (default: 30, or more for a slow model).
        workers: Processes that play (default: one, or one a core for large model-free runs).
        scheduler: Play on the workers of this Dask scheduler.

    Returns:
        The `verdict` (better, worse, same or unclear), its `summary` in a sentence, and each player's
        result in `ladder`. `not_worse` says whether a loss larger than the margin is ruled out.
        For several players, their `ranking` and the `pick`. With `dry_run`, only the estimate.

    Example:
        result = playproof.audit("dino", "overlap", episodes=20, max_cost=0.50)
        print(result.verdict, result.summary)
    """

def check(game: str | PathLike[str] | Game[Any], set: dict[str, Any] | None = None) -> list[str]:
    """Find what would make a game's results false.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        set: The game's settings, which `playproof games GAME` lists.

    Returns:
        Each fault, with how to fix it. The list is empty for a sound game.

    Example:
        assert playproof.check("dino") == []
    """

@overload
def compare(
    a: str | RunResult | AuditResult | ImproveResult | LeaderboardResult | StudyResult,
    b: str | RunResult | AuditResult | ImproveResult | LeaderboardResult | StudyResult,
    margin: float | None = None,
    *,
    players: str | Sequence[str] | None = None,
    column: dict[str, str] | None = None,
    range: str | tuple[float, float] | None = None,
    unpaired: bool = False,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
) -> Comparison:
    """Compare stored results on the episodes that they share, or the players in your own files.

    Args:
        a: The run or audit to judge: a result, its id, its name or "last". Or a file of results: a table
            with the columns player and score, one player's scores, or a log of Inspect AI,
            lm-evaluation-harness or Stable-Baselines3. Or a list of all that are compared.
        b: The run, audit or file to subtract from it. A file that holds several players needs none.
        more: Further runs or files.
        margin: Differences in score within this count as the same (default: 5% of the stated range, or
            a tenth of the spread of the scores seen if that is less; none without a range).
        players: In files: the players to compare, the first being judged (default: all, as they
            appear).
        column: In a file: the columns that hold the player, score, level, seed or item. A nested field
            is named as in metrics.reward.
        range: In a file: the worst and the best possible score.
        unpaired: In a file: compare within each level, without pairing by seed.
        decimal: In a file: the decimal mark, where its scores do not show it.
        encoding: In a file: its encoding, such as cp1252 or utf-16 (default: utf-8-sig).

    Returns:
        The `difference`, with its interval, the `verdict`, its `summary` in a sentence, and the `ranking`.
        `not_worse` says whether the interval rules out a loss larger than the margin. With three players
        or more, these are of the first against the best of the others, and `summary` says which to `pick`.

    Example:
        before = playproof.run("dino", "random")
        after = playproof.run("dino", "rule")
        print(playproof.compare(after, before).summary)
    """

@overload
def compare(
    a: str
    | RunResult
    | AuditResult
    | ImproveResult
    | LeaderboardResult
    | StudyResult
    | PathLike[str]
    | Sequence[
        str | RunResult | AuditResult | ImproveResult | LeaderboardResult | StudyResult | PathLike[str]
    ],
    b: str
    | RunResult
    | AuditResult
    | ImproveResult
    | LeaderboardResult
    | StudyResult
    | PathLike[str]
    | None = None,
    *more: str | RunResult | AuditResult | ImproveResult | LeaderboardResult | StudyResult | PathLike[str],
    margin: float | None = None,
    players: str | Sequence[str] | None = None,
    column: dict[str, str] | None = None,
    range: str | tuple[float, float] | None = None,
    unpaired: bool = False,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
) -> FileComparison | Comparison | RankedComparison:
    """Compare stored results on the episodes that they share, or the players in your own files.

    Args:
        a: The run or audit to judge: a result, its id, its name or "last". Or a file of results: a table
            with the columns player and score, one player's scores, or a log of Inspect AI,
            lm-evaluation-harness or Stable-Baselines3. Or a list of all that are compared.
        b: The run, audit or file to subtract from it. A file that holds several players needs none.
        more: Further runs or files.
        margin: Differences in score within this count as the same (default: 5% of the stated range, or
            a tenth of the spread of the scores seen if that is less; none without a range).
        players: In files: the players to compare, the first being judged (default: all, as they
            appear).
        column: In a file: the columns that hold the player, score, level, seed or item. A nested field
            is named as in metrics.reward.
        range: In a file: the worst and the best possible score.
        unpaired: In a file: compare within each level, without pairing by seed.
        decimal: In a file: the decimal mark, where its scores do not show it.
        encoding: In a file: its encoding, such as cp1252 or utf-16 (default: utf-8-sig).

    Returns:
        The `difference`, with its interval, the `verdict`, its `summary` in a sentence, and the `ranking`.
        `not_worse` says whether the interval rules out a loss larger than the margin. With three players
        or more, these are of the first against the best of the others, and `summary` says which to `pick`.

    Example:
        before = playproof.run("dino", "random")
        after = playproof.run("dino", "rule")
        print(playproof.compare(after, before).summary)
    """

@overload
def improve(
    game: str | PathLike[str] | Game[Any],
    player: str | Callable[[Question], Any] = "local",
    *,
    progress: Callable[[str, int, int, int], None] | None = None,
    set: dict[str, Any] | None = None,
    levels: str | Sequence[str | int] | None = None,
    episodes: int | None = None,
    drop: str | Sequence[str] | None = None,
    seed: int | None = None,
    instructions: str | PathLike[str] | None = None,
    role: dict[str, str] | None = None,
    planner: str | None = None,
    opponent: str | Callable[..., Any] | None = None,
    gate: float | None = None,
    fallback: str | None = None,
    on_invalid: Literal["rule", "lose"] | None = None,
    sample: bool = False,
    cache: Literal["safe", "shared", "off"] | None = None,
    search_effort: float | None = None,
    name: str | None = None,
    dry_run: Literal[False] = False,
    margin: float | None = None,
    keep: str | Sequence[str] | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
    rate: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> ImproveResult:
    """Search for a better prompt, set of facts, wording and gate, and test the winner on fresh seeds.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID", or what
            `playproof.game` made.
        player: A name such as "local", "jev" or "ollama:MODEL", or a function that takes a `Question` and
            returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        set: The game's settings, which `playproof games GAME` lists.
        levels: Which levels to play (default: all).
        episodes: Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).
        drop: Fact groups to leave out of every question.
        seed: The first seed (default: 0).
        instructions: A file with an edited copy of what `playproof prompt GAME` prints.
        role: Other players for some roles.
        planner: Who writes plans, or in improve the prompt: a chat model, a command or a function
            (default: code).
        opponent: Who takes the other seats (default: the game's rule, else the best simple player). In
            an audit, each has the players meet one another.
        gate: Below this confidence, from 0 to 1, the fallback decides.
        fallback: Who decides below the gate (default: rule).
        on_invalid: After unusable replies the rule decides, or the episode is lost (default: it stays
            unfinished).
        sample: Draw from the probabilities, in place of the top choice.
        cache: Reuse a stored answer at the same turn of the same episode, for any equal question, or
            never (default: safe).
        search_effort: The most minutes of CPU for the search for a rule (default: 1, or
            PLAYPROOF_SEARCH_EFFORT).
        name: A name for the stored result.
        dry_run: Estimate the calls and the cost, and stop.
        margin: Differences in score within this count as the same (default: 5% of the stated range, or
            a tenth of the spread of the scores seen if that is less; none without a range).
        keep: What the search must not change: instructions, facts, wording, gate, or length (no
            trimming).
        max_calls: The most requests that this command may send, retries included.
        max_cost: The most dollars that this command may spend (default if priced: 1).
        rate: The most requests a minute.
        concurrency: How many requests are in flight at once (default: adapts to the endpoint).
        timeout: Seconds to wait for one reply (default: 30, or more for a slow model).
        workers: Processes that play (default: one, or one a core for large model-free runs).
        scheduler: Play on the workers of this Dask scheduler.

    Returns:
        The `verdict` and the `difference` of the winner minus the start, the `sources` of any gain, and the
        winner's `instructions`, `drop`, `set`, `gate` and `command`. With `dry_run`, only the estimate.

    Example:
        result = playproof.improve("dino", "overlap", episodes=20, max_cost=0.50)
        print(result.summary, result.command)
    """

@overload
def improve(
    game: str | PathLike[str] | Game[Any],
    player: str | Callable[[Question], Any] = "local",
    *,
    progress: Callable[[str, int, int, int], None] | None = None,
    set: dict[str, Any] | None = None,
    levels: str | Sequence[str | int] | None = None,
    episodes: int | None = None,
    drop: str | Sequence[str] | None = None,
    seed: int | None = None,
    instructions: str | PathLike[str] | None = None,
    role: dict[str, str] | None = None,
    planner: str | None = None,
    opponent: str | Callable[..., Any] | None = None,
    gate: float | None = None,
    fallback: str | None = None,
    on_invalid: Literal["rule", "lose"] | None = None,
    sample: bool = False,
    cache: Literal["safe", "shared", "off"] | None = None,
    search_effort: float | None = None,
    name: str | None = None,
    dry_run: Literal[True],
    margin: float | None = None,
    keep: str | Sequence[str] | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
    rate: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Forecast:
    """Search for a better prompt, set of facts, wording and gate, and test the winner on fresh seeds.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID", or what
            `playproof.game` made.
        player: A name such as "local", "jev" or "ollama:MODEL", or a function that takes a `Question` and
            returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        set: The game's settings, which `playproof games GAME` lists.
        levels: Which levels to play (default: all).
        episodes: Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).
        drop: Fact groups to leave out of every question.
        seed: The first seed (default: 0).
        instructions: A file with an edited copy of what `playproof prompt GAME` prints.
        role: Other players for some roles.
        planner: Who writes plans, or in improve the prompt: a chat model, a command or a function
            (default: code).
        opponent: Who takes the other seats (default: the game's rule, else the best simple player). In
            an audit, each has the players meet one another.
        gate: Below this confidence, from 0 to 1, the fallback decides.
        fallback: Who decides below the gate (default: rule).
        on_invalid: After unusable replies the rule decides, or the episode is lost (default: it stays
            unfinished).
        sample: Draw from the probabilities, in place of the top choice.
        cache: Reuse a stored answer at the same turn of the same episode, for any equal question, or
            never (default: safe).
        search_effort: The most minutes of CPU for the search for a rule (default: 1, or
            PLAYPROOF_SEARCH_EFFORT).
        name: A name for the stored result.
        dry_run: Estimate the calls and the cost, and stop.
        margin: Differences in score within this count as the same (default: 5% of the stated range, or
            a tenth of the spread of the scores seen if that is less; none without a range).
        keep: What the search must not change: instructions, facts, wording, gate, or length (no
            trimming).
        max_calls: The most requests that this command may send, retries included.
        max_cost: The most dollars that this command may spend (default if priced: 1).
        rate: The most requests a minute.
        concurrency: How many requests are in flight at once (default: adapts to the endpoint).
        timeout: Seconds to wait for one reply (default: 30, or more for a slow model).
        workers: Processes that play (default: one, or one a core for large model-free runs).
        scheduler: Play on the workers of this Dask scheduler.

    Returns:
        The `verdict` and the `difference` of the winner minus the start, the `sources` of any gain, and the
        winner's `instructions`, `drop`, `set`, `gate` and `command`. With `dry_run`, only the estimate.

    Example:
        result = playproof.improve("dino", "overlap", episodes=20, max_cost=0.50)
        print(result.summary, result.command)
    """

def resume(
    run: str | RunResult | AuditResult | ImproveResult | LeaderboardResult | StudyResult,
    player: str | Callable[[Question], Any] | Sequence[str | Callable[[Question], Any]] | None = None,
    *,
    opponent: Callable[[Question], Any] | None = None,
    progress: Callable[[str, int, int, int], None] | None = None,
    on_invalid: Literal["rule", "lose"] | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
    rate: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> RunResult | AuditResult | ImproveResult | LeaderboardResult | StudyResult:
    """Finish a run, an audit or a study that stopped.

    Args:
        run: A result, its id, its name or "last".
        player: The function that played it, if its player was passed in as one. For a leaderboard, the
            same list as at first.
        opponent: The same, for its opponent.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        on_invalid: After unusable replies the rule decides, or the episode is lost (default: it stays
            unfinished).
        max_calls: The most requests that this command may send, retries included.
        max_cost: The most dollars that this command may spend (default if priced: 1).
        rate: The most requests a minute.
        concurrency: How many requests are in flight at once (default: adapts to the endpoint).
        timeout: Seconds to wait for one reply (default: 30, or more for a slow model).
        workers: Processes that play (default: one, or one a core for large model-free runs).
        scheduler: Play on the workers of this Dask scheduler.

    Returns:
        The result, as if it had never stopped.

    Example:
        result = playproof.resume("last", max_cost=2)
    """

@overload
def run(
    game: str | PathLike[str] | Game[Any],
    player: str | Callable[[Question], Any],
    *,
    progress: Callable[[str, int, int, int], None] | None = None,
    set: dict[str, Any] | None = None,
    levels: str | Sequence[str | int] | None = None,
    episodes: int | None = None,
    drop: str | Sequence[str] | None = None,
    seed: int | None = None,
    instructions: str | PathLike[str] | None = None,
    role: dict[str, str] | None = None,
    planner: str | None = None,
    opponent: str | Callable[..., Any] | None = None,
    gate: float | None = None,
    fallback: str | None = None,
    on_invalid: Literal["rule", "lose"] | None = None,
    sample: bool = False,
    cache: Literal["safe", "shared", "off"] | None = None,
    search_effort: float | None = None,
    name: str | None = None,
    dry_run: Literal[False] = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
    rate: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> RunResult:
    """Play episodes and store them.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        set: The game's settings, which `playproof games GAME` lists.
        levels: Which levels to play (default: all).
        episodes: Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).
        drop: Fact groups to leave out of every question.
        seed: The first seed (default: 0).
        instructions: A file with an edited copy of what `playproof prompt GAME` prints.
        role: Other players for some roles.
        planner: Who writes plans, or in improve the prompt: a chat model, a command or a function
            (default: code).
        opponent: Who takes the other seats (default: the game's rule, else the best simple player). In
            an audit, each has the players meet one another.
        gate: Below this confidence, from 0 to 1, the fallback decides.
        fallback: Who decides below the gate (default: rule).
        on_invalid: After unusable replies the rule decides, or the episode is lost (default: it stays
            unfinished).
        sample: Draw from the probabilities, in place of the top choice.
        cache: Reuse a stored answer at the same turn of the same episode, for any equal question, or
            never (default: safe).
        search_effort: The most minutes of CPU for the search for a rule (default: 1, or
            PLAYPROOF_SEARCH_EFFORT).
        name: A name for the stored result.
        dry_run: Estimate the calls and the cost, and stop.
        max_calls: The most requests that this command may send, retries included.
        max_cost: The most dollars that this command may spend (default if priced: 1).
        rate: The most requests a minute.
        concurrency: How many requests are in flight at once (default: adapts to the endpoint).
        timeout: Seconds to wait for one reply (default: 30, or more for a slow model).
        workers: Processes that play (default: one, or one a core for large model-free runs).
        scheduler: Play on the workers of this Dask scheduler.

    Returns:
        The score, with its interval, and what the run cost. With `dry_run`, only the estimate.

    Example:
        result = playproof.run("dino", "rule", episodes=20, set={"obstacles": 10})
        print(result.score.mean)
    """

@overload
def run(
    game: str | PathLike[str] | Game[Any],
    player: str | Callable[[Question], Any],
    *,
    progress: Callable[[str, int, int, int], None] | None = None,
    set: dict[str, Any] | None = None,
    levels: str | Sequence[str | int] | None = None,
    episodes: int | None = None,
    drop: str | Sequence[str] | None = None,
    seed: int | None = None,
    instructions: str | PathLike[str] | None = None,
    role: dict[str, str] | None = None,
    planner: str | None = None,
    opponent: str | Callable[..., Any] | None = None,
    gate: float | None = None,
    fallback: str | None = None,
    on_invalid: Literal["rule", "lose"] | None = None,
    sample: bool = False,
    cache: Literal["safe", "shared", "off"] | None = None,
    search_effort: float | None = None,
    name: str | None = None,
    dry_run: Literal[True],
    max_calls: int | None = None,
    max_cost: float | None = None,
    rate: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Forecast:
    """Play episodes and store them.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        set: The game's settings, which `playproof games GAME` lists.
        levels: Which levels to play (default: all).
        episodes: Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).
        drop: Fact groups to leave out of every question.
        seed: The first seed (default: 0).
        instructions: A file with an edited copy of what `playproof prompt GAME` prints.
        role: Other players for some roles.
        planner: Who writes plans, or in improve the prompt: a chat model, a command or a function
            (default: code).
        opponent: Who takes the other seats (default: the game's rule, else the best simple player). In
            an audit, each has the players meet one another.
        gate: Below this confidence, from 0 to 1, the fallback decides.
        fallback: Who decides below the gate (default: rule).
        on_invalid: After unusable replies the rule decides, or the episode is lost (default: it stays
            unfinished).
        sample: Draw from the probabilities, in place of the top choice.
        cache: Reuse a stored answer at the same turn of the same episode, for any equal question, or
            never (default: safe).
        search_effort: The most minutes of CPU for the search for a rule (default: 1, or
            PLAYPROOF_SEARCH_EFFORT).
        name: A name for the stored result.
        dry_run: Estimate the calls and the cost, and stop.
        max_calls: The most requests that this command may send, retries included.
        max_cost: The most dollars that this command may spend (default if priced: 1).
        rate: The most requests a minute.
        concurrency: How many requests are in flight at once (default: adapts to the endpoint).
        timeout: Seconds to wait for one reply (default: 30, or more for a slow model).
        workers: Processes that play (default: one, or one a core for large model-free runs).
        scheduler: Play on the workers of this Dask scheduler.

    Returns:
        The score, with its interval, and what the run cost. With `dry_run`, only the estimate.

    Example:
        result = playproof.run("dino", "rule", episodes=20, set={"obstacles": 10})
        print(result.score.mean)
    """

def solve(
    game: str | PathLike[str] | Game[Any],
    *,
    progress: Callable[[str, int, int, int], None] | None = None,
    set: dict[str, Any] | None = None,
    levels: str | Sequence[str | int] | None = None,
    episodes: int | None = None,
    drop: str | Sequence[str] | None = None,
    seed: int | None = None,
) -> Solved:
    """Let the game's solver play each level, to learn what can be scored. Nothing is stored.

    Args:
        game: A name from `playproof games`, a Python file, "program:COMMAND", "gym:ENV_ID",
            "openspiel:NAME", "textarena:ENV_ID", "arc:FOLDER", or what `playproof.game` made.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        set: The game's settings, which `playproof games GAME` lists.
        levels: Which levels to play (default: all).
        episodes: Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).
        drop: Fact groups to leave out of every question.
        seed: The first seed (default: 0).

    Returns:
        For each of its `levels`, whether it was solved, the moves and the score.

    Example:
        print(playproof.solve("dino", set={"obstacles": 10}).levels)
    """

@overload
def study(
    study: str | PathLike[str],
    /,
    player: str | Callable[[Question], Any] = "local",
    *,
    progress: Callable[[str, int, int, int], None] | None = None,
    set: dict[str, Any] | None = None,
    levels: str | Sequence[str | int] | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    planner: str | None = None,
    opponent: str | Callable[..., Any] | None = None,
    on_invalid: Literal["rule", "lose"] | None = None,
    cache: Literal["safe", "shared", "off"] | None = None,
    search_effort: float | None = None,
    name: str | None = None,
    dry_run: Literal[False] = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
    rate: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> StudyResult:
    """Play the arms of a study, and compare them.

    Args:
        study: The name of one that ships, which `playproof study` lists, or a TOML file.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        set: The game's settings, which `playproof games GAME` lists.
        levels: Which levels to play (default: all).
        episodes: Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).
        seed: The first seed (default: 0).
        planner: Who writes plans, or in improve the prompt: a chat model, a command or a function
            (default: code).
        opponent: Who takes the other seats (default: the game's rule, else the best simple player). In
            an audit, each has the players meet one another.
        on_invalid: After unusable replies the rule decides, or the episode is lost (default: it stays
            unfinished).
        cache: Reuse a stored answer at the same turn of the same episode, for any equal question, or
            never (default: safe).
        search_effort: The most minutes of CPU for the search for a rule (default: 1, or
            PLAYPROOF_SEARCH_EFFORT).
        name: A name for the stored result.
        dry_run: Estimate the calls and the cost, and stop.
        max_calls: The most requests that this command may send, retries included.
        max_cost: The most dollars that this command may spend (default if priced: 1).
        rate: The most requests a minute.
        concurrency: How many requests are in flight at once (default: adapts to the endpoint).
        timeout: Seconds to wait for one reply (default: 30, or more for a slow model).
        workers: Processes that play (default: one, or one a core for large model-free runs).
        scheduler: Play on the workers of this Dask scheduler.

    Returns:
        Each arm's result in `arms`, and the `comparisons`. With `dry_run`, only the estimate.

    Example:
        estimate = playproof.study("dino", "overlap", episodes=2, dry_run=True)
        print(estimate.episodes)
    """

@overload
def study(
    study: str | PathLike[str],
    /,
    player: str | Callable[[Question], Any] = "local",
    *,
    progress: Callable[[str, int, int, int], None] | None = None,
    set: dict[str, Any] | None = None,
    levels: str | Sequence[str | int] | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    planner: str | None = None,
    opponent: str | Callable[..., Any] | None = None,
    on_invalid: Literal["rule", "lose"] | None = None,
    cache: Literal["safe", "shared", "off"] | None = None,
    search_effort: float | None = None,
    name: str | None = None,
    dry_run: Literal[True],
    max_calls: int | None = None,
    max_cost: float | None = None,
    rate: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Forecast:
    """Play the arms of a study, and compare them.

    Args:
        study: The name of one that ships, which `playproof study` lists, or a TOML file.
        player: A name such as "local", "jev", "rule" or "ollama:MODEL", or a function that takes a
            `Question` and returns the name of an option, or a probability for each.
        progress: Called during play with a player's name, the episodes done and planned, and the calls.
        set: The game's settings, which `playproof games GAME` lists.
        levels: Which levels to play (default: all).
        episodes: Episodes for each level (run: 10; solve: 1; audit, and the test of improve: the most).
        seed: The first seed (default: 0).
        planner: Who writes plans, or in improve the prompt: a chat model, a command or a function
            (default: code).
        opponent: Who takes the other seats (default: the game's rule, else the best simple player). In
            an audit, each has the players meet one another.
        on_invalid: After unusable replies the rule decides, or the episode is lost (default: it stays
            unfinished).
        cache: Reuse a stored answer at the same turn of the same episode, for any equal question, or
            never (default: safe).
        search_effort: The most minutes of CPU for the search for a rule (default: 1, or
            PLAYPROOF_SEARCH_EFFORT).
        name: A name for the stored result.
        dry_run: Estimate the calls and the cost, and stop.
        max_calls: The most requests that this command may send, retries included.
        max_cost: The most dollars that this command may spend (default if priced: 1).
        rate: The most requests a minute.
        concurrency: How many requests are in flight at once (default: adapts to the endpoint).
        timeout: Seconds to wait for one reply (default: 30, or more for a slow model).
        workers: Processes that play (default: one, or one a core for large model-free runs).
        scheduler: Play on the workers of this Dask scheduler.

    Returns:
        Each arm's result in `arms`, and the `comparisons`. With `dry_run`, only the estimate.

    Example:
        estimate = playproof.study("dino", "overlap", episodes=2, dry_run=True)
        print(estimate.episodes)
    """
