import numpy as np
import pytest

from anthesis.inference.boxes import Boxes
from anthesis.roots.measure import measure_section

ROOT, STELE = (100, 50, 900, 750), (420, 330, 580, 470)
VESSELS = [(440, 350, 470, 370), (500, 400, 540, 430)]
TRAITS = (
    *("root_diameter_um", "stele_diameter_um", "stele_root_ratio"),
    *("metaxylem_count", "metaxylem_diameter_um", "status"),
)


def measured(corners, um_per_px=2):
    classes = np.minimum(np.arange(len(corners)), 2)
    boxes = Boxes(np.reshape(corners, (-1, 4)), np.ones(len(corners)), classes)
    return measure_section(boxes, 1000, 800, um_per_px)


@pytest.mark.parametrize(
    ("corners", "expected"),
    [
        ([ROOT, STELE, *VESSELS], (1500, 300, 0.2, 2, 60, "ok")),
        ([ROOT, STELE], (1500, 300, 0.2, 0, None, "ok")),
        ([ROOT], (1500, None, None, None, None, "no_stele")),
        ([], (None, None, None, None, None, "no_root")),
        ([(100, 50, 900, 798), STELE, *VESSELS], (None, 300, None, 2, 60, "root_cut")),
        ([(0, 50, 400, 750)], (None, None, None, None, None, "no_stele")),
        ([(0, 50, 400, 750), (0, 330, 80, 470), VESSELS[0]], (*[None] * 5, "stele_cut")),
    ],
)
def test_only_what_was_seen_whole_is_measured(corners, expected):
    row = measured(corners)
    assert tuple(row[name] for name in TRAITS) == expected
    assert (row["reason"] is None) == (row["status"] == "ok")


def test_without_a_scale_diameters_are_in_pixels_alone():
    row = measured([ROOT, STELE, *VESSELS], None)
    assert tuple(row[name] for name in TRAITS) == (None, None, 0.2, 2, None, "ok")
    assert [row[f"{name}_diameter_px"] for name in ("root", "stele", "metaxylem")] == [750, 150, 30]
