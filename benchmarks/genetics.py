"""Prints the figures of docs/genetics.md: `python -m benchmarks.genetics [PART ...]`.

The parts on real data need ANTHESIS_DATA, and `rapeseed_scores` needs R with lme4 and survival.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from anthesis.curves.growth import fit_growth
from anthesis.curves.plant import fit_plant
from anthesis.curves.smoothing import smooth_curve
from anthesis.genetics.analysis import analyse
from anthesis.genetics.exports import gwas_files
from anthesis.genetics.plant_table import read_plant_table
from tests.curves.trajectories import (
    DAYS,
    GROWTH_TRAITS,
    gompertz,
    greenhouse_plant,
    logistic,
    noisy,
)
from tests.genetics.panel import run_workflow
from tests.genetics.simulation import (
    INTERVALS,
    censoring_errors,
    gradient_errors,
    imaged,
    plant_days,
)

FIRST_FLOWER = "first_flower_day"
SEEDS = range(100, 120)


def data(name: str) -> Path:
    return Path(os.environ["ANTHESIS_DATA"]) / name


def fit_in_r(model: str, table: pl.DataFrame, *arguments: float) -> pl.DataFrame:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        table.write_csv(file.name)
        command = ["Rscript", Path(__file__).with_suffix(".R"), model, file.name]
        output = subprocess.check_output([*command, *map(str, arguments)])
    return pl.read_csv(output, schema_overrides={"genotype": pl.String})


def largest_differences(ours: pl.DataFrame, theirs: pl.DataFrame) -> str:
    keys = [name for name in ("trait", "genotype") if name in theirs.columns]
    both = theirs.join(ours, keys, suffix="_ours")
    assert both.height == theirs.height
    shares = {
        # A count's BLUE can be 0, which R gives to within rounding.
        name: ((both[f"{name}_ours"] - both[name]).abs() / both[name].abs().clip(1e-6)).max()
        for name in theirs.drop(keys).columns
    }
    return ", ".join(f"{name} {100 * share:.2g}%" for name, share in shares.items())


def rapeseed_scores() -> None:
    read = read_plant_table(data("rapeseed/scores.csv"), data("rapeseed/plants.csv"), "auto")
    assert read.rows["treatment"].n_unique() == 1
    found = analyse(read.rows, read.traits)
    ours = found.genotypes.join(found.heritability, "trait")
    theirs = fit_in_r("lme4", read.rows.select("genotype", *read.traits))
    print(f"against lme4, {len(read.traits)} traits: {largest_differences(ours, theirs)}")

    scored = read.rows.rename({FIRST_FLOWER: "y"}).drop_nulls("y")
    days = range(int(scored["y"].min()) - 1, int(scored["y"].quantile(0.7)) + 1, 2)
    plants = imaged(scored, days)
    found = analyse(plants, ["flower_day"], INTERVALS)
    fit = found.heritability.row(0, named=True)
    bounded = plants.filter(pl.col("flower_day").is_not_null().any().over("genotype"))
    theirs = fit_in_r("survival", bounded, fit["var_residual"] ** 0.5)
    print(
        f"against survreg, {fit['n_censored']} of {fit['n_plants']} plants censored, "
        f"{theirs.height} genotypes: {largest_differences(found.genotypes, theirs)}"
    )
    uncut = scored.group_by("genotype").agg(pl.col("y").mean())
    late = found.genotypes.filter(pl.col("n") == pl.col("n_censored")).join(uncut, "genotype")
    print(
        f"{late.height} genotypes with none in flower by day {days[-1]}: "
        f"predicted {late['blue'].mean():.1f}, scored {late['y'].mean():.1f}"
    )


def rapeseed_boxes() -> None:
    settings = {"detections": data("rapeseed/boxes.parquet"), "plants": data("rapeseed/plants.csv")}
    with tempfile.TemporaryDirectory() as folder:
        run_workflow(Path(folder), **settings)
        ours, fits = (
            pl.read_parquet(f"{folder}/results/tables/{name}.parquet").filter(trait=FIRST_FLOWER)
            for name in ("genotypes", "heritability")
        )
    print(fits.select("n_plants", "n_censored", "h2_plant", "h2_cullis").to_dicts())
    read = read_plant_table(data("rapeseed/scores.csv"), settings["plants"], "auto")
    by_eye = analyse(read.rows, [FIRST_FLOWER]).genotypes.select("genotype", by_eye="blue")
    both = ours.join(by_eye, "genotype").drop_nulls(["blue", "by_eye"])
    print(
        f"BLUEs of {both.height} genotypes against those by eye: "
        f"r {both.select(pl.corr('blue', 'by_eye')).item():.3f}, "
        f"mean difference {(both['blue'] - both['by_eye']).mean():.1f} days"
    )


def maize_pots() -> pl.DataFrame:
    return pl.read_parquet(data("trait-series/phenoarch-maize.parquet")).select(
        plant_id="pos",
        genotype="Genotype",
        treatment="Scenario",
        population="population",
        row="Row",
        column="Col",
        day=pl.col("Date").rank("dense").cast(pl.Int64),
        leaf_area="LeafArea",
    )


def trait_series() -> None:
    pots = maize_pots()
    theirs = pl.read_parquet(data("trait-series/phenoarch-maize-predictions.parquet")).select(
        "genotype",
        day="timeNumber",
        treatment=pl.col("geno.decomp").str.split("_").list.first(),
        population=pl.col("geno.decomp").str.split("_").list.last(),
        theirs="predicted.values",
    )
    ours = analyse(pots, ["leaf_area"]).genotypes
    both = ours.join(theirs, ["genotype", "treatment", "day"]).drop_nulls(["theirs", "raw_mean"])
    correlations = both.group_by("treatment", "population", "day").agg(
        pl.corr(name, "theirs") for name in ("raw_mean", "blue", "blup")
    )
    for name in ("raw_mean", "blue", "blup"):
        wins = (correlations[name] > correlations["raw_mean"]).sum()
        print(
            f"{name} against statgenHTP: median r {correlations[name].median():.4f}, "
            f"above the plain mean in {wins} of {correlations.height}"
        )


def bench_gradient() -> None:
    print("RMS error of BLUEs, days:", pl.DataFrame(map(gradient_errors, SEEDS)).mean().to_dicts())


def censoring() -> None:
    print(
        "bias of genotype values, days:",
        pl.DataFrame(map(censoring_errors, SEEDS)).mean().to_dicts(),
    )


def speed() -> None:
    for n_plants in (672, 6720):
        table, traits = plant_days(0, n_plants // 3, n_days=60, n_traits=20)
        start = time.process_time()
        found = analyse(table, traits)
        fitted = time.process_time()
        gwas_files(found, table, None)
        print(
            f"{n_plants} plants x 60 days x 20 traits: {fitted - start:.1f} CPU s to fit, "
            f"{time.process_time() - fitted:.1f} to export, "
            f"{found.heritability['reason'].count()} fits with a reason"
        )


def curve_accuracy() -> None:
    """Each plant is fitted as on every fourth night, to see what is claimed mid-experiment."""
    rng, misses, flags = np.random.default_rng(100), [], []
    for shape, rate_share in [(logistic, 1 / 4), (gompertz, 1 / np.e)] * 100:
        steepness, midpoint = rng.uniform(0.12, 0.3), rng.uniform(20, 35)
        values = noisy(shape(DAYS, 1000, steepness, midpoint), rng, share=0.05)
        is_fault = rng.random(len(DAYS)) < 0.03
        values[is_fault] *= rng.choice([0.3, 2], is_fault.sum())
        for n_days in range(12, len(DAYS) + 1, 4):
            curve = smooth_curve(DAYS[:n_days].astype(float), values[:n_days])
            fit = fit_growth(curve)
            misses.append(
                {
                    "n_days": n_days,
                    "plateau": fit.plateau and fit.plateau / 1000 - 1,
                    "max_rate": fit.max_rate and fit.max_rate / (1000 * steepness * rate_share) - 1,
                    "max_rate_day": fit.max_rate_day and fit.max_rate_day - midpoint,
                }
            )
        is_visible = shape(DAYS, 1, steepness, midpoint) > 0.05
        flags.append(pl.DataFrame({"fault": is_fault, "flag": curve.is_outlier}).filter(is_visible))
    table = pl.DataFrame(misses, infer_schema_length=None)
    for miss in table.drop("n_days"):
        given = miss.filter(table["n_days"] == len(DAYS)).is_not_null().mean()
        print(
            f"{miss.name}: given for {given:.0%} on the last day; error on any day: "
            f"median {miss.abs().median():.3f}, 95th percentile {miss.abs().quantile(0.95):.3f}"
        )
    print("share flagged:", dict(pl.concat(flags).group_by("fault").mean().rows()))


def curve_speed() -> None:
    plants = [greenhouse_plant(seed) for seed in range(200)]
    start = time.process_time()
    for trajectory, watering in plants:
        fit_plant(trajectory, GROWTH_TRAITS, ["flower"], watering)
    cpu_ms = 1000 * (time.process_time() - start) / len(plants)
    print(f"fit_plant, 60 days x {len(GROWTH_TRAITS)} traits: {cpu_ms:.1f} CPU ms")


def main() -> None:
    parts = [bench_gradient, censoring, curve_accuracy, curve_speed, speed]
    if "ANTHESIS_DATA" in os.environ:
        parts = [rapeseed_scores, rapeseed_boxes, trait_series, *parts]
    for part in parts:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()


if __name__ == "__main__":
    main()
