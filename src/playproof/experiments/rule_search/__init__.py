"""The search for the simple players that a model has to beat: a readable rule, and a small fitted one."""
