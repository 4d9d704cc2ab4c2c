"""A regressor's figures."""

from functools import partial

import numpy as np

from anthesis.arrays import Array
from anthesis.errors import UserError
from anthesis.evaluation.assessment import (
    Assessment,
    Case,
    Figures,
    mean_over,
    ratios,
    rmse,
    worst_of,
)
from anthesis.evaluation.charts import agreement
from anthesis.evaluation.trial import Trial
from anthesis.inference.whole_image import estimate


def assess_regressor(trial: Trial) -> Assessment:
    answers = trial.run(lambda example, frame: (example, estimate(trial.model, frame).values))
    labels = [trial.labels[number] for number in trial.known]
    observed = np.array([example.target for example, _ in answers], float)[:, list(trial.known)]
    predicted = np.array([values for _, values in answers])[:, list(trial.known.values())]
    if not np.isfinite(predicted).all():
        raise UserError("The model gives values that are not numbers. Train it again, more slowly.")
    per_value, charts = {}, []
    # In each value's own spread, so that grams and pixels can be ranked together.
    misses = np.zeros(observed.shape)
    for index, label in enumerate(labels):
        is_known = ~np.isnan(observed[:, index])
        pair = observed[is_known, index], predicted[is_known, index]
        per_value[label] = {"images": int(is_known.sum())} | _figures(*pair)
        if is_known.any():
            charts.append(agreement(label, *pair))
            misses[is_known, index] = abs(pair[1] - pair[0]) / (pair[0].std() or 1)
    cases = (
        Case(
            example.path,
            misses[row, index],
            f"{labels[index]} {observed[row, index]:.5g}, predicted {predicted[row, index]:.4g}",
            partial(trial.evidence, example.path),
        )
        for row, ((example, _), index) in enumerate(zip(answers, misses.argmax(1), strict=True))
    )
    # Values in different units have no common error.
    figures = mean_over(per_value, "r2") if labels[1:] else dict(per_value[labels[0]])
    figures.pop("images", None)
    return Assessment(
        "regress", figures, per_value, charts, worst_of(cases), image_count=len(answers)
    )


def _figures(observed: Array, predicted: Array) -> Figures:
    if not len(observed):
        return {}
    errors = predicted - observed
    spread = float(observed.std()) if np.ptp(observed) else 0.0
    figures = {"rmse": rmse(errors), "mae": float(abs(errors).mean()), "bias": float(errors.mean())}
    figures |= ratios(
        r2=(spread**2 - rmse(errors) ** 2, spread**2),
        rmse_pct=(100 * rmse(errors), observed.mean() if observed.min() >= 0 else 0),
    )
    return figures | {"baseline_rmse": spread}
