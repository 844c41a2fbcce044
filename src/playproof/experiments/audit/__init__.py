"""The audit: a player against simple code, or against a stored run."""
