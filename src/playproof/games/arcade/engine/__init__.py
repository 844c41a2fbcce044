"""The engine that plays any mix of mechanics, and the score of a pass through the levels."""
