"""Passes only when an edit to snake_prompt.txt is shown to do no real harm. Run it with pytest."""

from pathlib import Path

import playproof

HERE = Path(__file__).parent
PLAYER = "local"  # or jev, or any other
EPISODES = 80  # too few make the test fail, since they cannot rule out a loss
MARGIN = 0.5  # the largest loss that you accept, in food eaten


def test_the_edited_prompt_is_no_worse():
    game, options = HERE / "snake.py", {"episodes": EPISODES, "set": {"moves": 30}}
    before = playproof.run(game, PLAYER, **options)
    after = playproof.run(game, PLAYER, instructions=HERE / "snake_prompt.txt", **options)
    change = playproof.compare(after, before, margin=MARGIN)
    assert change.not_worse, change.summary
