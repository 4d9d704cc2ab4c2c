"""From a frame to one answer for all of it: a classifier's scores, or a regressor's values."""

from dataclasses import dataclass

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.prepare import stretch
from anthesis.inference.session import Model
from anthesis.store.decode import Frame


@dataclass(frozen=True)
class Estimate:
    values: Array  # by label: a classifier's scores, which sum to 1, or a regressor's values
    maps: Array  # label x y x x: where the evidence lay, on a coarse grid over the whole frame


def estimate(model: Model, frame: Frame) -> Estimate:
    assert model.card.input_shape_px is not None
    values, maps = model.run(stretch(frame.rgb, model.card.input_shape_px))
    # Rounded, so that the last bits of one processor's arithmetic do not show in the tables.
    rounded = values.astype(float).round(4)
    if model.card.kind == "regress":
        # A mass in kilograms or an area in square metres may lie wholly past the fourth decimal.
        rounded = np.where(abs(values) < 0.1, [float(f"{value:.4g}") for value in values], rounded)
    return Estimate(rounded, maps)
