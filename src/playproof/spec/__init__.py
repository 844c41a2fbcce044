"""What to play: the options, and the specifications of a run and of a player."""
