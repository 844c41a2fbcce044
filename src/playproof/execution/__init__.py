"""Playing episodes: the runner of experiments, its scheduler and workers, replay, and a person's play."""
