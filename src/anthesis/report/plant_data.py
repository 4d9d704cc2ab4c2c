"""What each plant's page shows. None of it is about a run, so it changes only with its plant."""

from collections.abc import Iterator

import polars as pl

from anthesis.quality.catalogue import FLAGS
from anthesis.quality.coverage import colour_images, is_excluded
from anthesis.quality.wording import VIEW_NAME
from anthesis.report.encoding import columns_json, grouped_json
from anthesis.report.layers import panels, shown_columns
from anthesis.report.run import Run, Tables
from anthesis.report.site import pictures_folder, plant_page
from anthesis.tables.boxes_table import CORNERS

_PLANTS_AT_ONCE = 64  # bounds the memory that their JSON takes
_PLANT_BOX = [f"plant_{corner}_px" for corner in CORNERS]


def shown_plants(tables: Tables, run: Run) -> pl.DataFrame:
    """Every plant that has an image. One that is only listed has no page."""
    label, phenotypes = run.label, tables["phenotypes"]
    design = (
        (pl.col(name) if name in phenotypes.columns else pl.lit(None)).cast(pl.String).alias(name)
        for name in ("genotype", "treatment", "replicate")
    )
    imaged = colour_images(tables["images"]).select("plant_id").unique()
    plants = phenotypes.join(imaged, on="plant_id", how="semi").sort("plant_id")
    return plants.select(
        *("plant_id", "n_days", "corrected"),
        *design,
        page=pl.col("plant_id").map_elements(plant_page, pl.String),
        first_day=f"first_{label}_day",
        after_day=f"first_{label}_after_day",
        status=f"first_{label}_status",
        peak_count=f"peak_{label}_count",
        peak_day=f"peak_{label}_day",
        total_count=f"total_{label}_count",
    )


def shared_data(tables: Tables, run: Run) -> dict[str, object]:
    """What every page needs to word its text."""
    units = tables["dictionary"].filter(table="trajectories").select("column", "unit")
    unit_of = dict(units.iter_rows())
    return {
        "labels": list(run.labels),
        "dayMeaning": run.day_meaning,
        "dailyUnits": {trait: unit_of[trait] for trait in run.daily_traits},
        "flagTitles": {name: flag.title for name, flag in FLAGS.items()},
    }


def plant_data(tables: Tables, run: Run) -> Iterator[tuple[str, dict[str, object]]]:
    plants, shared = shown_plants(tables, run).to_dicts(), shared_data(tables, run)
    shared["panels"] = panels(run.models)
    pages = [None, *(plant["page"] for plant in plants), None]
    parts = _parts(tables, run)
    empty = {name: columns_json(part.clear().drop("plant_id")) for name, part in parts.items()}
    for start in range(0, len(plants), _PLANTS_AT_ONCE):
        batch = plants[start : start + _PLANTS_AT_ONCE]
        is_in_batch = pl.col("plant_id").is_in([plant["plant_id"] for plant in batch])
        encoded = {
            name: grouped_json(part.filter(is_in_batch), "plant_id") for name, part in parts.items()
        }
        for number, plant in enumerate(batch, start):
            plant_id = plant["plant_id"]
            own = {name: texts.get(plant_id, empty[name]) for name, texts in encoded.items()}
            links = {"previous": pages[number], "next": pages[number + 2]}
            links["pictures"] = pictures_folder(plant_id)
            yield plant_id, shared | own | links | {"plant": plant}


def _parts(tables: Tables, run: Run) -> dict[str, pl.DataFrame]:
    answers = shown_columns(run.models)
    views = tables["views"].select(
        "image_id",
        *_PLANT_BOX,
        *answers,
        pl.col("frame_brightness").round(2),
        count=f"{run.label}_count",
    )
    images = (
        colour_images(tables["images"])
        .join(views, on="image_id", how="left")
        .sort("plant_id", "day", "timestamp", "view", "angle", "path")
        .select(
            *("plant_id", "image_id", "path", "day", "view", "angle", "width", "height"),
            *("status", "reason", "count", "frame_brightness", *_PLANT_BOX, *answers),
            name=VIEW_NAME,
            time=pl.col("timestamp").dt.strftime("%Y-%m-%d %H:%M"),
            excluded=is_excluded(),
        )
    )
    # A box names its image by row, which is shorter than by id.
    rows = images.select("image_id", image=pl.int_range(pl.len()).over("plant_id"))
    boxes = tables["detections"].join(rows, on="image_id", maintain_order="left")
    counts = [f"{label}_count{way}" for label in run.labels for way in ("", "_max_view", "_method")]
    return {
        "images": images,
        "boxes": boxes.select(
            *("plant_id", "image", "organ_id"),
            pl.col(CORNERS).round().cast(pl.Int32),
            pl.col("score").round(2),
            pl.col("label").cast(pl.Enum(run.labels)).to_physical(),
        ),
        "days": tables["trajectories"].select("plant_id", "day", "scale_epoch", *counts, *answers),
        "curves": tables["curves"]
        .filter(pl.col("trait").is_in(run.daily_traits))
        .select("plant_id", "trait", "day", "value", "smooth", "is_outlier"),
        "organs": tables["organs"]
        .filter(label=run.label)
        .select("plant_id", "organ_id", "day", pl.col("x", "y", "z", "size").round(1), "unit"),
        "events": tables["events"],
        "flags": tables["quality"],
        "corrections": tables["corrections"],
    }
