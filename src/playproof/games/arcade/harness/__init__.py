"""The harness, which turns observations into questions for a model."""
