"""Readers of the user's ROM: its file, text, tables and maps."""
