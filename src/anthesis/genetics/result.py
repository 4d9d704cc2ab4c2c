"""What an analysis gives. Apart from it, so that those who only write it out need no SciPy."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Genetics:
    """The two tables whose columns `catalogue` declares."""

    genotypes: pl.DataFrame
    heritability: pl.DataFrame
