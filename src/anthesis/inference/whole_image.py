"""From a frame to one answer for all of it: a classifier's scores, or a regressor's values."""

from dataclasses import dataclass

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
    return Estimate(values.astype(float).round(4), maps)
