"""OpenSpiel's games, as `openspiel:NAME`."""
