"""The flags through the whole workflow, on rendered plants."""

import polars as pl
from quality.faults import PLANTED, plant_faults
from toy import Chamber, write_model
from workflow_runs import read_tables, run_jobs, run_json, run_workflow

from anthesis.quality import sightings


def test_each_planted_fault_is_flagged_and_nothing_else(tmp_path):
    output = run_workflow(tmp_path, "--cores", "1", **plant_faults(tmp_path)).stdout
    quality = pl.read_csv(tmp_path / "results/csv/quality.csv")
    assert set(quality.select("flag", "plant_id", "day").rows()) == PLANTED
    assert run_json(tmp_path)["news"]["flags"] == {flag: 1 for flag, _, _ in PLANTED}
    assert "1 empty_pot" in output


def test_the_demo_has_almost_no_flags(demo):
    assert pl.read_parquet(demo / "results/tables/quality.parquet").height <= 3


def test_an_image_at_each_detectors_limit_of_boxes_is_flagged(tmp_path, monkeypatch):
    monkeypatch.setattr(sightings, "NEARLY_MAX_BOXES", 3)
    chamber = Chamber(tmp_path).grow({"A": [2, 3]})
    run_jobs(**chamber.config, models=[write_model(tmp_path / "tips.onnx", label="tip")])
    full = read_tables(chamber.results)["quality"].filter(flag="too_many_boxes")
    assert full["day"].to_list() == [1] * 4  # two views, by two detectors
    assert full["image_id"].n_unique() == 2
