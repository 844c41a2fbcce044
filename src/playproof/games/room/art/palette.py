"""Pictures are painted as indices into few colours, so that a GIF keeps them all."""

from PIL.ImageColor import getrgb

SHADES = 6  # of each material, from lit to dark
_DARK = "#231d33"
_MATERIALS = (
    ("#f3d9a8", "#dcb583", "#b98c68", "#8c6556", "#5c4247", _DARK),
    ("#7fb7b4", "#5f9a9f", "#477b88", "#375c70", "#2c3f55", _DARK),
    ("#d9784a", "#b5553a", "#8c3c33", "#632d33", "#5c4247", _DARK),
    ("#fff6c9", "#ffd23f", "#e8a020", "#a8681c", "#632d33", _DARK),
    ("#eafff0", "#8ff0a4", "#3fc47c", "#23895f", "#375c70", _DARK),
    ("#ffffff", "#b9aed0", "#6f6390", "#4d4368", "#3b3148", _DARK),
)
STONE, TILE, WOOD, GOLD, GREEN, DUSK = range(0, len(_MATERIALS) * SHADES, SHADES)
WHITE, INK, DARK = DUSK, DUSK + 4, DUSK + 5

COLOURS = bytes(channel for shades in _MATERIALS for colour in shades for channel in getrgb(colour))
