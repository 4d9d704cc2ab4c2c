"""Opens every image once, before any training, for its size and a digest of its pixels."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import xxhash

from anthesis.datasets.findings import Findings
from anthesis.limits import MAX_IMAGE_PIXELS
from anthesis.parallel import map_ahead
from anthesis.progress import Progress
from anthesis.store.decode import UnreadableImageError, decode, read_source

THREADS = min(os.cpu_count() or 1, 8)
UNREADABLE = "Files that cannot be read, left out"


@dataclass(frozen=True)
class Pixels:
    size_px: tuple[int, int]  # upright width and height
    digest: str


def inspect_images(paths: Iterable[Path], findings: Findings) -> dict[Path, Pixels]:
    """Those that cannot be read are reported, and absent from the result."""
    paths = list(dict.fromkeys(paths))
    progress = Progress("checking", len(paths), "images")
    readable = {}
    for path, result in zip(paths, map_ahead(_inspect, paths, THREADS), strict=True):
        progress.advance()
        if isinstance(result, str):
            findings.add(UNREADABLE, f"{findings.name(path)}: {result}")
        else:
            readable[path] = result
    return readable


def _inspect(path: Path) -> Pixels | str:
    try:
        frame = decode(read_source(path), MAX_IMAGE_PIXELS)
    except UnreadableImageError as error:
        return str(error)
    size_px = (frame.source_width_px, frame.source_height_px)
    return Pixels(size_px, f"{size_px}{xxhash.xxh3_128_hexdigest(frame.rgb.tobytes())}")
