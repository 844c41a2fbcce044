"""Questions about players, answered by playing runs and reading them. They return data."""
