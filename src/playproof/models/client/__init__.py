"""The client that asks a model: its cache, budget, pacing and retries."""
