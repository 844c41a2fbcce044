"""`playproof serve`: any player, served as a System One endpoint."""
