import io
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from anthesis.store.decode import UnreadableImageError, decode
from anthesis.store.png import decode_plain_png

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 61, 4), np.uint8)
FILTERS = ["FILTER_NONE", "FILTER_SUB", "FILTER_UP", "FILTER_AVG", "FILTER_PAETH", "ALL_FILTERS"]


def chunk(kind, data):
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


def png_of(stream, width=2, height=2):
    """Every chunk's checksum is right, whatever the stream holds."""
    header = chunk(b"IHDR", width.to_bytes(4) + height.to_bytes(4) + b"\x08\x02\0\0\0")
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", stream) + chunk(b"IEND", b"")


@pytest.mark.parametrize("shape", [(40, 61), (1, 61), (40, 1), (1, 1)])
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("row_filter", FILTERS)
def test_every_row_filter_gives_the_saved_pixels(row_filter, channels, shape):
    bgr = PIXELS[: shape[0], : shape[1], :channels]
    options = [cv2.IMWRITE_PNG_FILTER, getattr(cv2, f"IMWRITE_PNG_{row_filter}")]
    rgb = decode_plain_png(cv2.imencode(".png", bgr, options)[1].tobytes())
    np.testing.assert_array_equal(rgb, bgr[..., 2::-1], strict=True)
    assert rgb.flags.c_contiguous


def test_rotation_written_as_text_is_left_to_the_full_decoder():
    text, file = PngImagePlugin.PngInfo(), io.BytesIO()
    text.add_text("Raw profile type exif", "\nexif\n0\n", zip=True)
    Image.fromarray(PIXELS).save(file, "PNG", pnginfo=text)
    assert decode_plain_png(file.getvalue()) is None


ROW = b"\x01" + bytes(range(6))


@pytest.mark.parametrize(
    "stream",
    [
        pytest.param(zlib.compress(ROW), id="a row is missing"),
        pytest.param(zlib.compress(ROW + b"\x07" + bytes(6)), id="an unknown filter"),
        pytest.param(b"not deflated", id="no stream"),
    ],
)
def test_damage_under_good_checksums_is_unreadable(stream):
    with pytest.raises(UnreadableImageError, match="damaged"):
        decode(png_of(stream), 100)


def test_spare_data_after_the_last_row_does_no_harm():
    frame = decode(png_of(zlib.compress(ROW * 3)) + b"trailer", 100)
    assert frame.rgb.tolist() == [[[0, 1, 2], [3, 5, 7]]] * 2
