"""The sprites and tiles, and the code that draws a state with them."""
