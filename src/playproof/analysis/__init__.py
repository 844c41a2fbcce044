"""Statistics, comparisons and results, all worked out from stored episodes."""
