"""Showing results: in the terminal, as files of decisions, and as animations."""
