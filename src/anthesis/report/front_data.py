"""What the experiment's page shows."""

import polars as pl

from anthesis.quality.coverage import colour_images, is_excluded
from anthesis.report.encoding import columns_json
from anthesis.report.plant_data import shared_data, shown_plants
from anthesis.report.run import Run, Tables

_MOST_ENTRIES_PER_FLAG = 200  # the rest are in the table


def front_data(tables: Tables, growth: pl.DataFrame, run: Run) -> dict[str, object]:
    """`growth` has plant_id, day and the daily traits, null where a value is not to be used."""
    quality, images = tables["quality"], tables["images"]
    flags = quality.group_by("plant_id").agg(
        n_flags=pl.len(), flagged_days=pl.col("day").drop_nulls().unique().sort()
    )
    plants = shown_plants(tables, run)
    for part in (flags, _days(tables, growth, run)):
        plants = plants.join(part, on="plant_id", how="left", maintain_order="left")
    plants = plants.with_columns(
        pl.col("n_flags").fill_null(0), pl.col("flagged_days").fill_null([])
    )
    totals = quality.group_by("flag", maintain_order=True).agg(
        pl.col("severity").first(), n_entries=pl.col("plant_id").n_unique()
    )
    return shared_data(tables, run) | {
        "growthTraits": list(run.growth_traits),
        "run": run.name,
        "started": run.started.isoformat(timespec="minutes"),
        "newImages": run.new_images,
        "newFlags": run.new_flags,
        "newlyFlowered": list(run.newly_flowered),
        "statuses": dict(images["status"].value_counts().sort("status").iter_rows()),
        "plants": columns_json(plants),
        "flags": columns_json(_flag_entries(quality)),
        "flagTotals": columns_json(totals),
        "corrections": columns_json(tables["corrections"]),
        **_genetics(tables),
    }


def _days(tables: Tables, growth: pl.DataFrame, run: Run) -> pl.DataFrame:
    """Each plant's days, as lists. A day whose images all failed has no count."""
    key = ["plant_id", "day"]
    days = colour_images(tables["images"]).group_by(key).agg(excluded=is_excluded().any())
    analysed = tables["trajectories"].select(*key, "n_views", count=f"{run.label}_count")
    for part in (analysed, growth.select(*key, *run.daily_traits)):
        days = days.join(part, on=key, how="left")
    return (
        days.sort(key)
        .group_by("plant_id")
        .agg(
            *(pl.col(trait).round_sig_figs(4) for trait in run.daily_traits),
            days="day",
            views=pl.col("n_views").fill_null(0),
            counts="count",
            excluded_days=pl.col("day").filter("excluded"),
        )
    )


def _flag_entries(quality: pl.DataFrame) -> pl.DataFrame:
    """One for each flag and plant, with its latest day's reason."""
    entries = quality.group_by("flag", "plant_id", maintain_order=True).agg(
        pl.col("severity", "day", "reason").first(), n_more=pl.len() - 1
    )
    return entries.filter(pl.int_range(pl.len()).over("flag") < _MOST_ENTRIES_PER_FLAG)


def _genetics(tables: Tables) -> dict[str, object]:
    is_daily = pl.col("day").is_not_null()
    heritability = tables["heritability"].filter(pl.col("n_genotypes") > 0)
    values = tables["genotypes"].filter(~is_daily).drop_nulls("blue").sort("blue", "genotype")
    names = values["genotype"].unique().sort()
    rankings = values.group_by("treatment", "trait").agg(
        *("n", "n_censored", "n_corrected"),
        pl.col("blue").round_sig_figs(5),
        pl.col("blue_se").round_sig_figs(3),
        pl.col("genotype").cast(pl.Enum(names)).to_physical(),
    )
    traits = heritability.filter(~is_daily).select(
        "treatment", "trait", "h2_plant", "h2_cullis", "reason"
    )
    meanings = tables["dictionary"].filter(pl.col("column").is_in(traits["trait"].implode()))
    # A day on which few plants were imaged gives noise.
    is_full = pl.col("n_plants") >= pl.col("n_plants").max().over("treatment", "trait") / 2
    daily = heritability.filter(is_daily, is_full).select("treatment", "trait", "day", "h2_plant")
    return {
        "genotypeNames": names.to_list(),
        "rankings": columns_json(rankings.sort("treatment", "trait")),
        "heritability": columns_json(traits),
        "dailyHeritability": columns_json(daily),
        "traits": columns_json(
            meanings.filter(table="phenotypes").select("unit", "description", trait="column")
        ),
    }
