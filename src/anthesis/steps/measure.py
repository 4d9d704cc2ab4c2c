"""Applies the threshold, and finds and measures the plant in each of a shard's new views."""

import contextlib
import logging
from collections.abc import Iterable, Iterator
from functools import cache

import cv2
import numpy as np
import polars as pl

from anthesis.arrays import Array
from anthesis.parallel import map_ahead
from anthesis.settings.cameras import MaskRule
from anthesis.steps.answers import answer_reader
from anthesis.steps.job import Job, Output
from anthesis.steps.model_columns import with_models
from anthesis.store.arrays import with_checked_arrays, write_array
from anthesis.store.bundle import DamagedError
from anthesis.store.cache import PlantCache, Row
from anthesis.store.decode import Frame
from anthesis.store.frames import PIXELS_KEY, snapshots_of
from anthesis.store.paths import digest
from anthesis.tables.boxes_table import CORNERS, DEFAULT_LABEL
from anthesis.tables.column import schema_of
from anthesis.tables.frames import conform
from anthesis.traits.catalogue import FRAME_QUALITY, PLANT_TRAITS
from anthesis.traits.masks import find_plant
from anthesis.traits.measure import measure_plant
from anthesis.traits.quality import frame_quality
from anthesis.traits.segments import plant_of, within_region

_TRAITS = schema_of((*PLANT_TRAITS, *FRAME_QUALITY))
_MASK = {"array": pl.String(), "slot": pl.Int64()}
_CACHE = pl.Schema(
    {"image_id": pl.String(), "key": pl.String(), **_MASK, "stamp": pl.String(), **_TRAITS}
)
_MEASURED = pl.Schema(
    {"image_id": pl.String(), "width": pl.Int64(), "height": pl.Int64(), "problem": pl.String()}
    | {"copy_width": pl.Int64(), "copy_height": pl.Int64(), **_MASK}
    | {f"mask_{name}": kind for name, kind in {**_MASK, "key": pl.String()}.items()}
    | {"n_doubtful_boxes": pl.Int64(), **_TRAITS}
)
_LOST = "its working copy is damaged, and its file has changed or left the export"
_rule = cache(MaskRule.model_validate_json)

Snapshot = list[tuple[Row, Frame]]

log = logging.getLogger(__name__)


def run(job: Job) -> Output:
    """`measured` has a row for each image of the shard, with a `problem` if it cannot be used."""
    cv2.setNumThreads(1)
    images, boxes = _images_and_boxes(job)
    threshold = job.plan.detector.threshold
    is_doubtful = pl.col("score").is_between(threshold / 2, threshold, closed="left")
    doubts = boxes.group_by("image_id").agg(n_doubtful_boxes=is_doubtful.sum())
    images = images.join(doubts, on="image_id", how="left")
    boxes = boxes.filter(pl.col("score") >= threshold).select(
        "image_id", "label", "score", *CORNERS
    )
    boxes = boxes.sort(pl.all())
    is_lost = pl.col("n_doubtful_boxes").is_null()
    if job.plan.settings.images:
        usable = images.filter(pl.col("problem").is_null(), ~is_lost)
        traits = _measure_shard(job, _with_keys(job, usable, boxes))
        images = images.join(traits, on="image_id", how="left")
        is_lost |= pl.col("mask_key").is_null()
    images = conform(images, _MEASURED).with_columns(
        pl.coalesce("problem", pl.when(is_lost).then(pl.lit(_LOST)))
    )
    images, boxes = with_models(job, images, boxes)
    return Output({"measured": images.sort("image_id"), "boxes": boxes.sort(pl.all())})


def _images_and_boxes(job: Job) -> tuple[pl.DataFrame, pl.DataFrame]:
    if job.plan.detector.sha256:
        return job.read("ingest", "opened"), job.read("infer", "boxes")
    boxes = job.planned("boxes")
    if not job.plan.settings.images:
        return boxes.select("image_id", width="image_width", height="image_height").unique(), boxes
    # The boxes may have been drawn on smaller copies.
    opened = job.read("ingest", "opened")
    return opened, boxes.join(
        opened.select("image_id", "width", "height"), on="image_id"
    ).with_columns(
        pl.col("x_min", "x_max") * (pl.col("width") / pl.col("image_width")),
        pl.col("y_min", "y_max") * (pl.col("height") / pl.col("image_height")),
    )


def _with_keys(job: Job, images: pl.DataFrame, boxes: pl.DataFrame) -> pl.DataFrame:
    """Petals of any colour count as plant inside a flower's box, so a mask depends on the boxes."""
    flowers = (
        boxes.filter(label=DEFAULT_LABEL).group_by("image_id").agg(flowers=pl.concat_list(CORNERS))
    )
    planned = job.planned("images").select("image_id", "view", "angle", "day", "mask_rule")
    images = images.join(planned, on="image_id").join(flowers, on="image_id", how="left")
    if DEFAULT_LABEL in job.plan.detector.labels:
        images = images.with_columns(pl.col("flowers").fill_null([]))
    revision, segmenter = pl.lit(job.plan.revisions["measure"]), pl.lit(None, pl.String)
    for model in (model for model in job.plan.models if model.gives_plant_mask):
        segmenter = pl.when(model.runs_on()).then(pl.lit(model.name)).otherwise(segmenter)
        own = digest(
            *(job.plan.revisions[r] for r in ("measure", "segments")), job.plan.cache_kind(model)
        )
        revision = pl.when(model.runs_on()).then(pl.lit(own)).otherwise(revision)
    images = images.with_columns(method=revision, segmenter=segmenter)
    parts = images.select("method", PIXELS_KEY, "view", "mask_rule", "flowers").iter_rows()
    keys = [digest(*row) for row in parts]
    return images.with_columns(key=pl.Series(keys, dtype=pl.String)).sort("array", "slot")


def _measure_shard(job: Job, images: pl.DataFrame) -> pl.DataFrame:
    measured = [_CACHE.to_frame()]
    for plant_id, rows in job.plants(images):
        cached = PlantCache(job.store.cache("traits", plant_id), _CACHE)
        cached.rows = with_checked_arrays(cached.rows, job.store.masks).drop_nulls("array")
        is_rerun = plant_id in job.plan.settings.rerun
        done = cached.rows.clear() if is_rerun else cached.rows
        due = rows.join(done, on=["image_id", "key"], how="anti", maintain_order="left")
        snapshots = _with_labels(job, plant_id, snapshots_of(job.store, job.plan.export, due))
        try:
            for snapshot in filter(None, snapshots):
                cached.add(_measure_snapshot(job, cached.path.stem, snapshot))
        finally:
            measured.append(cached.save().join(rows, on=["image_id", "key"], how="semi"))
        job.relies_on("file", [cached.path])
        job.relies_on(
            "array", (f"{job.store.masks}/{name}" for name in measured[-1]["array"].unique())
        )
    return pl.concat(measured).rename({name: f"mask_{name}" for name in (*_MASK, "key", "stamp")})


def _with_labels(job: Job, plant_id: str, snapshots: Iterable[Snapshot]) -> Iterator[Snapshot]:
    """Rows whose plant a segmenter finds get its `labels`. Any whose answer is lost is left out."""
    readers = {model.name: answer_reader(job, model, plant_id) for model in job.plan.models}
    for snapshot in snapshots:
        kept = []
        for row, frame in snapshot:
            with contextlib.suppress(DamagedError):
                labels = readers[row["segmenter"]](row["image_id"])[1] if row["segmenter"] else None
                kept.append((row | {"labels": labels}, frame))
        yield kept


def _measure_snapshot(job: Job, folder: str, snapshot: Snapshot) -> list[Row]:
    rows, masks = zip(*map_ahead(_measure, snapshot, job.threads), strict=True)
    contents = digest(*(row["image_id"] + row["key"] for row in rows))
    name = f"{folder}/day{rows[0]['day']:03}_{contents}"
    attributes = [{"image_id": row["image_id"], "path": row["path"]} for row in rows]
    stamp = write_array(job.store.masks / name, masks, attributes, job.store.scratch)
    job.count(len(rows))
    return [row | {"array": name, "slot": slot, "stamp": stamp} for slot, row in enumerate(rows)]


def _measure(image: tuple[Row, Frame]) -> tuple[Row, Array]:
    row, frame = image
    flowers_px = None if row["flowers"] is None else np.reshape(row["flowers"], (-1, 4))
    rule = _rule(row["mask_rule"])
    try:
        if row["labels"] is None:
            mask = find_plant(frame, row["view"], rule, flowers_px)
        else:
            mask = plant_of(within_region(row["labels"], rule, row["width"], row["height"]), frame)
        traits = measure_plant(frame, mask, row["view"], rule, flowers_px)
        return row | traits | frame_quality(frame, mask), mask
    except (cv2.error, ValueError, IndexError, ArithmeticError):
        # One odd frame must not cost the night. Its flowers still count, and its traits are null.
        log.exception("%s could not be measured", row["path"])
        return row, np.zeros(frame.rgb.shape[:2], np.uint8)
