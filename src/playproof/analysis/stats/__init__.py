"""Intervals, verdicts and stopping rules: numbers in, numbers out."""
