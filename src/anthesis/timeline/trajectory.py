"""One plant's views, put to scale and merged into days."""

from collections.abc import Sequence

import polars as pl

from anthesis.geometry.calibration import Calibration, scale_epochs
from anthesis.timeline.catalogue import DAILY_TRAITS, METRIC_TRAITS

VOLUMES = pl.Schema({"day": pl.Int64, "volume": pl.Float64, "unit": pl.String})
VIEWPOINT = pl.concat_str("view", "angle", separator=" ", ignore_nulls=True)


def complete_views(
    views: pl.DataFrame,
    boxes: pl.DataFrame,
    labels: Sequence[str],
    calibration: Calibration,
    area_labels: Sequence[str] = (),
) -> pl.DataFrame:
    """Adds the counts, `scale_epoch` and the metric traits, segmenters' areas among them."""
    counts = boxes.group_by("image_id").agg(
        (pl.col("label") == label).sum().alias(f"{label}_count") for label in labels
    )
    views = views.join(scale_epochs(views, calibration), on="image_id", maintain_order="left")
    to_scale = [number for number, epoch in enumerate(calibration.epochs) if epoch.mm_per_px]
    x, y = (pl.when(pl.col("scale_epoch").is_in(to_scale)).then(f"mm_per_px_{a}") for a in "xy")
    factors = {"area": x * y, "height": y, "width": x, "perimeter": (x * y).sqrt()}
    metric = {
        column.name: pl.col(f"{column.name.rpartition('_')[0]}_px") * factor
        for column in METRIC_TRAITS
        for word, factor in factors.items()
        if word in column.name
    }
    metric |= {f"{name}_area_mm2": pl.col(f"{name}_area_px") * x * y for name in area_labels}
    return views.join(counts, on="image_id", how="left", maintain_order="left").with_columns(
        *(pl.col(f"{label}_count").fill_null(0) for label in labels), **metric
    )


def imaged_days(views: pl.DataFrame) -> pl.DataFrame:
    days = views.group_by("day").agg(
        pl.col("date").min(),
        n_views=VIEWPOINT.n_unique(),
        n_snapshots=pl.col("snapshot").n_unique(),
    )
    return days.sort("day")


def daily_counts(
    views: pl.DataFrame, detections: pl.DataFrame, counts: pl.DataFrame, labels: Sequence[str]
) -> pl.DataFrame:
    """`counts` are the organs of each day and label."""
    days = views.group_by("day").agg(
        *(pl.col(f"{label}_count").max().alias(f"{label}_count_max_view") for label in labels),
        *(
            VIEWPOINT.filter(pl.col(f"{label}_count") > 0).n_unique().alias(f"{label}_n_views")
            for label in labels
        ),
    )
    for label in labels:
        own = counts.filter(label=label).drop("label", "is_posed")
        own = own.rename({"count": f"{label}_count", "method": f"{label}_count_method"})
        largest = pl.col("area_px").max().alias(f"{label}_max_box_area_px")
        areas = detections.filter(label=label).group_by("day").agg(largest)
        days = days.join(own, on="day", how="left").join(areas, on="day", how="left")
    return days.sort("day")


def daily_traits(views: pl.DataFrame, volumes: pl.DataFrame, main_view: str) -> pl.DataFrame:
    """Views in which no plant was found count only on a day when none shows one."""
    working_px = pl.col("height") / pl.col("copy_height")
    is_at_top = pl.col("plant_y_min_px") < pl.col("region_top_px").fill_null(0) + working_px
    sides = (
        comparable(views.filter(view=main_view))
        .group_by("day")
        .agg(
            *(getattr(pl.col(name), how)() for name, how in DAILY_TRAITS.items()),
            pl.col("plant_out_of_frame", "scale_epoch").max(),
            plant_cut_at_top=(pl.col("plant_out_of_frame") & is_at_top).any(),
        )
    )
    tops = (
        comparable(views.filter(view="top"))
        .group_by("day")
        .agg(
            plant_top_area_px=pl.col("plant_area_px").mean(),
            plant_top_area_mm2=pl.col("plant_area_mm2").mean(),
        )
    )
    hulls = volumes.group_by("day").agg(
        hull_volume_px=pl.col("volume").filter(unit="px").mean(),
        hull_volume_mm3=pl.col("volume").filter(unit="mm").mean(),
    )
    days = sides.join(tops, on="day", how="full", coalesce=True).join(hulls, on="day", how="left")
    # IAP's volume, which needs both kinds of view.
    has_sides = pl.when(main_view == "side")
    return days.with_columns(
        digital_biomass_px=has_sides.then(
            pl.col("plant_area_px") * pl.col("plant_top_area_px").sqrt()
        ),
        digital_biomass_mm3=has_sides.then(
            pl.col("plant_area_mm2") * pl.col("plant_top_area_mm2").sqrt()
        ),
    )


def comparable(views: pl.DataFrame) -> pl.DataFrame:
    """Of each day's views, those at its commonest scale that show the plant."""
    epoch, found = pl.col("scale_epoch"), pl.col("plant_found").fill_null(False)
    return views.filter(epoch == epoch.mode().max().over("day")).filter(
        found | ~found.any().over("day")
    )
