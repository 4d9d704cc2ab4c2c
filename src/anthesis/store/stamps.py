"""Cheap signs that the files a finished job relies on are still as it left them."""

import os
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl
import xxhash

ARRAY_FILES = ("zarr.json", "c.0.0.0.0")  # every array is one chunk
KEPT = pl.Schema({"path": pl.String, "kind": pl.String, "stamp": pl.String})


def file_stamp(path: str | Path) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    return f"{status.st_size}:{status.st_mtime_ns}"


def array_stamp(path: str | Path) -> str:
    return " ".join(file_stamp(f"{path}/{name}") for name in ARRAY_FILES)


def content_stamp(path: str | Path) -> str:
    """For published files, which Snakemake and backups touch."""
    try:
        return xxhash.xxh3_64_hexdigest(Path(path).read_bytes())
    except OSError:
        return "absent"


_STAMPS: dict[str, Callable[[str], str]] = {
    "file": file_stamp,
    "array": array_stamp,
    "content": content_stamp,
    "spared": lambda path: "",  # only to be spared by `prune`
    "unfinished": lambda path: secrets.token_hex(8),  # never as it was left
}


def stamp_all(results: Path, kind: str, paths: Iterable[str | Path]) -> pl.DataFrame:
    names = [str(path).removeprefix(f"{results}/") for path in paths]
    rows = [(name, kind, _STAMPS[kind](f"{results}/{name}")) for name in names]
    return pl.DataFrame(rows, KEPT, orient="row")


def are_unchanged(results: Path, kept: pl.DataFrame) -> bool:
    return all(
        _STAMPS[kind](f"{results}/{path}") == stamp for path, kind, stamp in kept.iter_rows()
    )
