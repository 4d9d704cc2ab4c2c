"""The files that association tools read: BLUEs, a folder for each treatment, and a report."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from anthesis.genetics import estimates, formats
from anthesis.genetics.htp import statgen_htp
from anthesis.genetics.lines import Line, arrange
from anthesis.genetics.names import distinct, plain_column, plain_folder
from anthesis.genetics.result import Genetics
from anthesis.genetics.samples import SampleList

NO_TREATMENT_FOLDER = "all"
DAILY_FOLDER = "by_day"
HTP_FILE = "statgenhtp.csv"
_PREDICTED = (estimates.ALL_LATE, estimates.ALL_EARLY)


@dataclass(frozen=True)
class _Folder:
    """The exportable traits of one treatment, and what an analyst should know about them."""

    columns: formats.Columns
    notes: list[str]


def gwas_files(
    genetics: Genetics, table: pl.DataFrame, samples: SampleList | None
) -> dict[str, bytes]:
    """Every file, by its relative path. `table` holds the plant-days for statgenHTP, if any."""
    values = genetics.genotypes
    genotypes = values["genotype"].unique().sort().to_list()
    lines = arrange(genotypes, samples)
    trait_names = values["trait"].unique().sort().to_list()
    files: dict[str, bytes] = {}
    report = matching_report(genotypes, lines, samples)
    for path, title, rows in _folders(values):
        folder = _gather(rows, lines)
        report += _section(f"{path}/: {title}, {len(folder.columns)} traits", folder.notes)
        if folder.columns:
            written = formats.by_name(lines, folder.columns)
            written |= formats.by_position(lines, folder.columns) if samples else {}
            files |= {f"{path}/{name}": content for name, content in written.items()}
    if daily := statgen_htp(table, trait_names):
        files[HTP_FILE] = daily
    return files | {"report.txt": "".join(f"{line}\n" for line in report).encode()}


def _folders(values: pl.DataFrame) -> Iterable[tuple[str, str, pl.DataFrame]]:
    """Each folder's path, title and rows. Daily traits are kept apart, as there are hundreds."""
    treatments = values["treatment"].drop_nulls().unique()
    paths = distinct(treatments, plain_folder, [NO_TREATMENT_FOLDER], ignore_case=True)
    parts = values.with_columns(is_daily=pl.col("day").is_not_null()).sort("treatment", "is_daily")
    for (treatment, is_daily), rows in parts.group_by("treatment", "is_daily", maintain_order=True):
        path = NO_TREATMENT_FOLDER if treatment is None else paths[treatment]
        title = "no treatment" if treatment is None else f"treatment {treatment!r}"
        yield f"{path}/{DAILY_FOLDER}" if is_daily else path, title, rows


def _gather(rows: pl.DataFrame, lines: list[Line]) -> _Folder:
    folder, genotypes = _Folder({}, []), [line.genotype for line in lines]
    names = distinct(rows["trait"].unique(), plain_column, formats.RESERVED_COLUMNS, True)
    folder.notes.extend(f"{old!r} is written as {new}" for old, new in names.items() if old != new)
    rows = rows.filter(pl.col("genotype").is_in([name for name in genotypes if name is not None]))
    left_out: dict[str, list[str]] = {}
    for (trait, day), fit in rows.sort("trait", "day").group_by(
        "trait", "day", maintain_order=True
    ):
        name = names[trait] if day is None else f"{names[trait]}_day{day}".replace("-", "minus")
        blues = dict(zip(fit["genotype"].to_list(), fit["blue"].to_list(), strict=True))
        cells = formats.as_text(blues.get(genotype) for genotype in genotypes)
        # One constant column stops PLINK's whole run.
        if len(set(cells) - {"NA"}) < 2:
            reason = fit.sort("n")["reason"][-1] or "fewer than two different values"
            left_out.setdefault(reason, []).append(name)
            continue
        folder.columns[name] = cells
        if day is None:
            folder.notes.extend(_cautions(name, fit))
    folder.notes.extend(
        f"left out, as {why}: {', '.join(which)}" for why, which in left_out.items()
    )
    return folder


def _cautions(name: str, fit: pl.DataFrame) -> list[str]:
    counts = {
        "plants are censored": fit["n_censored"].sum(),
        "genotypes have only a predicted value": fit["reason"].is_in(_PREDICTED).sum(),
        "plants have no value and are not in the fit": fit["n_missing"].sum(),
        "genotypes are NA": fit["blue"].null_count(),
    }
    found = [f"{count} {what}" for what, count in counts.items() if count]
    return [f"{name}: {'; '.join(found)}"] if found else []


def matching_report(
    genotypes: list[str], lines: list[Line], samples: SampleList | None
) -> list[str]:
    """A sentence on how many lines match, and then those that do not."""
    matched = {line.genotype: line.id for line in lines if line.genotype is not None}
    renamed = [f"{name!r} is written as {new}" for name, new in matched.items() if name != new]
    if samples is None:
        report = [
            f"{len(genotypes)} genotypes. There is no sample list, so there are no files for GEMMA "
            "or rMVP, which match rows by position."
        ]
    else:
        not_grown = [repr(line.plink_id) for line in lines if line.genotype is None]
        not_listed = [repr(name) for name in genotypes if name not in matched]
        report = [
            f"{len(matched)} of {len(lines)} samples match one of the {len(genotypes)} genotypes.",
            *_section("Samples that were not grown (their rows are NA)", not_grown, optional=True),
            *_section("Genotypes not in the sample list (left out)", not_listed, optional=True),
        ]
    return report + _section("Renamed genotypes", renamed, optional=True)


def _section(title: str, items: list[str], optional: bool = False) -> list[str]:
    return [] if optional and not items else ["", title, *(f"  {item}" for item in items)]
