"""What a fit of one trait says, and the reasons for which it may say less."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from anthesis.arrays import Array

if TYPE_CHECKING:  # they import SciPy, which a reader of the reasons has no use for
    from anthesis.genetics.equations import Solution
    from anthesis.genetics.reml import Variances

NO_GENOTYPES = "no plant has a genotype"
NO_VALUES = "no plant has a value"
CONSTANT = "every plant has the same value"
UNREPLICATED = "no replicates are left to measure the error"
NO_RESIDUAL = "replicates do not differ measurably"
ONE_GENOTYPE = "only one genotype has values"
CONFOUNDED = "genotypes cannot be told from blocks"
NOT_CONVERGED = "the model did not converge"
OUT_OF_RANGE = "the variances are too large or too small to store"
MOSTLY_CENSORED = "the event was seen in under a third of the plants"
SMALL_PANEL = "too few genotypes have reached the event to predict the others"
ALL_LATE = "no plant has reached the event; the value is predicted from the panel"
ALL_EARLY = "every plant reached the event before imaging; the value is predicted from the panel"

# Below this share of the residual variance, a genetic variance is on its boundary of zero.
ZERO_VARIANCE_SHARE = 1e-6


@dataclass(frozen=True)
class Estimates:
    """Arrays have one item per genotype in the fit. NaN means that there is no estimate."""

    reason: str | None = None
    blue: Array | float = math.nan
    blue_se: Array | float = math.nan
    blup: Array | float = math.nan
    blup_se: Array | float = math.nan
    mean: float = math.nan
    var_genotype: float = math.nan
    var_residual: float = math.nan
    h2_plant: float = math.nan
    h2_cullis: float = math.nan

    def with_predictions(self, solution: Solution, variances: Variances) -> Estimates:
        """Add the results of the model in which genotypes are random."""
        is_zero = variances.genotype < ZERO_VARIANCE_SHARE * variances.residual
        genotype = 0.0 if is_zero else float(variances.genotype)
        mean = float(solution.column_effects[0])
        cullis = 0.0 if is_zero else 1 - solution.mean_difference_variance() / (2 * genotype)
        return replace(
            self,
            blup=mean if is_zero else solution.values(),
            blup_se=solution.value_errors(),
            mean=mean,
            var_genotype=genotype,
            var_residual=float(variances.residual),
            h2_plant=genotype / (genotype + variances.residual),
            h2_cullis=cullis,
        )

    def in_units(self, centre: float, scale: float) -> Estimates:
        """Undo the standardisation under which the fit was made."""
        genotype, residual = (v * scale * scale for v in (self.var_genotype, self.var_residual))
        is_lost = math.isinf(genotype + residual) or residual < np.finfo(float).tiny
        return replace(
            self,
            reason=OUT_OF_RANGE if is_lost else self.reason,
            blue=centre + scale * self.blue,
            blue_se=scale * self.blue_se,
            blup=centre + scale * self.blup,
            blup_se=scale * self.blup_se,
            mean=centre + scale * self.mean,
            var_genotype=math.nan if is_lost else genotype,
            var_residual=math.nan if is_lost else residual,
        )
