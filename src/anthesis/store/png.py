"""A quick way through the PNG files that cameras write. The pixels are those of any decoder.

Most of the cost of a PNG is inflating it, which libdeflate does in well under half of zlib's time.
No PNG library uses it, because it needs the whole stream at once.
"""

import struct
from collections.abc import Iterator

import cv2
import imagecodecs
import numpy as np

from anthesis.arrays import Array

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEADER = struct.Struct(">II5s")
# By bit depth, colour type, compression, filtering and interlacing: 8-bit RGB and RGBA.
_CHANNELS = {b"\x08\x02\0\0\0": 3, b"\x08\x06\0\0\0": 4}
_DIFFERENCE_FROM_LEFT = 1  # the only row filter that OpenCV writes by default

Chunk = tuple[bytes, memoryview]  # its kind and its data


def decode_plain_png(content: bytes) -> Array | None:
    """RGB, or None for a file that needs a full decoder, or that decoder's verdict on damage."""
    chunks = list(_chunks(content))
    if not chunks or chunks[0][0] != b"IHDR" or len(chunks[0][1]) != _HEADER.size:
        return None
    if chunks[-1][0] != b"IEND":
        return None
    width, height, encoding = _HEADER.unpack(chunks[0][1])
    if encoding not in _CHANNELS or any(map(_may_change_the_picture, chunks)):
        return None
    rows = np.empty((height, 1 + width * _CHANNELS[encoding]), np.uint8)
    stream = b"".join(data for kind, data in chunks if kind == b"IDAT")
    try:
        if len(imagecodecs.deflate_decode(stream, out=rows.ravel())) != rows.size:
            return None
        pixels = _unfiltered(rows, chunks[0], width)
    except (imagecodecs.DeflateError, imagecodecs.SpngError):
        return None
    return pixels if pixels.shape[-1] == 3 else cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)


def without_profile(content: bytes) -> bytes:
    """The colour profile is not applied, and libpng prints a warning for many common ones."""
    chunks = list(_chunks(content))
    kept = [chunk for chunk in chunks if chunk[0] != b"iCCP"]
    return content if len(kept) == len(chunks) else _file_of(kept)


def _unfiltered(rows: Array, header: Chunk, width: int) -> Array:
    """Each row begins with the number of its filter."""
    if (rows[:, 0] == _DIFFERENCE_FROM_LEFT).all():
        return imagecodecs.delta_decode(rows[:, 1:].reshape(len(rows), width, -1), axis=1)
    # Given the rows as a file without compression, libspng has only the filters to undo.
    stored = memoryview(imagecodecs.deflate_encode(rows.ravel(), level=0))
    return imagecodecs.spng_decode(_file_of([header, (b"IDAT", stored), (b"IEND", stored[:0])]))


def _may_change_the_picture(chunk: Chunk) -> bool:
    """Animation, or EXIF with its rotation, which ImageMagick writes as text."""
    kind, data = chunk
    return kind in (b"acTL", b"eXIf") or bytes(data[:16]) == b"Raw profile type"


def _chunks(content: bytes) -> Iterator[Chunk]:
    """A file that is not a PNG has none."""
    start = len(_SIGNATURE) if content.startswith(_SIGNATURE) else len(content)
    while kind := content[start + 4 : start + 8]:
        end = start + 8 + int.from_bytes(content[start : start + 4])
        yield kind, memoryview(content)[start + 8 : end]
        start = len(content) if kind == b"IEND" else end + 4


def _file_of(chunks: list[Chunk]) -> bytes:
    parts: list[bytes | memoryview] = [_SIGNATURE]
    for kind, data in chunks:
        checksum = imagecodecs.deflate_crc32(data, imagecodecs.deflate_crc32(kind))
        parts += [len(data).to_bytes(4), kind, data, checksum.to_bytes(4)]
    return b"".join(parts)
