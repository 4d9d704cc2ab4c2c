"""A few lines on what an analysis found, for the terminal."""

from anthesis.genetics.exports import matching_report
from anthesis.genetics.lines import arrange
from anthesis.genetics.result import Genetics
from anthesis.genetics.samples import SampleList


def summarise(genetics: Genetics, samples: SampleList | None) -> list[str]:
    """Each trait's heritability, on its best day if it has days, and how the samples match."""
    best = genetics.heritability.sort(
        "h2_plant", descending=True, nulls_last=True, maintain_order=True
    )
    best = best.unique(["treatment", "trait"], keep="first").sort("treatment", "trait")
    lines = []
    for row in best.iter_rows(named=True):
        where = "" if row["treatment"] is None else f" in {row['treatment']}"
        when = "" if row["day"] is None else f" on its best day, {row['day']}"
        h2 = row["h2_plant"]
        found = f"none, as {row['reason']}" if h2 is None else f"{h2:.2f}{when}"
        lines.append(f"Heritability of {row['trait']}{where}: {found}")
    genotypes = genetics.genotypes["genotype"].unique().sort().to_list()
    return [*lines, matching_report(genotypes, arrange(genotypes, samples), samples)[0]]
