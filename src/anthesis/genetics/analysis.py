"""Genotype values and heritabilities for every treatment, day and trait of a table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from anthesis.arrays import Array
from anthesis.errors import UserError
from anthesis.genetics import catalogue
from anthesis.genetics.censored import Intervals
from anthesis.genetics.design import Axis, Plants
from anthesis.genetics.result import Genetics
from anthesis.genetics.trial import Trial
from anthesis.tables.column import schema_of

STATUSES = ("observed", "before_first_image", "not_yet")
_GENOTYPES = schema_of(catalogue.GENOTYPES)
_HERITABILITY = schema_of(catalogue.HERITABILITY)


def analyse(
    table: pl.DataFrame,
    traits: Sequence[str],
    intervals: Mapping[str, tuple[str, str, str]] | None = None,
) -> Genetics:
    """Fit each trait in each treatment, and on each day if `table` has a `day` column.

    `intervals` maps a trait that is an event's day to the names of its (after_day, day, status)
    columns. Such a trait gets the censored model. Plants without a genotype are left out.
    """
    genotypes, heritability = [_GENOTYPES.to_frame()], []
    for key, names, trial, rows in _trials(_prepared(table)):
        for trait in dict.fromkeys(traits):
            fit = trial.fit(*_observations(rows, trait, (intervals or {}).get(trait)))
            genotypes.append(_genotype_rows(key | {"trait": trait}, names, fit.genotypes))
            heritability.append(key | {"trait": trait} | fit.heritability)
    order = ["treatment", "trait", "day"]
    return Genetics(
        pl.concat(genotypes).fill_nan(None).sort(*order, "genotype"),
        pl.DataFrame(heritability, _HERITABILITY).fill_nan(None).sort(order),
    )


def _prepared(table: pl.DataFrame) -> pl.DataFrame:
    """Every design column present, and rows in an order that does not depend on the input's."""
    optional = ("genotype", "treatment", "block", "day")
    table = table.with_columns(pl.lit(None).alias(n) for n in optional if n not in table.columns)
    table = table.with_columns(
        pl.col("genotype", "treatment", "block").cast(pl.String), pl.col("day").cast(pl.Int64)
    )
    repeated = table.filter(pl.struct("plant_id", "day").is_duplicated())
    if repeated.height:
        plant_id, day = repeated.select("plant_id", "day").row(0)
        when = "" if day is None else f" on day {day}"
        raise UserError(
            f'Plant "{plant_id}" has more than one row{when}, and they would count as replicates. '
            "Keep one row per plant, or per plant and `day`."
        )
    return table.sort("treatment", "genotype", "plant_id")


def _trials(
    table: pl.DataFrame,
) -> Iterator[tuple[dict[str, Any], pl.Series, Trial, pl.DataFrame]]:
    """Each treatment and day: its key, the treatment's genotypes, its plants and their rows."""
    for (treatment,), treated in table.group_by("treatment"):
        sown = treated.drop_nulls("genotype").group_by("genotype", maintain_order=True)
        names, n_sown = sown.agg(pl.col("plant_id").n_unique().cast(pl.Int64)).get_columns()
        for (day,), rows in treated.group_by("day"):
            rows = rows.drop_nulls("genotype")
            plants = Plants(
                genotype=names.search_sorted(rows["genotype"]).to_numpy().astype(int),
                block=rows["block"].rank("dense").fill_null(0).to_numpy().astype(int),
                axes=tuple(_axis(rows[name]) for name in ("row", "column") if name in rows.columns),
            )
            yield (
                {"treatment": treatment, "day": day},
                names,
                Trial(plants, n_sown.to_numpy()),
                rows,
            )


def _axis(places: pl.Series) -> Axis:
    text = places.cast(pl.String)
    numbers = text.cast(pl.Float64, strict=False)
    is_numbered = numbers.null_count() == text.null_count()
    return Axis(places.name, _floats(numbers if is_numbered else text.rank("dense")), is_numbered)


def _floats(column: pl.Series) -> Array:
    values = column.cast(pl.Float64).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def _observations(
    rows: pl.DataFrame, trait: str, interval_columns: tuple[str, str, str] | None
) -> tuple[Array, Intervals | None]:
    if interval_columns is None:
        return _floats(rows[trait]), None
    after_name, day_name, status_name = interval_columns
    after_day, day = _floats(rows[after_name]), _floats(rows[day_name])
    status = rows[status_name].cast(pl.String).to_numpy()
    has_lower = ((status == "observed") | (status == "not_yet")) & ~np.isnan(after_day)
    has_upper = ((status == "observed") | (status == "before_first_image")) & ~np.isnan(day)
    lower, upper = np.where(has_lower, after_day, -np.inf), np.where(has_upper, day, np.inf)
    if (lower > upper).any():
        plant_id = rows["plant_id"][int(np.argmax(lower > upper))]
        raise UserError(
            f'Plant "{plant_id}": `{after_name}` is later than `{day_name}`. '
            "An event happens after the first and by the second; correct or swap them."
        )
    return day, Intervals(lower, upper)


def _genotype_rows(key: dict[str, Any], names: pl.Series, fit: dict[str, Array]) -> pl.DataFrame:
    constant = {
        name: pl.Series([value], dtype=_GENOTYPES[name]).new_from_index(0, len(names))
        for name, value in key.items()
    }
    columns = {"genotype": names, **constant, **fit, "reason": fit["reason"].tolist()}
    return pl.DataFrame({name: columns[name] for name in _GENOTYPES}, _GENOTYPES)
