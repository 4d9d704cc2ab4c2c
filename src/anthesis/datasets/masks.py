"""From a mask file to the label of each pixel."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from anthesis.arrays import Array
from anthesis.datasets.examples import MaskFile
from anthesis.store.decode import UnreadableImageError

IGNORE = 255
# Added to a packed colour. A grey is its level, whether it was saved as grey or as RGB.
COLOUR = 1 << 24


@dataclass(frozen=True)
class StoredMask:
    values: Array
    palette: Array | None  # the packed colour of each value, if the values are indices


def read_mask(mask: MaskFile) -> Array:
    """Label numbers as bytes, at the mask's own size. `IGNORE` is neither learnt nor scored."""
    stored = read_stored(mask.path)
    values = stored.values
    if mask.by_colour and stored.palette is not None:
        values = stored.palette[values]
    order = np.argsort(mask.values)
    known = np.array(mask.values)[order]
    numbers = np.array(mask.numbers or range(len(known)), np.uint8)[order]
    if values.dtype == np.uint8:
        table = np.full(256, IGNORE, np.uint8)
        is_byte = (known >= 0) & (known < 256)
        table[known[is_byte]] = numbers[is_byte]
        return table[values]
    place = np.searchsorted(known, values).clip(max=len(known) - 1)
    return np.where(known[place] == values, numbers[place], IGNORE).astype(np.uint8)


def read_stored(path: Path) -> StoredMask:
    try:
        with Image.open(path) as opened:
            image = ImageOps.exif_transpose(opened)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UnreadableImageError("the mask is not an image, or is cut short") from error
    if image.mode == "P":
        palette = np.zeros((256, 3), np.uint8)
        listed = np.reshape(image.getpalette() or [], (-1, 3))
        palette[: len(listed)] = listed
        return StoredMask(np.asarray(image), pack(palette))
    if image.mode in ("1", "L"):
        return StoredMask(np.asarray(image.convert("L")), None)
    if image.mode.startswith(("I", "F")):
        return StoredMask(np.asarray(image).astype(np.int32), None)
    rgba = np.asarray(image.convert("RGBA"))
    # On a painted layer, what was left clear is the background, whatever colour lies under it.
    values = pack(rgba[..., :3]) * (rgba[..., 3] >= 128)
    is_cut_out = not values.any() and rgba[..., 3].min() < 128
    return StoredMask((rgba[..., 3] >= 128) * np.uint8(255) if is_cut_out else values, None)


def pack(rgb: Array) -> Array:
    red, green, blue = np.moveaxis(rgb.astype(np.int32), -1, 0)
    return np.where((red == green) & (green == blue), red, COLOUR | red << 16 | green << 8 | blue)


def spell(value: int) -> str:
    return f"#{value - COLOUR:06x}" if value >= COLOUR else str(value)
