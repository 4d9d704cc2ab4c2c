"""All the rows that one plant gives to the tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import polars as pl

from anthesis.curves.plant import PlantCurves, fit_plant
from anthesis.geometry.calibration import Calibration
from anthesis.geometry.following import Followed, follow_organs
from anthesis.tables.column import schema_of
from anthesis.tables.frames import conform
from anthesis.timeline.catalogue import counted_labels, plant_tables, predicted_traits
from anthesis.timeline.extra_model import ExtraModel
from anthesis.timeline.flowering import Event, Look, Support, first_and_end
from anthesis.timeline.phenotypes import (
    flowering_phenotypes,
    largest_sizes,
    peak_event,
    since_first,
)
from anthesis.timeline.progress import daily_answers, onsets, progress_phenotypes, telling_views
from anthesis.timeline.trajectory import (
    VIEWPOINT,
    complete_views,
    daily_counts,
    daily_traits,
    imaged_days,
)


@dataclass(frozen=True)
class Method:
    labels: Sequence[str]  # the main detector's
    calibration: Calibration
    main_view: str = "side"
    growth_traits: Sequence[str] = ()
    models: Sequence[ExtraModel] = ()


@dataclass(frozen=True)
class Evidence:
    views: pl.DataFrame
    boxes: pl.DataFrame
    volumes: pl.DataFrame
    watering: pl.DataFrame
    corrections: pl.DataFrame


@dataclass(frozen=True)
class _Counted:
    """What one detector found of a plant, in the views that it ran on."""

    labels: Sequence[str]
    views: pl.DataFrame
    detections: pl.DataFrame
    followed: Followed
    days: pl.DataFrame


def describe_plant(evidence: Evidence, method: Method) -> dict[str, pl.DataFrame]:
    models = [model for model in method.models if model.kind != "detect"]
    area_labels = [label for model in models for label in model.area_labels]
    views = complete_views(
        evidence.views, evidence.boxes, method.labels, method.calibration, area_labels
    )
    counted = list(_count_organs(evidence, views, method))
    days = imaged_days(views)
    for part in (
        *(own.days for own in counted),
        daily_traits(views, evidence.volumes, method.main_view),
        *(daily_answers(model, telling_views(model, views)) for model in models),
    ):
        days = days.join(part, on="day", how="left", maintain_order="left")

    overruled = _set_by_hand(evidence.corrections, days["day"])
    events: dict[str, Event] = {}
    for own in counted:
        for label in own.labels:
            counts = own.followed.counts.filter(label=label)
            looks = _looks(own.views, own.detections.filter(label=label), counts)
            events |= _flowering_events(label, looks, own.days, overruled.get(f"first_{label}"))
    for model in models:
        events |= onsets(model, telling_views(model, views))
    fitted = _fit_curves(
        days, [name for own in counted for name in own.labels], events, evidence, method
    )
    events |= {row.pop("event"): Event(**row) for row in fitted.events.iter_rows(named=True)}
    events |= overruled

    excluded_days = evidence.corrections.filter(action="exclude")["day"].drop_nulls()
    is_sized = pl.col("trait").is_in(method.growth_traits)
    phenotypes: dict[str, object] = {
        **fitted.phenotypes,
        **largest_sizes(fitted.curves.filter(is_sized), days),
        "n_days": days.height,
        "first_imaged_day": days["day"][0],
        "last_imaged_day": days["day"][-1],
        "corrected": not evidence.corrections.is_empty(),
    }
    for own in counted:
        for label in own.labels:
            lives = own.followed.lives.filter(label=label)
            phenotypes |= flowering_phenotypes(label, own.days, events, lives)
    for model in models:
        is_one_scale = views.filter(view=model.area_view)["scale_epoch"].n_unique() == 1
        phenotypes |= progress_phenotypes(model, days, fitted.curves, events, is_one_scale)
    phenotypes |= {f"{name}_day": event.day for name, event in overruled.items()}
    event_rows = [
        {"event": name, **asdict(event), "corrected": name in overruled or len(excluded_days) > 0}
        for name, event in sorted(events.items())
    ]
    days = days.join(fitted.water, on="day", how="left", maintain_order="left")
    tables = {
        "detections": views.select("image_id").join(
            pl.concat(own.detections for own in counted), on="image_id", maintain_order="left_right"
        ),
        "views": views,
        "organs": pl.concat(own.followed.organs for own in counted),
        "organ_lives": pl.concat(own.followed.lives for own in counted),
        "trajectories": days.with_columns(corrected=pl.col("day").is_in(excluded_days.implode())),
        "curves": fitted.curves,
        "fits": fitted.fits,
        "events": pl.DataFrame(event_rows),
        "phenotypes": pl.DataFrame([phenotypes]),
    }
    plant_id = pl.repeat(views["plant_id"][0], pl.len())
    labels = [*method.labels, *counted_labels(method.models)]
    return {
        name: conform(tables[name].with_columns(plant_id=plant_id), schema_of(columns))
        for name, columns in plant_tables(labels, method.growth_traits, method.models).items()
    }


def _count_organs(evidence: Evidence, views: pl.DataFrame, method: Method) -> Iterator[_Counted]:
    """A view that a detector did not run on has a null count, and says nothing of its labels."""
    further = (counted_labels([model]) for model in method.models)
    for labels in filter(None, (method.labels, *further)):
        seen = views.drop_nulls(f"{labels[0]}_count")
        if seen.is_empty():
            continue
        boxes = evidence.boxes.filter(pl.col("label").is_in(labels))
        followed = follow_organs(
            seen.select(evidence.views.columns), boxes, method.calibration, labels
        )
        detections = boxes.with_columns(
            followed.organ_of_box,
            area_px=(pl.col("x_max") - pl.col("x_min")) * (pl.col("y_max") - pl.col("y_min")),
        )
        places = seen.select("image_id", "day", "view", "angle")
        detections = places.join(detections, on="image_id", maintain_order="left_right")
        days = daily_counts(seen, detections, followed.counts, labels)
        yield _Counted(labels, seen, detections, followed, days)


def _fit_curves(
    days: pl.DataFrame,
    labels: Sequence[str],
    events: Mapping[str, Event],
    evidence: Evidence,
    method: Method,
) -> PlantCurves:
    # A plant that has outgrown the frame would seem to have stopped growing.
    is_cut = pl.col("plant_cut_at_top")
    series: list[pl.Expr] = [pl.when(~is_cut).then(name) for name in method.growth_traits]
    for model in method.models:
        is_whole = ~is_cut.fill_null(False) | (model.area_view != method.main_view)
        series += [pl.when(is_whole).then(name) for name in predicted_traits([model])]
    series += [since_first(f"{label}_count", events[f"first_{label}"]) for label in labels]
    traits = [*method.growth_traits, *predicted_traits(method.models)]
    return fit_plant(days.with_columns(series), traits, labels, evidence.watering)


def _flowering_events(
    label: str, looks: list[Look], days: pl.DataFrame, set_first: Event | None
) -> dict[str, Event]:
    if set_first:
        start = math.inf if set_first.day is None else set_first.day
        looks = [
            look if look.day >= start else replace(look, sighted=frozenset()) for look in looks
        ]
    first, end = first_and_end(looks)
    first = set_first or first
    return {
        f"first_{label}": first,
        f"peak_{label}": peak_event(label, days, first),
        f"end_{label}": end,
    }


def _looks(views: pl.DataFrame, boxes: pl.DataFrame, counts: pl.DataFrame) -> list[Look]:
    """On a day counted in 3D, only a box that belongs to an organ is a sighting."""
    in_3d = counts.filter(method="3d")["day"].to_list()
    support = dict.fromkeys(counts.filter("is_posed")["day"], Support.LONE)
    support |= dict.fromkeys(in_3d, Support.MATCHED)
    counted = boxes.filter(pl.col("organ_id").is_not_null() | ~pl.col("day").is_in(in_3d))
    sighted = dict(counted.group_by("day").agg(VIEWPOINT).iter_rows())
    return [
        Look(
            day, frozenset(seen), frozenset(sighted.get(day, ())), support.get(day, Support.UNTRIED)
        )
        for day, seen in views.group_by("day").agg(VIEWPOINT).sort("day").iter_rows()
    ]


def _set_by_hand(corrections: pl.DataFrame, days: pl.Series) -> dict[str, Event]:
    events = {}
    for name, day in corrections.filter(action="set").select("event", "day").iter_rows():
        if day is None:
            events[name] = Event(None, days[-1], "not_yet")
        else:
            after_day = max((other for other in days if other < day), default=day - 1)
            events[name] = Event(day, after_day, "observed")
    return events
