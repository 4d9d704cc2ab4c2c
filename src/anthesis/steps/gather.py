"""Joins the shards into the experiment's tables, and estimates genotype values."""

import itertools

import polars as pl

from anthesis.dictionary import CAMERAS, all_tables, dictionary_table
from anthesis.geometry.calibration import Calibration
from anthesis.quality.table import quality_table
from anthesis.steps.genotype_values import genotype_values
from anthesis.steps.job import Job, Output
from anthesis.store.bundle import read_note, read_tables
from anthesis.tables.column import schema_of
from anthesis.tables.frames import conform
from anthesis.timeline.catalogue import counted_labels, plant_tables

_INDEX = ["image_id", "plant_id", "day", "snapshot", "view", "angle", "width", "height"]
_PLACES = ["copy_width", "copy_height", "array", "slot", "mask_array", "mask_slot"]


def run(job: Job) -> Output:
    plan = job.plan
    declared = all_tables(plan.labels, plan.growth_traits, plan.models)
    schemas = {name: schema_of(columns) for name, columns in declared.items()}
    measured = job.read("measure", "measured").select(
        "image_id", "width", "height", "problem", *_PLACES
    )
    images = _with_outcomes(job.planned("images", whole=True), measured)
    tables = {"images": conform(images, schemas["images"]), **_stack_shards(job)}
    for name in ("watering", "corrections"):
        tables[name] = conform(job.planned(name, whole=True), schemas[name])
    tables["cameras"] = _cameras(
        Calibration.model_validate_json(read_note(job.inputs("calibrate")[0]))
    )
    tables["phenotypes"] = _for_every_plant(tables, job.planned("sheet", whole=True))
    tables |= genotype_values(tables, plan)
    labels = plan.detector.labels
    by_detector = [labels] if plan.detector.sha256 else []
    by_detector += [counted_labels([model]) for model in plan.models if model.kind == "detect"]
    tables["quality"] = quality_table(tables, labels, counted_labels(plan.models), by_detector)
    tables["dictionary"] = dictionary_table(tables, declared)
    index = images.drop_nulls("array").select(*_INDEX, "status", *_PLACES)
    return Output({**tables, "index": index})


def _with_outcomes(planned: pl.DataFrame, measured: pl.DataFrame) -> pl.DataFrame:
    images = planned.join(measured, on="image_id", how="left", maintain_order="left")
    is_excluded = pl.col("excluded").is_not_null() & pl.col("shard").is_not_null()
    return images.with_columns(
        status=pl.when(is_excluded)
        .then(pl.lit("skipped"))
        .when(pl.col("problem").is_not_null())
        .then(pl.lit("unreadable"))
        .otherwise("status"),
        reason=pl.coalesce(pl.when(is_excluded).then("excluded"), "problem", "reason"),
    )


def _stack_shards(job: Job) -> dict[str, pl.DataFrame]:
    """Each plant's rows are in order already."""
    plan = job.plan
    shards = [read_tables(path) for path in job.inputs("aggregate")]
    return {
        name: pl.concat(
            [schema_of(columns).to_frame(), *(shard[name] for shard in shards if name in shard)]
        ).sort("plant_id", maintain_order=True)
        for name, columns in plant_tables(plan.labels, plan.growth_traits, plan.models).items()
    }


def _for_every_plant(tables: dict[str, pl.DataFrame], sheet: pl.DataFrame) -> pl.DataFrame:
    """A plant that is listed or photographed, but was never analysed, has a row of nulls."""
    phenotypes = tables["phenotypes"]
    photographed = tables["images"].filter(pl.col("status") != "unmatched").drop_nulls("plant_id")
    bases = photographed.group_by("plant_id").agg(pl.col("day_basis").max())
    taken = {*phenotypes.columns, "day_basis", "day"} - {"plant_id"}
    for name in sorted(taken & set(sheet.columns)):
        free = (
            new for n in itertools.count(1) if (new := "sheet_" * n + name) not in sheet.columns
        )
        sheet = sheet.rename({name: next(free)})
    plants = (
        pl.concat([sheet.select("plant_id"), bases.select("plant_id")]).unique().sort("plant_id")
    )
    for table in (sheet, phenotypes, bases):
        plants = plants.join(table, on="plant_id", how="left", maintain_order="left")
    return plants.with_columns(
        pl.col("n_days").fill_null(0),
        corrected=pl.col("plant_id").is_in(tables["corrections"]["plant_id"].implode()),
    )


def _cameras(calibration: Calibration) -> pl.DataFrame:
    rows = []
    for number, epoch in enumerate(calibration.epochs):
        row = epoch.model_dump() | {"scale_epoch": number, "mm_per_px": epoch.mm_per_px}
        if side := epoch.side:
            turn = "counterclockwise" if side.turn > 0 else "clockwise"
            row |= {"axis_x_px": side.axis_x_px, "focal_px": side.focal_px}
            row |= {"turn": turn if epoch.turn_is_known else None}
        rows.append(row)
    return pl.DataFrame(rows, schema_of(CAMERAS))
