"""The 1983 rules and the searches over them, compiled with numba. No prompt text is written here."""
