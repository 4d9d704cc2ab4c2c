import cv2
import numpy as np
import pytest

from anthesis.inference.boxes import Boxes
from anthesis.roots.edges import is_root_cut
from anthesis.roots.measure import measure_section
from anthesis.store.decode import Frame

ROOT, STELE = (100, 50, 900, 750), (420, 330, 580, 470)
VESSELS = [(440, 350, 470, 370), (500, 400, 540, 430)]
TRAITS = (
    *("root_diameter_um", "stele_diameter_um", "stele_root_ratio"),
    *("metaxylem_count", "metaxylem_diameter_um", "status"),
)


def measured(corners, um_per_px=2):
    classes = np.minimum(np.arange(len(corners)), 2)
    boxes = Boxes(np.reshape(corners, (-1, 4)), np.ones(len(corners)), classes)
    is_cut = bool(corners) and corners[0] != ROOT
    return measure_section(boxes, is_cut, 1000, 800, um_per_px)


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


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(
    ("lost_px", "box_gap_px", "is_cut"),
    [(-20, 20, False), (0, 0, False), (4, 0, False), (40, 0, True), (60, 4, True), (150, 4, True)],
)
def test_a_close_crop_is_told_from_a_cut(lost_px, box_gap_px, is_cut, turns):
    """A hollow root of 400 px, with debris in its box's corner, in a copy of half the size."""
    rgb, box = np.full((500, 500, 3), 220, np.uint8), np.zeros((500, 500), np.uint8)
    cv2.circle(rgb, (200 - lost_px, 250), 195, (60, 40, 20), 12)
    rgb[50:80, :10] = 0
    box[50:450, box_gap_px : 400 - lost_px] = 1
    left, top, width, height = cv2.boundingRect(np.rot90(box, turns).copy())
    corners_px = 2.0 * np.array([[left, top, left + width, top + height]])
    boxes = Boxes(corners_px, np.ones(1), np.zeros(1, int))
    assert is_root_cut(Frame(np.rot90(rgb, turns), 1000, 1000), boxes) == is_cut
