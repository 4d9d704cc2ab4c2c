"""Which images of a run would teach a detector the most."""

import numpy as np
import polars as pl

from anthesis.arrays import Array

# Each sign is from 0 to 1, and adds to an image's worth.
_SIGNS = {
    "doubt": "low confidence",
    "disagreement": "views disagree",
    "onset": "around first flower",
}
_SPREAD = "spread over plants and days"
_SIGN_WORTH_NAMING = 0.3
_WORTH_WITHOUT_SIGNS = 0.2
_EMPTY_POT_SHARE = 0.1
# The share of its worth that an image keeps for each chosen one that is like it in this way.
_KEPT_FOR_PLANT, _KEPT_FOR_PLANT_DAY, _KEPT_FOR_DAY, _KEPT_FOR_CAMERA = 0.6, 0.2, 0.8, 0.97
_ALIKE_SHARE_OF_DAYS = 0.05


def with_signs(views: pl.DataFrame, boxes: pl.DataFrame, onsets: pl.DataFrame) -> pl.DataFrame:
    """`boxes` have a score and a threshold each; `onsets` are rows of the events table."""
    for sign in (_doubt(boxes), _disagreement(views, boxes), _onset(views, onsets)):
        views = views.join(sign, on="image_id", how="left")
    return views.with_columns(pl.col(*_SIGNS).fill_null(0)).sort("image_id")


def _doubt(boxes: pl.DataFrame) -> pl.DataFrame:
    """Highest when a score lies on the threshold, and no other box of the image is a clear case."""
    scores, thresholds = (pl.col(name).clip(0.01, 0.99) for name in ("score", "threshold"))
    log_odds = (scores / (1 - scores) * (1 - thresholds) / thresholds).log()
    nearness = (-(log_odds**2) / 2).exp()
    return boxes.group_by("image_id").agg(
        doubt=(nearness.max() * (1 + nearness.mean()) / 2).round(6)
    )


def _disagreement(views: pl.DataFrame, boxes: pl.DataFrame) -> pl.DataFrame:
    """How far a view's count is from those of the plant's other views on that day."""
    counted = boxes.filter(pl.col("score") >= pl.col("threshold"))
    counts = counted.group_by("image_id", "label").len("count")
    day, count = ["plant_id", "day", "label"], pl.col("count").fill_null(0).cast(pl.Float64)
    places = views.select("image_id", "plant_id", "day")
    seen = places.join(counts, on="image_id").select(day).unique()
    others = (count.sum().over(day) - count) / (pl.len().over(day) - 1)
    gap = ((count - others).abs() / (count.max().over(day) + 1)).fill_nan(0)
    return (
        places.join(seen, on=["plant_id", "day"])
        .join(counts, on=["image_id", "label"], how="left")
        .with_columns(disagreement=gap)
        .group_by("image_id")
        .agg(pl.col("disagreement").max())
    )


def _onset(views: pl.DataFrame, onsets: pl.DataFrame) -> pl.DataFrame:
    """Highest on the two days between which a plant flowered, since they set its date."""
    onsets = onsets.filter(status="observed").select("plant_id", "after_day", by_day="day")
    days_away = pl.max_horizontal(
        pl.col("after_day") - pl.col("day"), pl.col("day") - pl.col("by_day"), 0
    )
    return views.join(onsets, on="plant_id").group_by("image_id").agg(onset=0.5 ** days_away.min())


def choose(views: pl.DataFrame, is_proposed: Array, count: int) -> pl.DataFrame:
    """Up to `count` rows of `with_signs`, best first, each with its `reason`.

    Each choice, those of earlier rounds included, lowers the worth of the images like it.
    """
    plants, cameras = (
        views.select(pl.struct(columns).rank("dense")).to_series().to_numpy()
        for columns in (["plant_id"], ["view", "angle"])
    )
    days = views["day"].to_numpy().astype(float)
    span_days = max(np.ptp(days), 1)
    # Where the model sees nothing, older plants are the likelier to bear what it misses.
    worth = _WORTH_WITHOUT_SIGNS * (1 + (days - days.min()) / span_days) / 2
    worth += views.select(pl.sum_horizontal(*_SIGNS)).to_series().to_numpy()
    worth *= np.where(views["plant_found"].fill_null(True), 1, _EMPTY_POT_SHARE)
    log_worth = np.log(worth)

    def take(row: int) -> None:
        is_near = np.exp(-(((days - days[row]) / (_ALIKE_SHARE_OF_DAYS * span_days)) ** 2))
        same_plant = plants == plants[row]
        log_worth[:] += (
            np.log(_KEPT_FOR_PLANT) * same_plant
            + np.log(_KEPT_FOR_PLANT_DAY) * same_plant * is_near
            + np.log(_KEPT_FOR_DAY) * is_near
            + np.log(_KEPT_FOR_CAMERA) * (cameras == cameras[row])
        )
        log_worth[row] = -np.inf

    for row in np.flatnonzero(is_proposed).tolist():
        take(row)
    chosen = []
    for _ in range(min(count, int((~is_proposed).sum()))):
        chosen.append(int(log_worth.argmax()))
        take(chosen[-1])
    reasons = [
        pl.when(pl.col(sign) >= _SIGN_WORTH_NAMING).then(pl.lit(words))
        for sign, words in _SIGNS.items()
    ]
    reason = pl.concat_str(reasons, separator="; ", ignore_nulls=True).replace("", _SPREAD)
    return views[chosen].with_columns(reason=reason)
