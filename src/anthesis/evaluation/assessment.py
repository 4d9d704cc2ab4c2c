"""How a model did on some labelled images, in the same form for every kind."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from anthesis.arrays import Array
from anthesis.evaluation.charts import Chart
from anthesis.inference.card import Kind

Figures = dict[str, float]  # what cannot be measured is absent

_WORST_SHOWN = 12
# Each figure's title and format.
_FIGURES = {
    "images": ("Images", ",.0f"),
    "boxes": ("Boxes", ",.0f"),
    "ap50": ("AP50", ".3f"),
    "ap50_95": ("AP50-95", ".3f"),
    "iou": ("IoU", ".3f"),
    "mean_iou": ("Mean IoU", ".3f"),
    "precision": ("Precision", ".3f"),
    "recall": ("Recall", ".3f"),
    "count_rmse": ("Count RMSE", ".2f"),
    "count_bias": ("Count bias", "+.2f"),
    "threshold": ("Threshold", ".2f"),
    "accuracy": ("Accuracy", ".2%"),
    "balanced_accuracy": ("Balanced accuracy", ".2%"),
    "baseline_accuracy": ("Guessing the commonest", ".2%"),
    "f1": ("F1", ".3f"),
    "rmse": ("RMSE", ".4g"),
    "mae": ("MAE", ".4g"),
    "bias": ("Bias", "+.3g"),
    "r2": ("R2", ".3f"),
    "rmse_pct": ("RMSE, % of the mean", ".2f"),
    "baseline_rmse": ("RMSE of guessing the mean", ".4g"),
    "pixel_accuracy": ("Pixel accuracy", ".2%"),
    "severity_rmse_pp": ("Severity RMSE, points", ".2f"),
    "severity_bias_pp": ("Severity bias, points", "+.2f"),
}


@dataclass(frozen=True)
class Case:
    path: Path
    error: float
    caption: str
    picture: Callable[[], Array]


@dataclass(frozen=True)
class Confusion:
    observed: list[str]
    predicted: list[str]
    counts: list[list[int]]  # observed x predicted


@dataclass(frozen=True)
class Assessment:
    kind: Kind
    figures: Figures
    per_class: dict[str, Figures]
    charts: list[Chart] = field(default_factory=list)
    worst: list[Case] = field(default_factory=list)
    confusion: Confusion | None = None
    best_threshold: float | None = None  # a detector's best F1 on these images
    image_count: int = 0
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        said = [f"{title(name)} {spelt(name, value)}" for name, value in self.figures.items()]
        if self.kind in ("segment", "regress") and len(self.per_class) > 1:
            name = "iou" if self.kind == "segment" else "rmse"
            said += [
                f"{title(name)} of {label} {spelt(name, own.get(name))}"
                for label, own in self.per_class.items()
            ]
        return "; ".join(said)


def title(name: str) -> str:
    return _FIGURES[name][0]


def spelt(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    style = _FIGURES[name][1]
    return format(value, ",.0f" if style.endswith("g") and abs(value) >= 1000 else style)


def worst_of(cases: Iterable[Case]) -> list[Case]:
    wrong = (case for case in cases if case.error > 0)
    return sorted(wrong, key=lambda case: -case.error)[:_WORST_SHOWN]


def rmse(errors: Array) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def ratios(**pairs: tuple[float, float]) -> Figures:
    return {name: float(part / whole) for name, (part, whole) in pairs.items() if whole}


def mean_over(per_class: dict[str, Figures], name: str, called: str = "") -> Figures:
    values = [own[name] for own in per_class.values() if name in own]
    return ratios(**{called or name: (sum(values), len(values))})
