import pytest
from support import screen_games as games
from support.screen_games import levels_won

from playproof.agents.grid import Explorer, Learner


@pytest.mark.parametrize(
    "game", [games.Mirror, games.Copy, games.Thumbnail, games.Swap, games.Pairs, games.Lights]
)
def test_it_finds_a_pattern_of_clicks_and_plays_it_again(game):
    assert levels_won(Learner(), game, levels=3, moves=80) == 3
    assert levels_won(Explorer(), game, levels=3, moves=80) < 2


@pytest.mark.parametrize("game", [games.Order, games.Ring, games.Buttons])
def test_it_searches_where_clicks_paint_nothing_and_a_timer_runs(game):
    assert levels_won(Learner(), game, levels=3, moves=250) == 3


@pytest.mark.parametrize("game", [games.Parcel, games.Robot, games.Giant])
def test_it_steers_avatars_of_any_size_while_a_timer_runs(game):
    assert levels_won(Learner(), game, levels=3, moves=150) == 3


class Marked(games.Lights):
    """The last click is marked, even in the first picture of the next level."""

    last = None

    def cell_at(self, pixel):
        type(self).last = pixel
        return super().cell_at(pixel)

    def pixels(self):
        screen = super().pixels()
        if self.last:
            x, y = self.last
            screen[y - 2 : y + 3, x] = screen[y, x - 2 : x + 3] = games.F
        return screen


def test_the_mark_of_a_click_is_not_taken_for_a_thing(monkeypatch):
    monkeypatch.setattr(Marked, "last", None)
    assert levels_won(Learner(), Marked, moves=80) == 4


def test_it_plays_on_when_a_click_paints_over_all_the_floor():
    learner = Learner()
    learner({"grid": [[1, 1], [1, 2]], "actions": [6]})
    clicks = {learner({"grid": [[3, 3], [3, 3]], "actions": [6]}) for _ in range(40)}
    assert clicks == {(0, 0), (0, 1), (1, 0), (1, 1)}
