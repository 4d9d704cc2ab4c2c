from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import polars as pl
import pytest
import toy
from evaluation.colour_models import save, write_colour_model
from workflow_runs import read_tables, run_command, run_jobs

from anthesis.commands.predict import predict
from anthesis.datasets.reading import read_dataset
from anthesis.errors import UserError
from anthesis.inference import folder
from anthesis.inference.session import open_model
from anthesis.inference.whole_image import estimate
from anthesis.store.decode import Frame


def test_predict_writes_the_table_that_detections_reads(chamber):
    (chamber.export / "broken.png").write_text("no")
    out = chamber.folder / "boxes.csv"
    done = run_command(
        "anthesis", "predict", chamber.model, chamber.export, "--out", out, cwd=chamber.folder
    )
    assert "Wrote 8 boxes on 18 images" in done.stdout
    assert "broken.png" in done.stdout
    assert pl.read_csv(out).row(2) == (
        "007/2026-05-02/side_0.png",
        96,
        128,
        0,
        16,
        16,
        32,
        0.8,
        "flower",
    )

    run_jobs(**chamber.config)
    run_jobs(detections=out, layout=toy.LAYOUT, results=chamber.folder / "from-boxes")
    expected = read_tables(chamber.results)["detections"]
    assert read_tables(chamber.folder / "from-boxes")["detections"].equals(expected)


def test_a_model_without_a_card_is_refused(tmp_path):
    model = onnx.load(toy.write_model(tmp_path / "model.onnx"))
    model.ClearField("metadata_props")
    onnx.save(model, tmp_path / "model.onnx")
    with pytest.raises(UserError, match="does not carry its labels"):
        open_model(tmp_path / "model.onnx")


def test_the_word_starter_is_the_shipped_model(tmp_path):
    save(tmp_path / "a.png", (0, 0, 0))
    predict(Path("starter"), tmp_path / "a.png", tmp_path / "boxes.csv")
    assert pl.read_csv(tmp_path / "boxes.csv")["path"].to_list() == ["a.png"]


def test_a_class_that_looks_like_a_formula_stays_text_and_is_read_back(tmp_path):
    model = write_colour_model(tmp_path / "m.onnx", "classify", ["+N", "-N", "other"])
    for n in range(4):
        save(tmp_path / f"images/={n}.png", (200, n, 0) if n % 2 else (n, 200, 0))
    predict(model, tmp_path / "images", tmp_path / "t.csv")
    assert pl.read_csv(tmp_path / "t.csv").row(0)[:2] == ("'=0.png", "'-N")
    assert read_dataset(tmp_path / "t.csv", "classify").labels == ["+N", "-N"]


def test_a_small_value_keeps_four_digits(tmp_path):
    model = open_model(write_colour_model(tmp_path / "m.onnx", "regress"))
    values = np.array([[1.23456e-5, -0.0123456, 12.34567]], np.float32)
    model = replace(model, network=lambda _: [values, values])
    found = estimate(model, Frame(np.zeros((8, 8, 3), np.uint8), 8, 8))
    assert found.values.tolist() == [1.235e-5, -0.01235, 12.3457]


def test_a_count_near_the_limit_is_warned_of(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(folder, "NEARLY_MAX_BOXES", 2)
    for flowers in (1, 2):
        save(tmp_path / f"images/{flowers}.png", toy.picture(flowers, 0.8, 60))
    predict(toy.write_model(tmp_path / "m.onnx"), tmp_path / "images", tmp_path / "boxes.csv")
    assert "2.png may show more" in caplog.text
    assert "1.png" not in caplog.text
