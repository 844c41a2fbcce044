"""Any program that calls a decision model, in any language, as a game."""
