"""Working copies and masks in Zarr: one array of image x y x x x channel for each snapshot.

An array is a single chunk, so it is two files. Smaller images sit at the top left of their slot.
"""

import json
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import polars as pl

from anthesis.arrays import Array
from anthesis.files import write_whole
from anthesis.store.bundle import DamagedError
from anthesis.store.stamps import ARRAY_FILES, array_stamp

_GROUP = json.dumps({"zarr_format": 3, "node_type": "group", "attributes": {}}).encode()
_MOST_BYTES = 64_000_000
_DAMAGE = (FileNotFoundError, NotADirectoryError, RuntimeError, ValueError, KeyError, TypeError)


def images_per_array(max_side_px: int) -> int:
    return max(1, _MOST_BYTES // (3 * max_side_px**2))


def write_array(
    path: Path, pictures: Sequence[Array], images: Sequence[dict[str, Any]], scratch: Path
) -> str:
    """`images` describes each picture in the array's attributes. Returns the array's stamp."""
    import zarr  # only here, since most jobs write no array
    from zarr.codecs import ZstdCodec

    pictures = [np.atleast_3d(picture) for picture in pictures]
    stack = np.zeros((len(pictures), *np.max([p.shape for p in pictures], axis=0)), np.uint8)
    for slot, picture in zip(stack, pictures, strict=True):
        slot[: picture.shape[0], : picture.shape[1]] = picture
    partial = scratch / secrets.token_hex(8)
    try:
        zarr.create_array(
            partial,
            data=stack,
            chunks=stack.shape,
            compressors=ZstdCodec(level=1, checksum=True),
            chunk_key_encoding={"name": "default", "separator": "."},
            dimension_names=("image", "y", "x", "channel"),
            attributes={"images": list(images), "sizes_px": [p.shape[:2] for p in pictures]},
            config={"write_empty_chunks": True},
        )
        for group in (path.parents[1] / "zarr.json", path.parent / "zarr.json"):
            if not group.exists() or group.read_bytes() != _GROUP:
                write_whole(group, _GROUP)
        shutil.rmtree(path, ignore_errors=True)
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return array_stamp(path)


def read_array(path: Path) -> list[Array]:
    """Each picture at its own size. A mask has no channel axis."""
    # The one chunk is read directly. Zarr would copy it, and take an absent one for a black image.
    description, chunk = (path / name for name in ARRAY_FILES)
    try:
        metadata = json.loads(description.read_bytes())
        stack = np.empty(metadata["shape"], np.uint8)
        sizes_px = np.reshape(metadata["attributes"]["sizes_px"], (len(stack), 2))
        n_bytes = len(imagecodecs.zstd_decode(chunk.read_bytes(), out=stack.ravel()))
    except _DAMAGE as error:
        raise DamagedError(path) from error
    if n_bytes != stack.size:
        raise DamagedError(path)
    stack = stack[..., 0] if stack.shape[-1] == 1 else stack
    return [np.ascontiguousarray(s[:h, :w]) for s, (h, w) in zip(stack, sizes_px, strict=True)]


def read_or_discard(path: Path) -> list[Array]:
    """For damage that left the stamp unchanged, which planning would never notice."""
    try:
        return read_array(path)
    except DamagedError:
        shutil.rmtree(path, ignore_errors=True)
        raise


def with_checked_arrays(rows: pl.DataFrame, root: Path) -> pl.DataFrame:
    """Read every `array` whose `stamp` has changed. If it is damaged, its rows lose it."""
    for name, recorded in rows.select("array", "stamp").drop_nulls().unique().iter_rows():
        if (stamp := array_stamp(f"{root}/{name}")) == recorded:
            continue
        is_own = pl.col("array") == name
        try:
            read_array(root / name)
            rows = rows.with_columns(stamp=pl.when(is_own).then(pl.lit(stamp)).otherwise("stamp"))
        except DamagedError:
            rows = rows.with_columns(array=pl.when(~is_own).then("array"))
    return rows
