"""One plant's days, summed up in single values."""

from collections.abc import Mapping
from dataclasses import asdict

import polars as pl

from anthesis.timeline.flowering import Event


def flowering_phenotypes(
    label: str, days: pl.DataFrame, events: Mapping[str, Event], lives: pl.DataFrame
) -> dict[str, object]:
    first, end = events[f"first_{label}"], events[f"end_{label}"]
    peak_count, peak_day = _peak(days, since_first(f"{label}_count", first))
    most_in_view, day_of_most = _peak(days, pl.col(f"{label}_count_max_view"))
    is_tracked = (days[f"{label}_count_method"] == "3d").any()
    opened = 0 if first.day is None else lives.filter(pl.col("last_day") >= first.day).height
    duration_days = None
    if first.status == "observed" and first.day is not None and end.day is not None:
        duration_days = end.day - first.day if end.day > first.day else None
    return {
        **onset_phenotypes(label, first),
        f"peak_{label}_count": peak_count,
        f"peak_{label}_day": peak_day,
        f"total_{label}_count": max(opened, peak_count) if is_tracked else None,
        f"end_{label}_day": end.day,
        f"{label}_duration_days": duration_days,
        f"first_{label}_detection_day": days.filter(pl.col(f"{label}_count_max_view") > 0)[
            "day"
        ].min(),
        f"peak_{label}_count_max_view": most_in_view,
        f"peak_{label}_day_max_view": day_of_most,
    }


def onset_phenotypes(label: str, first: Event) -> dict[str, object]:
    return {f"first_{label}_{part}": value for part, value in asdict(first).items()}


def peak_event(label: str, days: pl.DataFrame, first: Event) -> Event:
    """A count that is highest in the latest image may still be rising."""
    _, day = _peak(days, since_first(f"{label}_count", first))
    if day is None:
        return Event(None, days["day"][-1], "not_yet")
    after_day = max((other for other in days["day"] if other < day), default=None)
    if day == days["day"][-1]:
        return Event(None, after_day, "not_yet")
    return Event(day, after_day, "before_first_image" if after_day is None else "observed")


def largest_sizes(curves: pl.DataFrame, days: pl.DataFrame) -> dict[str, float]:
    """None for a plant that has outgrown the frame, and none in pixels across a change of scale."""
    is_one_scale = days["scale_epoch"].drop_nulls().n_unique() == 1
    largest = curves.filter(~pl.col("is_outlier")).group_by("trait").agg(pl.col("value").max())
    if days["plant_cut_at_top"].drop_nulls().tail(1).any():
        return {}
    return {
        f"max_{trait}": value
        for trait, value in largest.iter_rows()
        if is_one_scale or not trait.endswith("_px")
    }


def since_first(count: str, first: Event) -> pl.Expr:
    """Boxes from before the first flower were not borne out, and make no peak."""
    return pl.col(count) * (first.day is not None and pl.col("day") >= first.day)


def _peak(days: pl.DataFrame, count: pl.Expr) -> tuple[int, int | None]:
    """The highest count and its first day. A count of none has no day."""
    first_day = pl.col("day").filter(count == count.max(), count > 0).min()
    return days.select(count.max(), first_day).row(0)
