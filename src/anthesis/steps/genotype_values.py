"""Which of a run's columns go to the genetics, and with what design."""

from collections.abc import Mapping

import polars as pl

from anthesis.dictionary import DESIGN
from anthesis.planning.plan import Plan
from anthesis.tables.column import for_labels
from anthesis.timeline.catalogue import BY_THE_PAPER, COVERAGE, plant_tables, predicted_traits

_BOUNDS = ("after_day", "day", "status")


def genotype_values(tables: Mapping[str, pl.DataFrame], plan: Plan) -> dict[str, pl.DataFrame]:
    # Here, since `publish` needs only `plant_days`, and SciPy is slow to import.
    from anthesis.genetics.analysis import analyse

    plants, intervals = _with_intervals(_analysed_plants(tables), tables["events"])
    days = plant_days(tables, plan)
    fits = [
        analyse(plants, _plant_traits(plants, tables, plan), intervals),
        analyse(days, [name for name in _daily_traits(plan) if days[name].is_not_null().any()]),
    ]
    # Counted before excluded plants are dropped, since an exclusion is a correction too.
    corrected = _with_text_design(tables["phenotypes"]).filter("corrected").drop_nulls("genotype")
    values = {}
    for name, key in (("genotypes", ["genotype", "treatment"]), ("heritability", ["treatment"])):
        counts = corrected.group_by(key).agg(n_corrected=pl.len().cast(pl.Int64))
        rows = pl.concat(getattr(fit, name) for fit in fits)
        rows = rows.join(counts, on=key, how="left", nulls_equal=True, maintain_order="left")
        values[name] = rows.with_columns(pl.col("n_corrected").fill_null(0))
    return values


def plant_days(tables: Mapping[str, pl.DataFrame], plan: Plan) -> pl.DataFrame:
    """The main daily traits with the design. Outliers, and sizes that do not compare, are null."""
    days = tables["trajectories"].select(
        "plant_id", "day", "date", "scale_epoch", "plant_cut_at_top", *_daily_traits(plan)
    )
    outliers = (
        tables["curves"].filter("is_outlier").group_by("plant_id", "day").agg(outliers="trait")
    )
    days = days.join(outliers, on=["plant_id", "day"], how="left", maintain_order="left")
    is_one_scale = pl.col("scale_epoch").drop_nulls().n_unique().over("day") <= 1
    days = days.with_columns(
        pl.when(
            _is_sound(name),
            ~pl.col("plant_cut_at_top"),
            is_one_scale | plan.is_metric,
        ).then(name)
        for name in plan.growth_traits
    )
    days = days.with_columns(pl.when(_is_sound(n)).then(n) for n in predicted_traits(plan.models))
    plants = _analysed_plants(tables)
    design = plants.select("plant_id", *(c.name for c in DESIGN if c.name in plants.columns))
    return design.join(days.drop("outliers", "scale_epoch", "plant_cut_at_top"), on="plant_id")


def _is_sound(trait: str) -> pl.Expr:
    return ~pl.col("outliers").list.contains(trait).fill_null(False)


def _daily_traits(plan: Plan) -> list[str]:
    counts = (f"{label}_count" for label in plan.detector.labels)
    return [*counts, *plan.growth_traits, *(name for m in plan.models for name in m.traits)]


def _analysed_plants(tables: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    return _with_text_design(tables["phenotypes"]).filter(pl.col("n_days") > 0)


def _with_text_design(plants: pl.DataFrame) -> pl.DataFrame:
    absent = [name for name in ("genotype", "treatment") if name not in plants.columns]
    return plants.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)


def _plant_traits(
    plants: pl.DataFrame, tables: Mapping[str, pl.DataFrame], plan: Plan
) -> list[str]:
    labels = plan.labels
    # The paper's rules are there for comparison. They carry no censoring, so they are not fitted.
    left_out = {column.name for column in for_labels((*BY_THE_PAPER, *COVERAGE), labels)}
    # A duration is known first for the plants that finish first, which would bias it.
    durations = (f"{label}_duration_days" for label in labels)
    left_out |= {name for name in durations if plants[name].has_nulls()}
    is_one_scale = tables["trajectories"]["scale_epoch"].drop_nulls().n_unique() <= 1
    return [
        column.name
        for column in plant_tables(labels, plan.growth_traits, plan.models)["phenotypes"]
        if column.kind in (int, float)
        and column.name not in left_out
        and not column.name.endswith("_after_day")
        and (is_one_scale or "px" not in column.unit)
        and (plants[column.name].is_not_null().any() or column.name.startswith("first_"))
    ]


def _with_intervals(
    plants: pl.DataFrame, events: pl.DataFrame
) -> tuple[pl.DataFrame, dict[str, tuple[str, str, str]]]:
    """Each event's bounds as columns, under names that no sheet's column can have."""
    intervals = {}
    for event in events["event"].unique().sort():
        names = after_day, day, status = tuple(f"{event} {bound}" for bound in _BOUNDS)
        own = events.filter(event=event).select(
            "plant_id", **dict(zip(names, _BOUNDS, strict=True))
        )
        plants = plants.join(own, on="plant_id", how="left", maintain_order="left")
        intervals[f"{event}_day"] = (after_day, day, status)
    return plants, intervals
