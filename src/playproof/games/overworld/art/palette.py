"""Few and flat colours, well apart, so that a GIF of 64 keeps them."""

INK, PAPER, WHITE, SLATE = "#2b2438", "#f7efd9", "#ffffff", "#5a5470"
LAWN, TUFT, TALL, LEAF, PINE = "#a3d37c", "#84bd62", "#55a050", "#2f7d4a", "#1c5540"
ROAD, GRIT, BOARD, BRICK, WOOD = "#e8d29e", "#cdb07a", "#d9a66b", "#c2704a", "#8a5a3a"
WATER, RIPPLE, SKY = "#4c9bd6", "#9ad0f0", "#d8eef5"
STONE, PEBBLE, CREVICE = "#9a98a6", "#c4c2cc", "#706c80"
RED, WINE, GOLD, BLUE, NAVY = "#d6453d", "#9c2f3a", "#f5c542", "#3568c0", "#244080"
SKIN, PINK, VIOLET, PLUM, ORANGE = "#f7c59a", "#f08aa8", "#9a72cc", "#5f4290", "#f08a3c"

TYPES = {  # a creature's body, and its shade
    "plain": (GRIT, WOOD),
    "ember": (ORANGE, RED),
    "frost": (RIPPLE, WATER),
    "tide": (WATER, NAVY),
    "clay": (BRICK, WOOD),
    "storm": (PEBBLE, BLUE),
    "shade": (VIOLET, PLUM),
}
