"""Players that know no game, and the wrappers that each add one thing to a player."""
