"""What the harnesses of grid games share: facts that remember for a player."""
