"""The harness, which turns each state into questions and each answer into a move."""
