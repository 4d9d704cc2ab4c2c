"""Doubts about what the detector saw."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from anthesis.limits import MAX_BOXES_PER_IMAGE, NEARLY_MAX_BOXES
from anthesis.quality.catalogue import flagged
from anthesis.quality.wording import VIEW_NAME, percent

_SURE_SCORE = 0.5
_UNSURE_SHARE = 0.5
_LEAST_BOXES = 30
_LEAST_VIEWS = 3  # for one view to be outvoted
_COUNT_SPREAD = 4  # the fullest side view over the emptiest; leaves hide far less
_LEAST_COUNT_GAP = 8


def sighting_flags(tables: Mapping[str, pl.DataFrame], label: str) -> Iterator[pl.DataFrame]:
    yield _weak_first_sightings(tables, label)
    yield _unequal_counts(tables["views"], label)


def detector_flags(views: pl.DataFrame, detections: pl.DataFrame) -> pl.DataFrame:
    """On plants like those it learnt from, a detector gives few middling scores."""
    n_dropped = int(views["n_doubtful_boxes"].sum())
    n_unsure = n_dropped + int((detections["score"] < _SURE_SCORE).sum())
    boxes = pl.DataFrame({"n": [n_dropped + detections.height], "n_unsure": [n_unsure]})
    share = pl.col("n_unsure") / pl.col("n")
    reason = pl.format(
        "{} of its {} candidate boxes have a doubtful score. Check a few plants' pages, and "
        "fine-tune it on images of this experiment.",
        percent(share),
        "n",
    )
    unsure = boxes.filter(pl.col("n") >= _LEAST_BOXES, share > _UNSURE_SHARE)
    return flagged(unsure, "unsure_detector", reason)


def box_limit_flags(views: pl.DataFrame, labels: Sequence[str]) -> pl.DataFrame:
    """`labels` are one detector's, and share its limit."""
    n_boxes = pl.sum_horizontal(f"{label}_count" for label in labels)
    reason = pl.format(
        "The image has {} boxes, and a detector keeps at most {}, so its count may be too low.",
        n_boxes,
        pl.lit(f"{MAX_BOXES_PER_IMAGE:,}"),
    )
    return flagged(views.filter(n_boxes >= NEARLY_MAX_BOXES), "too_many_boxes", reason)


def _weak_first_sightings(tables: Mapping[str, pl.DataFrame], label: str) -> pl.DataFrame:
    """A day that a scientist has set is not doubted."""
    event = f"first_{label}"
    overruled = tables["corrections"].filter(action="set", event=event)
    firsts = tables["events"].filter(event=event).join(overruled, on="plant_id", how="anti")
    sighted = pl.col(f"{label}_n_views")
    days = (
        tables["trajectories"]
        .filter(sighted.is_not_null())
        .select(
            *("plant_id", "day", "n_views", sighted),
            next_day=pl.col("day").shift(-1).over("plant_id", order_by="day"),
            next_sighted=sighted.shift(-1).over("plant_id", order_by="day"),
        )
    )
    scores = tables["detections"].filter(label=label).group_by("plant_id", "day")
    firsts = days.join(firsts, on=["plant_id", "day"], how="semi").join(
        scores.agg(pl.col("score").max()), on=["plant_id", "day"], how="left"
    )
    is_outvoted = (sighted == 1) & (pl.col("n_views") >= _LEAST_VIEWS)
    # A faint sighting that the very next day bears out is at worst one day early.
    is_confirmed = (pl.col("next_day") == pl.col("day") + 1).fill_null(False)
    reason = (
        pl.when(pl.col("next_sighted") == 0)
        .then(pl.format("On day {} no view shows it again.", "next_day"))
        .when(is_outvoted, pl.col("next_sighted") == 1)
        .then(pl.format("Only one of {} views shows it, on that day and the next.", "n_views"))
        .when(sighted == 1, pl.col("score") < _SURE_SCORE, ~is_confirmed)
        .then(pl.format("One view shows it, with a score of {}.", pl.col("score").round(2)))
    )
    weak = firsts.with_columns(doubt=reason).drop_nulls("doubt")
    return flagged(weak, "weak_first_flower", f"The first {label} may be false. " + pl.col("doubt"))


def _unequal_counts(views: pl.DataFrame, label: str) -> pl.DataFrame:
    count = pl.col(f"{label}_count")
    sides = views.filter(count.is_not_null(), view="side").select(
        "plant_id", "day", "snapshot", count, name=VIEW_NAME
    )
    sides = sides.sort(count, "name")
    visits = sides.group_by("plant_id", "day", "snapshot").agg(
        low=count.first(),
        high=count.last(),
        low_name=pl.col("name").first(),
        high_name=pl.col("name").last(),
    )
    low, high = pl.col("low"), pl.col("high")
    reason = pl.format(
        "The {} count is {} from {}, but {} from {}.",
        *(pl.lit(label), high, "high_name", low, "low_name"),
    )
    odd = visits.filter(high > _COUNT_SPREAD * low, high - low >= _LEAST_COUNT_GAP)
    return flagged(odd, "views_disagree", reason)
