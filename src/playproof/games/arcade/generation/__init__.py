"""The level generator, which makes the hidden sets."""
