"""TextArena's environments, as `textarena:ENV_ID`."""
