"""A classifier's, regressor's or segmenter's answers, from views to days to single values."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from anthesis.timeline.extra_model import ExtraModel
from anthesis.timeline.flowering import Event, Look, first_and_end
from anthesis.timeline.phenotypes import onset_phenotypes
from anthesis.timeline.trajectory import VIEWPOINT, comparable


def best_class(model: ExtraModel) -> pl.Expr:
    """From the columns of its scores, in the model's own spelling."""
    number = pl.concat_list(model.traits).list.arg_max()
    name = number.replace_strict(dict(enumerate(model.card.labels)), default=None)
    return name.cast(pl.String).alias(model.class_column)


def telling_views(model: ExtraModel, views: pl.DataFrame) -> pl.DataFrame:
    """A classifier or a regressor also answers for a bare pot or an unlit frame.

    So a view without a plant is left out if the plant shows on that day or later. Otherwise it
    stays, since the plant may have died, or be one that the mask cannot find.
    """
    if model.kind == "segment":
        return views
    seen = views.drop_nulls(model.traits[0])
    is_bare = ~pl.col("plant_found").fill_null(True)
    last_shown = pl.col("day").filter(pl.col("plant_found")).max()
    return seen.filter(~(is_bare & (pl.col("day") <= last_shown)).fill_null(False))


def daily_answers(model: ExtraModel, views: pl.DataFrame) -> pl.DataFrame:
    """A row for each day. It is null where the model analysed no view."""
    days = views.group_by("day").agg(
        *(pl.col(trait).mean() for trait in model.traits),
        *(
            pl.when(pl.col(model.trait(label)).is_not_null().any())
            .then(VIEWPOINT.filter(_is_sighted(model, label)).n_unique())
            .alias(f"{label}_n_views")
            for label in model.onset_labels
        ),
    )
    if model.kind == "classify":
        return days.with_columns(best_class(model))
    areas = [f"{label}_area_{unit}" for label in model.area_labels for unit in ("px", "mm2")]
    if not areas:
        return days
    alike = comparable(views.filter(view=model.area_view).drop_nulls(areas[0]))
    return days.join(alike.group_by("day").agg(pl.col(areas).mean()), on="day", how="left")


def onsets(model: ExtraModel, views: pl.DataFrame) -> dict[str, Event]:
    """By the rule of the first flower, over the views that the model analysed."""
    events = {}
    for label in model.onset_labels:
        days = (
            views.drop_nulls(model.trait(label))
            .group_by("day")
            .agg(seen=VIEWPOINT, sighted=VIEWPOINT.filter(_is_sighted(model, label)))
        )
        looks = [Look(d, frozenset(a), frozenset(b)) for d, a, b in days.sort("day").iter_rows()]
        if looks:
            events[f"first_{label}"] = first_and_end(looks)[0]
    return events


def progress_phenotypes(
    model: ExtraModel,
    days: pl.DataFrame,
    curves: pl.DataFrame,
    events: Mapping[str, Event],
    is_one_scale: bool,
) -> dict[str, object]:
    """`days` are in order. Those that are outliers in `curves` give no highest or final value."""
    phenotypes: dict[str, object] = {}
    for column in model.columns("views"):
        outliers = curves.filter("is_outlier", trait=column.name)
        sound = days.join(outliers, on="day", how="anti", maintain_order="left")
        values = sound[column.name].drop_nulls()
        if len(values) and (is_one_scale or "px" not in column.unit):
            phenotypes |= {f"max_{column.name}": values.max(), f"final_{column.name}": values[-1]}
    for label in model.onset_labels:
        if first := events.get(f"first_{label}"):
            phenotypes |= onset_phenotypes(label, first)
        day, value = days.select("day", model.trait(label)).drop_nulls().to_numpy().T
        if len(day) > 1:
            area = float(np.trapezoid(value, day))
            phenotypes |= {f"{label}_audpc": area, f"{label}_audpc_per_day": area / np.ptp(day)}
    return phenotypes


def _is_sighted(model: ExtraModel, label: str) -> pl.Expr:
    """Without a threshold, a view shows the class that scores highest."""
    least = pl.max_horizontal(model.traits) if model.threshold is None else model.threshold
    return pl.col(model.trait(label)) >= least
