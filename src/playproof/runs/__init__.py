"""Planning a run, playing it, storing it, and reading it back."""
