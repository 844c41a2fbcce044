"""The players that a search finds: their language, and each as data, words and Python."""

AUTO, FITTED = "rule:auto", "rule:fitted"
