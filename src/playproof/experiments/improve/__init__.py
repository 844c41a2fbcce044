"""Searching for a better prompt and set of facts, and testing the winner on fresh seeds."""
