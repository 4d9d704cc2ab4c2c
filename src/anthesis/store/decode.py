"""From an image file's bytes to upright 8-bit RGB at working size."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from anthesis.arrays import Array
from anthesis.limits import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS
from anthesis.store.png import decode_plain_png, without_profile

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")
_CUT_SHORT = "the image is cut short or damaged, or still being written"
_DAMAGE = (OSError, ValueError, SyntaxError, IndexError)
_JPEG_END = b"\xff\xd9"
_TWELVE_BIT_MAX = 4095
# Shrinking by a whole factor is ten times faster than by a fraction, and worth this much size.
_SMALLEST_WHOLE_FACTOR_RESULT = 0.75


class UnreadableImageError(Exception):
    """The message is the `reason` in the images table."""


@dataclass(frozen=True)
class Frame:
    rgb: Array
    source_width_px: int
    source_height_px: int


def read_source(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise UnreadableImageError(f"the file is over the limit of {MAX_IMAGE_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableImageError(f"the file cannot be read: {error.strerror}") from error


def decode(content: bytes, max_side_px: int) -> Frame:
    header = _checked_header(content)
    if (rgb := decode_plain_png(content)) is None:
        # Only here: the quick way checks the pixels' own checksum as it inflates them.
        try:
            header.verify()
        except _DAMAGE as error:
            raise UnreadableImageError(_CUT_SHORT) from error
        rgb = _decode_any(content)
    height_px, width_px = rgb.shape[:2]
    return Frame(_to_8_bits(shrink(rgb, max_side_px)), width_px, height_px)


def shrink(rgb: Array, max_side_px: int) -> Array:
    """The whole image with no side over `max_side_px`. Never enlarges."""
    height_px, width_px = rgb.shape[:2]
    longest_px = max(height_px, width_px)
    if longest_px <= max_side_px:
        return rgb
    factor = float(np.ceil(longest_px / max_side_px))
    if longest_px / factor < _SMALLEST_WHOLE_FACTOR_RESULT * max_side_px:
        factor = longest_px / max_side_px
    size_px = (max(1, round(width_px / factor)), max(1, round(height_px / factor)))
    if factor.is_integer() and min(height_px, width_px) >= factor:
        # Given as a factor, OpenCV takes its fast path even when a side does not divide evenly.
        return cv2.resize(rgb, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    return cv2.resize(rgb, size_px, interpolation=cv2.INTER_AREA)


def _checked_header(content: bytes) -> Image.Image:
    """Refuse a huge image before any memory is spent on it, and half of one before it is padded."""
    if not content:
        raise UnreadableImageError("the file is empty")
    too_large = UnreadableImageError(f"the image is over the limit of {MAX_IMAGE_PIXELS:,} pixels")
    stream = io.BytesIO(content)
    try:
        with warnings.catch_warnings(action="ignore"):
            header = Image.open(stream, formats=_FORMATS)
        if header.width * header.height > MAX_IMAGE_PIXELS:
            raise too_large
        if header.mode in ("F", "I"):
            raise UnreadableImageError("signed or 32-bit pixels are not read: save 8 or 16 bits")
        # Opening stops where the pixels start, past a thumbnail's own end marker.
        if header.format in ("JPEG", "MPO") and content.find(_JPEG_END, stream.tell()) < 0:
            raise UnreadableImageError(_CUT_SHORT)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError("the file is not an image, or is cut short") from error
    except _DAMAGE as error:
        raise UnreadableImageError(_CUT_SHORT) from error
    return header


def _decode_any(content: bytes) -> Array:
    # OpenCV would print several lines for each damaged file, and for each unknown TIFF tag.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    encoded = np.frombuffer(without_profile(content), np.uint8)
    try:
        # This applies EXIF rotation, expands grey and palette images, and drops alpha.
        rgb = cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
    except cv2.error as error:
        raise UnreadableImageError(_CUT_SHORT) from error
    if rgb is None:
        raise UnreadableImageError(_CUT_SHORT)
    return rgb


def _to_8_bits(rgb: Array) -> Array:
    if rgb.dtype == np.uint8:
        return rgb
    # Many cameras write 12 bits into 16-bit files, which would otherwise come out black.
    white = _TWELVE_BIT_MAX if rgb.max() <= _TWELVE_BIT_MAX else np.iinfo(np.uint16).max
    return cv2.convertScaleAbs(rgb, alpha=255 / white)
