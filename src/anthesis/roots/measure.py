"""From a section's boxes to its measurements."""

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes
from anthesis.roots.catalogue import MEASUREMENTS
from anthesis.roots.find import METAXYLEM, ROOT, STELE

# A stele that ends within this share of its diameter from the image's edge may go on beyond it.
_TOUCHING = 0.03
_REASONS = {
    "no_root": "no root was found",
    "no_stele": "no stele was found in the root",
    "stele_cut": "the stele reaches the image's edge, so its size and vessels are not all seen",
    "root_cut": "the image's edge cuts the root, so its diameter is not known",
}

Measurements = dict[str, float | int | str | None]


def measure_section(
    boxes: Boxes, is_root_cut: bool, width_px: int, height_px: int, um_per_px: float | None
) -> Measurements:
    """The columns of `MEASUREMENTS`. What was not seen whole is null."""
    root, stele, vessels = (boxes.corners_px[boxes.classes == n] for n in (ROOT, STELE, METAXYLEM))
    root_px = float(_diameters(root)[0]) if len(root) and not is_root_cut else None
    stele_px = _whole_diameter(stele, width_px, height_px)
    has_vessels = stele_px is not None and len(vessels) > 0
    diameters_px = {
        "root": root_px,
        "stele": stele_px,
        "metaxylem": float(_diameters(vessels).mean()) if has_vessels else None,
    }
    faults = {
        "no_root": not len(root),
        "no_stele": not len(stele),
        "stele_cut": stele_px is None,
        "root_cut": root_px is None,
    }
    status = next((name for name, holds in faults.items() if holds), "ok")
    row = unmeasured(status, _REASONS.get(status), um_per_px)
    for name, diameter_px in diameters_px.items():
        if diameter_px is not None:
            row[f"{name}_diameter_px"] = round(diameter_px, 3)
            row[f"{name}_diameter_um"] = um_per_px and round(diameter_px * um_per_px, 6)
    return row | {
        "stele_root_ratio": round(stele_px / root_px, 6) if root_px and stele_px else None,
        "metaxylem_count": None if stele_px is None else len(vessels),
        "image_width": width_px,
        "image_height": height_px,
    }


def unmeasured(status: str, reason: str | None, um_per_px: float | None) -> Measurements:
    nulls: Measurements = dict.fromkeys(column.name for column in MEASUREMENTS)
    return nulls | {"status": status, "reason": reason, "um_per_px": um_per_px}


def _diameters(corners_px: Array) -> Array:
    return (corners_px[:, 2:] - corners_px[:, :2]).mean(axis=1)


def _whole_diameter(corners_px: Array, width_px: int, height_px: int) -> float | None:
    """Of one box or none. The box of something that is cut by the edge is too small."""
    if not len(corners_px):
        return None
    diameter_px = float(_diameters(corners_px)[0])
    gaps_px = np.concatenate([corners_px[0, :2], (width_px, height_px) - corners_px[0, 2:]])
    return diameter_px if gaps_px.min() > _TOUCHING * diameter_px else None
