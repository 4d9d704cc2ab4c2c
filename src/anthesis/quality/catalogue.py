"""The flags, worst first, and the columns of the `quality` table."""

from typing import NamedTuple

import polars as pl

from anthesis.tables.column import Column, schema_of
from anthesis.tables.frames import conform


class Flag(NamedTuple):
    severity: str
    title: str


FLAGS = {
    "unsure_detector": Flag("high", "The detector is unsure"),
    "too_many_boxes": Flag("high", "Too many to count"),
    "empty_pot": Flag("high", "Empty pot"),
    "size_jump": Flag("high", "Jump in size"),
    "weak_first_flower": Flag("high", "Weak first sighting"),
    "zoom_change": Flag("medium", "Change of zoom"),
    "unreadable_image": Flag("medium", "Unreadable image"),
    "dark_frame": Flag("medium", "Dark frame"),
    "blown_out_frame": Flag("medium", "Blown-out frame"),
    "blurred_frame": Flag("medium", "Blurred frame"),
    "views_disagree": Flag("medium", "Views disagree"),
    "outgrew_frame": Flag("medium", "Out of frame at the top"),
    "missing_view": Flag("low", "Missing view"),
    "missing_day": Flag("low", "Missed round"),
    "cut_at_side": Flag("low", "Out of frame at the side"),
}

QUALITY = (
    Column("flag", str, "", f"One of {', '.join(FLAGS)}."),
    Column("severity", str, "", "high, medium or low. Rows are in that order."),
    Column("plant_id", str, "", "The plant; null for a flag on the whole experiment."),
    Column("day", int, "day", "The day that needs a look."),
    Column("image_id", str, "", "The image, where the flag is about one."),
    Column("reason", str, "", "What was seen."),
)


def flagged(rows: pl.DataFrame, flag: str, reason: pl.Expr) -> pl.DataFrame:
    """One row of `quality` for each of `rows`, which give plant_id, day and image_id if known."""
    rows = rows.with_columns(
        flag=pl.lit(flag), severity=pl.lit(FLAGS[flag].severity), reason=reason
    )
    return conform(rows, schema_of(QUALITY))
