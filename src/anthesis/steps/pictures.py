"""The report's pictures of a shard's plants: a sheet for each new snapshot, and an index of them.

A sheet holds bare pixels. The page draws boxes and outlines over it, so it is rendered only once.
Each map or mask of the `models` is a layer, with sheets of its own.
"""

import contextlib
import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from anthesis.arrays import Array
from anthesis.files import write_whole
from anthesis.report.layers import draw_layer, layers_of
from anthesis.report.pictures import JPEG_QUALITY, TILE_PX, contact_sheet, outline
from anthesis.report.site import PICTURE_INDEX, pictures_folder
from anthesis.steps.answers import answer_reader
from anthesis.steps.job import Job
from anthesis.store.arrays import read_or_discard
from anthesis.store.bundle import DamagedError
from anthesis.store.cache import Row
from anthesis.store.paths import digest
from anthesis.timeline.extra_model import ExtraModel

# A page that opens from disk can load a script, but no JSON.
_OPENING, _CLOSING = "window.PICTURES=", ";"
_PLACES = ["array", "slot", "mask_array", "mask_slot", "mask_key"]

Entries = dict[str, dict[str, Any]]  # by image id


def draw_pictures(job: Job, planned: pl.DataFrame) -> None:
    """Excluded images too: their page shows why they were."""
    measured = job.read("measure", "measured").select("image_id", *_PLACES).drop_nulls()
    seen_by = {f"seen by {model.name}": model.runs_on() for model in job.plan.models}
    images = planned.select("image_id", "plant_id", "day", "snapshot", **seen_by)
    images = images.join(measured, on="image_id").sort("day", "snapshot", "image_id")
    for plant_id, own in job.plants(images):
        with job.going_on_without("some of the report's pictures"):
            _draw_plant(job, plant_id, own)


def _draw_plant(job: Job, plant_id: str, images: pl.DataFrame) -> None:
    folder = job.store.report / pictures_folder(plant_id)
    index = folder / PICTURE_INDEX
    known = {} if plant_id in job.plan.settings.rerun else _read_index(index)
    plant = _Plant(
        job, folder, known, {m.name: answer_reader(job, m, plant_id) for m in job.plan.models}
    )
    entries: Entries = {}
    snapshots: dict[str, list[Row]] = {}
    for row in images.iter_rows(named=True):
        snapshots.setdefault(f"{row['day']} {row['snapshot']}", []).append(row)
    for rows in snapshots.values():
        # No picture tonight; the next run writes the array again, and then repeats this job.
        with contextlib.suppress(DamagedError):
            entries |= plant.draw_snapshot(rows)
    if entries != known or not entries:
        text = json.dumps(entries, separators=(",", ":"))
        write_whole(index, f"{_OPENING}{text}{_CLOSING}".encode())
    layers = (layer for entry in entries.values() for layer in entry.get("layers", {}).values())
    sheets = sorted({entry["sheet"] for entry in (*entries.values(), *layers)})
    job.relies_on("file", [index, *(f"{folder}/{name}" for name in sheets)])


@dataclass(frozen=True)
class _Plant:
    job: Job
    folder: Path
    known: Entries
    answers: dict[str, Callable[[str], list[Array]]]  # by model

    def draw_snapshot(self, rows: list[Row]) -> Entries:
        store = self.job.store
        read: Callable[[Path], list[Array]] = functools.cache(read_or_discard)

        def photograph(row: Row) -> Array:
            return read(store.images / row["array"])[row["slot"]]

        entries = self._place_on_sheet(rows, self.known, photograph)
        for row, entry in zip(rows, entries.values(), strict=True):
            entry.pop("layers", None)
            if entry.get("mask") != (key := digest(TILE_PX, row["mask_key"])):
                mask = read(store.masks / row["mask_array"])[row["mask_slot"]]
                entry |= {"mask": key, "outline": outline(mask)}
        for model in self.job.plan.models:
            seen = [row for row in rows if row[f"seen by {model.name}"]]
            for name in layers_of(model) if seen else ():
                for image_id, layer in self._draw_layer(model, name, seen, photograph).items():
                    entries[image_id].setdefault("layers", {})[name] = layer
        return entries

    def _draw_layer(
        self, model: ExtraModel, name: str, rows: list[Row], photograph: Callable[[Row], Array]
    ) -> Entries:
        number, ids = layers_of(model)[name], [row["image_id"] for row in rows]
        known = {id_: self.known.get(id_, {}).get("layers", {}).get(name, {}) for id_ in ids}

        def draw(row: Row) -> Array:
            answer = self.answers[model.name](row["image_id"])
            return draw_layer(model, number, photograph(row), answer)

        return self._place_on_sheet(rows, known, draw, self.job.plan.cache_kind(model), number)

    def _place_on_sheet(
        self, rows: list[Row], known: Entries, draw: Callable[[Row], Array], *recipe: object
    ) -> Entries:
        """The entries of `rows`, on a sheet that is drawn unless they are on it already."""
        # An array's name is a digest of its pixels.
        pixels = (row["image_id"] + row["array"] for row in rows)
        contents = digest(TILE_PX, JPEG_QUALITY, *pixels, *recipe)
        sheet = self.folder / f"day{rows[0]['day']:03}_{contents}.jpg"
        entries = {row["image_id"]: dict(known.get(row["image_id"], {})) for row in rows}
        on_disk = (sheet.name, sheet.stat().st_size if sheet.is_file() else -1)
        if any((entry.get("sheet"), entry.get("bytes")) != on_disk for entry in entries.values()):
            jpeg, size_px, tiles = contact_sheet([draw(row) for row in rows])
            write_whole(sheet, jpeg)
            for entry, tile in zip(entries.values(), tiles, strict=True):
                entry |= {"sheet": sheet.name, "bytes": len(jpeg), "size": size_px, "tile": tile}
            self.job.count(0)
        return entries


def _read_index(path: Path) -> Entries:
    """A damaged one counts as empty."""
    try:
        return json.loads(path.read_text().removeprefix(_OPENING).removesuffix(_CLOSING))
    except (FileNotFoundError, ValueError):
        return {}
