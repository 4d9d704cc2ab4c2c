"""Rendered plants whose lesions appear on a known day, through the command that a user types."""

from dataclasses import replace

from toy_models import write_regressor, write_segmenter
from workflow_runs import read_tables, run_json, run_workflow

from anthesis.simulate.experiment import Pot, SimulatedExperiment
from anthesis.simulate.plants import sow

FIRST_LESION_DAYS = [26, 27, None]


def test_the_workflow_reports_the_day_on_which_lesions_appeared(tmp_path):
    experiment = SimulatedExperiment(
        days=range(24, 29), angles_deg=(0, 90), has_top_view=False, height_px=288
    )
    for number, day in enumerate(FIRST_LESION_DAYS):
        plant = replace(sow(number, "grass", 24, "yellow"), yellowing=0, first_lesion_day=day)
        experiment.photograph(tmp_path / "export", Pot(number, "G1", "watered", number, plant))
    sheet = "".join(f"SIM-00{number},2026-03-02\n" for number in (1, 2, 3))
    (tmp_path / "plants.csv").write_text(f"plant_id,sowing_date\n{sheet}")
    write_segmenter(tmp_path / "spots.onnx", input_size_px=288)
    write_regressor(tmp_path / "area.onnx")
    run_workflow(
        tmp_path,
        *("--cores", "1"),
        images="export",
        plants="plants.csv",
        models="spots.onnx,area.onnx",
        cameras="{masks: [{region_px: [0, 0, 224, 225]}]}",  # above the soil, which is brown too
    )
    tables = read_tables(tmp_path / "results")
    assert tables["events"].filter(event="first_lesion")["after_day", "day", "status"].rows() == [
        (25, 26, "observed"),
        (26, 27, "observed"),
        (28, None, "not_yet"),
    ]
    early, late, healthy = tables["phenotypes"]["lesion_audpc"]
    assert early > late > healthy == 0
    assert run_json(tmp_path)["images_by_model"] == {"spots": 30, "area": 30}
