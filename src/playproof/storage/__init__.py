"""The store: its database and formats, and the runs, episodes and calls in it."""
