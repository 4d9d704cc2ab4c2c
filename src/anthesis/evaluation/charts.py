"""What a chart shows, and where on the page each of its marks goes."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from anthesis.arrays import Array

_MOST_DOTS = 2000


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[float]

    @staticmethod
    def over(title: str, values: Array) -> "Axis":
        """About five round steps. Whole numbers get whole ticks."""
        low, high = float(np.min(values)), float(np.max(values))
        rough = (high - low or abs(high) or 1) / 5
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
        step = max(step, 1) if (np.asarray(values) % 1 == 0).all() else step
        first, last = math.floor(low / step), math.ceil(high / step)
        return Axis(title, [step * number for number in range(first, max(last, first + 1) + 1)])

    def place(self, value: float) -> float:
        """From 0 to 100."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


@dataclass(frozen=True)
class Chart:
    title: str
    style: Literal["lines", "agreement"]
    x: Axis
    y: Axis
    series: dict[str, Array]  # point x (x, y)

    def marks(self, name: str) -> list[tuple[float, float, int]]:
        """Dots that coincide become one, with their number."""
        points = self.series[name]
        counts = np.ones(len(points), int)
        if self.style == "agreement":
            every = math.ceil(len(np.unique(points, axis=0)) / _MOST_DOTS)
            points, counts = np.unique(points[::every], axis=0, return_counts=True)
        return [
            (self.x.place(x), round(100 - self.y.place(y), 2), count)
            for (x, y), count in zip(points.tolist(), counts.tolist(), strict=True)
        ]


def agreement(title: str, observed: Array, predicted: Array) -> Chart:
    """Both axes are the same, so that a perfect model lies on the diagonal."""
    points = np.column_stack([observed, predicted]).astype(float)
    x, y = (Axis.over(name, points) for name in ("Observed", "Predicted"))
    return Chart(title, "agreement", x, y, {title: points})
