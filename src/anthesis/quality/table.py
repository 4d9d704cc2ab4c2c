"""The `quality` table."""

from collections.abc import Mapping, Sequence

import polars as pl

from anthesis.quality.catalogue import FLAGS
from anthesis.quality.coverage import coverage_flags
from anthesis.quality.frames import frame_flags
from anthesis.quality.sightings import box_limit_flags, detector_flags, sighting_flags
from anthesis.quality.sizes import size_flags, zoom_flags


def quality_table(
    tables: Mapping[str, pl.DataFrame],
    labels: Sequence[str],
    further_labels: Sequence[str] = (),
    labels_by_detector: Sequence[Sequence[str]] = (),
) -> pl.DataFrame:
    """Worst first, and within a flag the latest day first. `labels` are the main detector's.

    `labels_by_detector` is of those that ran here: boxes from a table have no limit.
    """
    images, views = tables["images"], tables["views"]
    bad_frames = pl.concat(frame_flags(views))
    # A bad frame spoils its mask, and would be flagged again for that.
    sound = views.join(bad_frames, on="image_id", how="anti").join(
        images.select("image_id", "width", "height"), on="image_id"
    )
    flags = [
        bad_frames,
        *coverage_flags(images),
        *size_flags(sound, tables["trajectories"]),
        zoom_flags(tables["cameras"]),
        *(rows for label in (*labels, *further_labels) for rows in sighting_flags(tables, label)),
        detector_flags(views, tables["detections"].filter(pl.col("label").is_in(labels))),
        *(box_limit_flags(views, own) for own in labels_by_detector),
    ]
    rank = pl.col("flag").cast(pl.Enum(list(FLAGS)))
    return pl.concat(flags).sort(rank, -pl.col("day"), "plant_id", "reason", "image_id")


def flag_counts(quality: pl.DataFrame) -> dict[str, int]:
    return dict(quality.group_by("flag", maintain_order=True).len().iter_rows())
