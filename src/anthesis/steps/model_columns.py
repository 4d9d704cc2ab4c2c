"""The part of `measure` that turns the answers of the `models` into boxes and columns of views."""

import contextlib
import functools

import polars as pl

from anthesis.settings.cameras import MaskRule
from anthesis.steps.answers import answer_reader, table_name
from anthesis.steps.job import Job
from anthesis.store.arrays import read_or_discard
from anthesis.store.bundle import DamagedError
from anthesis.store.cache import PlantCache
from anthesis.store.paths import digest
from anthesis.tables.boxes_table import CORNERS
from anthesis.timeline.extra_model import ExtraModel
from anthesis.timeline.progress import best_class
from anthesis.traits.segments import label_shares, within_region

_BOX = [*CORNERS, "score", "number"]
_SHARES = pl.Schema({"image_id": pl.String(), "key": pl.String(), "shares": pl.List(pl.Float64)})


def with_models(
    job: Job, measured: pl.DataFrame, boxes: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A model's columns are null for a view that it did not run on."""
    for model in job.plan.models:
        answers = job.read("infer", table_name(model))
        if model.kind == "detect":
            own = _boxes(model, answers)
            boxes, columns = (
                pl.concat([boxes, own.select(boxes.columns)]),
                _counts(model, answers, own),
            )
        elif model.kind == "segment":
            columns = _areas(model, _shares(job, model, answers, measured))
        else:
            columns = _values(model, answers)
        measured = measured.join(columns, on="image_id", how="left")
    return measured, boxes


def _boxes(model: ExtraModel, answers: pl.DataFrame) -> pl.DataFrame:
    values = pl.col("values").list
    boxes = answers.select(
        "image_id",
        *(values.gather_every(len(_BOX), place).alias(name) for place, name in enumerate(_BOX)),
    ).explode(_BOX, empty_as_null=False)
    label = pl.col("number").cast(pl.Int64).replace_strict(model.labels, return_dtype=pl.String)
    return boxes.filter(pl.col("score") >= model.threshold).with_columns(
        label=label.cast(pl.String)
    )


def _counts(model: ExtraModel, answers: pl.DataFrame, boxes: pl.DataFrame) -> pl.DataFrame:
    return (
        answers.join(boxes, on="image_id", how="left")
        .group_by("image_id")
        .agg(
            (pl.col("label") == name).sum().alias(model.trait(name))
            for name in model.labels.values()
        )
    )


def _values(model: ExtraModel, answers: pl.DataFrame) -> pl.DataFrame:
    values = {model.trait(label): pl.col("values").list.get(n) for n, label in model.labels.items()}
    columns = answers.select(
        "image_id", **{name: pl.when(v.is_finite()).then(v) for name, v in values.items()}
    )
    return columns.with_columns(best_class(model)) if model.kind == "classify" else columns


def _areas(model: ExtraModel, shares: pl.DataFrame) -> pl.DataFrame:
    """Where there is no plant, there is no share of it."""
    share, frame_px = pl.col("shares").list.get, pl.col("width") * pl.col("height")
    return shares.select(
        "image_id",
        *(
            (share(number) * frame_px).round(1).alias(f"{label}_area_px")
            for number, label in zip((0, *model.labels), model.area_labels, strict=True)
        ),
        *(
            pl.when(share(0) > 0).then(100 * share(number) / share(0)).alias(model.trait(label))
            for number, label in model.labels.items()
        ),
    )


def _shares(
    job: Job, model: ExtraModel, answers: pl.DataFrame, measured: pl.DataFrame
) -> pl.DataFrame:
    """Cached apart from the plant's traits, so that a new segmenter measures none of them again."""
    images = (
        measured.select("image_id", "width", "height", "mask_array", "mask_slot", "mask_key")
        .drop_nulls()
        .join(job.planned("images").select("image_id", "plant_id", "mask_rule"), on="image_id")
        .join(answers.select("image_id", pixels_key="key"), on="image_id")
    )
    parts = ["pixels_key", "mask_rule", *([] if model.finds_whole_plant else ["mask_key"])]
    keys = pl.Series([digest(*row) for row in images.select(parts).iter_rows()], dtype=pl.String)
    recipe = job.plan.cache_kind(model), job.plan.revisions["segments"], model.finds_whole_plant
    found = [_SHARES.to_frame()]
    for plant_id, rows in job.plants(images.with_columns(key=keys).sort("mask_array")):
        cache = PlantCache(job.store.cache(f"shares_{digest(*recipe)}", plant_id), _SHARES)
        done = cache.rows.clear() if plant_id in job.plan.settings.rerun else cache.rows
        due = rows.join(done, on=["image_id", "key"], how="anti", maintain_order="left")
        _add_shares(job, model, plant_id, due, cache)
        found.append(cache.save().join(rows, on=["image_id", "key"], how="semi"))
        job.relies_on("file", [cache.path])
    return pl.concat(found).join(images, on="image_id")


def _add_shares(
    job: Job, model: ExtraModel, plant_id: str, due: pl.DataFrame, cache: PlantCache
) -> None:
    read_answer = answer_reader(job, model, plant_id)
    read_masks = functools.lru_cache(1)(read_or_discard)
    for row in due.iter_rows(named=True):
        # Null tonight. The next run finds the damage, mends it and repeats this job.
        with contextlib.suppress(DamagedError):
            rule = MaskRule.model_validate_json(row["mask_rule"])
            labels = within_region(
                read_answer(row["image_id"])[1], rule, row["width"], row["height"]
            )
            mask = None
            if not model.finds_whole_plant:
                mask = read_masks(job.store.masks / row["mask_array"])[row["mask_slot"]]
            cache.add(
                [row | {"shares": label_shares(labels, len(model.card.labels), mask).tolist()}]
            )
            job.count(0)
