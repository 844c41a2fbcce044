"""The vocabulary that games and players share, and the loop that plays an episode."""
