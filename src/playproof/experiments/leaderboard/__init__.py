"""An audit of several players, which ends in a ranking."""
