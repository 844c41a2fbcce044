"""Results that were made elsewhere, compared from a file."""
