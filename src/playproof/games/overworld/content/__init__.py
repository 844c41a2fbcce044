"""What the overworld holds: its maps, people, creatures and guide."""
