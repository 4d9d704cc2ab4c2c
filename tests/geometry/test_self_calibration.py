from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from geometry.turntable import CAMERA, Flower, photograph, with_tape

from anthesis.errors import UserError
from anthesis.geometry import sample, self_calibration
from anthesis.geometry.calibration import Calibration, projections, scale_epochs, world_units
from anthesis.geometry.following import follow_organs
from anthesis.geometry.known_fits import KnownFits
from anthesis.geometry.self_calibration import calibrate
from anthesis.settings.cameras import GivenCamera
from anthesis.simulate.box_experiment import Crop, Rig, simulate_boxes

ONE_DAY = Crop(n_plants=6, n_days=1, n_flowers=(4, 8), opening_span_days=0)
PX_PER_MM = 2454 / 1700


def tables(rig, crop, seed=1):
    experiment = simulate_boxes(rig, crop, seed)
    return experiment.views, experiment.boxes


@pytest.mark.parametrize(
    "rig",
    [
        pytest.param(Rig(turn=-1, axis_offset_mm=80, roll_deg=1), id="clockwise, off centre"),
        pytest.param(Rig(distance_mm=2500, tilt_deg=15, height_mm=1370), id="near, looking down"),
        pytest.param(Rig(angles_deg=(0, 25, 90, 170, 260), axis_jitter_mm=8), id="uneven, loose"),
    ],
)
def test_boxes_alone_give_the_camera(rig):
    (epoch,) = calibrate(*tables(rig, ONE_DAY)).epochs
    assert (epoch.source, epoch.doubt, epoch.turn_is_known) == ("boxes", None, True)
    assert epoch.side.turn == rig.turn
    focal_px = PX_PER_MM * rig.distance_mm / np.cos(np.radians(rig.tilt_deg))
    assert epoch.side.focal_px == pytest.approx(focal_px, rel=0.15)
    assert epoch.side.axis_x_px == pytest.approx(1028 + PX_PER_MM * rig.axis_offset_mm, abs=10)
    assert np.degrees(epoch.side.tilt_rad) == pytest.approx(rig.tilt_deg, abs=1.5)


def test_counts_are_exact_on_a_squeezed_rig_with_a_top_camera():
    rig = Rig(turn=-1, frame_px=(420, 420), sensor_aspect=2 / 3, top_spin_deg=200)
    experiment = simulate_boxes(rig, Crop(n_plants=1, n_days=16, n_flowers=(9, 9)), seed=2)
    calibration = calibrate(experiment.views, experiment.boxes)
    assert [epoch.doubt for epoch in calibration.epochs] == [None, None]
    counts = follow_organs(experiment.views, experiment.boxes, calibration, ["flower"]).counts
    truth = dict(experiment.flowers["day"].value_counts().rows())
    assert dict(counts.filter(pl.col("count") > 0).select("day", "count").rows()) == truth


def test_silhouettes_give_a_camera_but_no_3d_counts():
    crop = Crop(n_plants=3, n_days=8, silhouettes=True, sway_mm=0)
    views, boxes = tables(Rig(turn=-1, axis_offset_mm=-50), crop)
    (epoch,) = calibrate(views, boxes.clear()).epochs
    assert (epoch.source, epoch.side.turn) == ("silhouettes", -1)
    assert epoch.side.axis_x_px == pytest.approx(1028 - 50 * PX_PER_MM, abs=3)
    assert "too few" in epoch.doubt


def test_a_full_sample_gives_the_same_bytes_after_later_nights_in_any_order(monkeypatch):
    monkeypatch.setattr(sample, "MOST_SNAPSHOTS", 8)
    views, boxes = tables(Rig(top_spin_deg=30), replace(ONE_DAY, n_days=7))
    early = views.filter(pl.col("day") < 5)
    first = calibrate(early, boxes.join(early, on="image_id", how="semi"))
    later = calibrate(*(table.sample(fraction=1, shuffle=True, seed=0) for table in (views, boxes)))
    assert first.epochs[0].source == "boxes"
    assert first.model_dump_json() == later.model_dump_json()
    assert Calibration.model_validate_json(first.model_dump_json()) == first


def test_false_boxes_before_flowering_do_not_block_the_sample(monkeypatch):
    monkeypatch.setattr(sample, "MOST_SNAPSHOTS", 6)
    crop = replace(ONE_DAY, n_days=10, false_box_share=0.6)
    (epoch,) = calibrate(*tables(Rig(), crop)).epochs
    assert epoch.doubt is None
    assert epoch.side.axis_x_px == pytest.approx(1028, abs=10)


def test_tape_on_the_wall_is_not_taken_for_the_axis():
    views, boxes = photograph({day: [] for day in range(10)})
    (epoch,) = calibrate(views, with_tape(boxes, views["image_id"])).epochs
    assert epoch.side is None


def test_one_head_on_the_axis_is_enough():
    views, boxes = photograph({day: [Flower(0, 0, 10 * day)] for day in range(4)})
    (epoch,) = calibrate(views, boxes).epochs
    assert (epoch.doubt, epoch.turn_is_known) == (None, False)
    assert epoch.side.axis_x_px == pytest.approx(500, abs=1)


def test_wrong_angles_are_doubted_and_counts_fall_back():
    views, boxes = tables(Rig(), replace(ONE_DAY, n_plants=3))
    views = views.with_columns(pl.col("angle").shuffle(seed=3).over("plant_id"))
    calibration = calibrate(views, boxes)
    assert "do not agree" in calibration.epochs[0].doubt
    counts = follow_organs(views.filter(plant_id="plant000"), boxes, calibration, ["flower"]).counts
    assert counts["method"].to_list() == ["max_view"]


@pytest.mark.parametrize("mistake", [{}, {"axis_x_px": 700}, {"turn": "clockwise"}], ids=str)
def test_a_given_camera_is_kept_unless_the_boxes_contradict_it(mistake):
    true = {"axis_x_px": 1028, "turn": "counterclockwise", "focal_px": 2500 * PX_PER_MM}
    views, boxes = tables(Rig(distance_mm=2500), replace(ONE_DAY, n_plants=3))
    (epoch,) = calibrate(views, boxes, [GivenCamera(**true | mistake)]).epochs
    if mistake:
        assert "contradict the given camera" in epoch.doubt
        assert epoch.side is None
    else:
        assert (epoch.source, epoch.doubt, epoch.side.axis_x_px) == ("given", None, 1028)


def test_two_given_cameras_for_one_day_are_refused():
    with pytest.raises(UserError, match="2 given cameras"):
        calibrate(*photograph({0: []}), [CAMERA, CAMERA])


def test_projections_take_millimetres_where_the_scale_is_known():
    views, boxes = photograph({0: []}, angles_deg=[0, 90])
    views = views.with_columns(mm_per_px_x=2.0)
    calibration = calibrate(views, boxes, [CAMERA])
    matrices, point_mm = projections(views, calibration), [100, 40, 60, 1]
    assert matrices["0/0"] @ point_mm == pytest.approx([550, 470, 1])
    assert matrices["0/90"] @ point_mm == pytest.approx([480, 470, 1])
    assert set(world_units(views, calibration).values()) == {"mm"}


@pytest.mark.parametrize("zoom", [0.7, 1.0, 1.2])
def test_a_zoom_that_the_names_hide_starts_an_epoch(zoom):
    crop = Crop(n_plants=4, n_days=14, silhouettes=True, missed_day_share=0)
    views, boxes = tables(Rig(angles_deg=(0, 60, 120), zoom_day=8, zoom=zoom), crop)
    calibration = calibrate(views, boxes.clear())
    found = {epoch.first_day: epoch.hidden_zoom for epoch in calibration.epochs[1:]}
    assert found == ({} if zoom == 1 else {8: pytest.approx(zoom, abs=0.04)})
    numbers = scale_epochs(views, calibration)["scale_epoch"]
    assert numbers.to_list() == [int(zoom != 1 and day >= 8) for day in views["day"]]


def test_a_full_sample_is_fitted_once_and_a_changed_one_again(monkeypatch):
    monkeypatch.setattr(sample, "MOST_SNAPSHOTS", 6)
    views, boxes = tables(Rig(top_spin_deg=200), replace(ONE_DAY, n_days=5, n_flowers=(9, 9)))
    early, known = views.filter(pl.col("day") < 4), KnownFits()
    first = calibrate(early, boxes.join(early, on="image_id", how="semi"), known=known)
    assert [epoch.source for epoch in first.epochs] == ["boxes", "boxes"]
    for name in ("fit_side_camera", "fit_top_camera"):
        monkeypatch.setattr(self_calibration, name, lambda *_, **__: pytest.fail("fitted again"))
    assert calibrate(views, boxes, known=KnownFits(known.used)) == first
    moved = boxes.with_columns(pl.col("x_min", "x_max") + 0.01)
    with pytest.raises(pytest.fail.Exception, match="fitted again"):
        calibrate(views, moved, known=KnownFits(known.used))
