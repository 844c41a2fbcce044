"""Readers of caverns: playproof's text format, and the user's own snapshot or tape of the game."""
