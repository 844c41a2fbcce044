"""The pictures of the overworld. Pillow loads only when one is painted."""
