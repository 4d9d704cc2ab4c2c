"""The folder in which a person corrects labels. Rounds add to it, and replace none of that work."""

import itertools
import re
import zipfile
from pathlib import Path

import polars as pl

from anthesis.files import replacing, write_whole
from anthesis.limits import MAX_INFO_TXT_BYTES
from anthesis.store.cache import Row
from anthesis.tables.boxes_table import CORNERS
from anthesis.tables.csv_copy import csv_bytes
from anthesis.tables.user_table import ROW, column_name, decode_text, read_limited, read_user_table

LISTING, CLASSES = "proposed.csv", "classes.txt"
_IMAGE_ID = re.compile(r"_([0-9a-f]{16})\.\w+$")
_CVAT_IMAGES = "obj_train_data"


def stem_of(view: Row) -> str:
    """Sorts by plant and day. It ends in the image's id, by which later rounds know it."""
    plant = re.sub(r"[^A-Za-z0-9]+", "-", view["plant_id"]).strip("-")[:40] or "plant"
    angle = "" if view["angle"] is None else f"{view['angle']:.0f}"
    return f"{plant}_day{view['day']:03}_{view['view']}{angle}_{view['image_id']}"


def proposed_ids(folder: Path) -> set[str]:
    """Of images that are listed, though they may have been thrown out, or that have a file."""
    names = [*_read_listing(folder)["path"].drop_nulls(), *(p.name for p in folder.rglob("*"))]
    return {match[1] for name in names if (match := _IMAGE_ID.search(name))}


def add_classes(folder: Path, labels: list[str]) -> list[str]:
    """Label files count the lines of classes.txt, so its order stays, and new ones go last."""
    path = folder / CLASSES
    text = decode_text(path, read_limited(path, MAX_INFO_TXT_BYTES)) if path.exists() else ""
    classes = text.lstrip("\ufeff").rstrip().splitlines()
    if new := [label for label in labels if label not in map(column_name, classes)]:
        write_whole(path, _lines([*classes, *new]))
    return [*classes, *new]


def yolo_text(boxes: pl.DataFrame, classes: list[str]) -> bytes:
    """`boxes` have their corners as shares of the image."""
    columns = [column_name(name) for name in classes]
    return _lines(
        [
            f"{columns.index(label)} {(left + right) / 2:.6f} {(top + bottom) / 2:.6f} "
            f"{right - left:.6f} {bottom - top:.6f}"
            for label, left, top, right, bottom in boxes.select("label", *CORNERS).iter_rows()
            if right > left and bottom > top
        ]
    )


def add_to_listing(folder: Path, rows: pl.DataFrame) -> None:
    listing = pl.concat([_read_listing(folder), rows.cast(pl.String)], how="diagonal")
    write_whole(folder / LISTING, csv_bytes(listing))


def write_cvat_archive(folder: Path, images: list[str], classes: list[str]) -> Path:
    """One round in CVAT's format "YOLO 1.1". Zipped, so that training does not meet it."""
    path = next(p for n in itertools.count(1) if not (p := folder / f"cvat-{n}.zip").exists())
    index = [f"classes = {len(classes)}", "names = obj.names", "train = train.txt"]
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr("obj.data", _lines(index))
        archive.writestr("obj.names", _lines(classes))
        archive.writestr("train.txt", _lines([f"{_CVAT_IMAGES}/{name}" for name in images]))
        for name in images:
            for file in (folder / name, (folder / name).with_suffix(".txt")):
                archive.write(file, f"{_CVAT_IMAGES}/{file.name}")
    return path


def _read_listing(folder: Path) -> pl.DataFrame:
    """With any columns that a person has added."""
    if not (folder / LISTING).exists():
        return pl.DataFrame(schema={"path": pl.String})
    return read_user_table(folder / LISTING, {"path": ()}, ["path"]).cells.drop(ROW)


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
