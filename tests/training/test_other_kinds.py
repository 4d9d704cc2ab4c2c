"""Each kind learns a toy task on a tiny backbone, through the commands."""

import cv2
import numpy as np
import polars as pl
import pytest
import torch
from typer.testing import CliRunner

from anthesis.cli import app
from anthesis.datasets.reading import read_dataset
from anthesis.errors import UserError
from anthesis.inference.prepare import read_frame
from anthesis.inference.session import open_model
from anthesis.inference.whole_image import estimate
from anthesis.training import loop
from anthesis.training.checkpoint import Checkpoint
from anthesis.training.recipe import Recipe
from anthesis.training.whole_image.task import RegressTask

torch.set_num_threads(1)
TINY = ["--backbone", "test_resnet", "--no-pretrained", "--learning-rate", 0.005]
SPOTS = {"rust": (230, 140, 20), "miner": (60, 30, 110)}


def anthesis(*words):
    return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False).output


@pytest.fixture(scope="module")
def leaves(tmp_path_factory):
    """Green discs of many sizes on white, each with a spot of one of two colours."""
    folder, rng, rows = tmp_path_factory.mktemp("leaves"), np.random.default_rng(0), []
    (folder / "images").mkdir()
    (folder / "masks").mkdir()
    for number in range(60):
        mask, disease = np.zeros((64, 64), np.uint8), list(SPOTS)[number % 2]
        cv2.circle(mask, (32, 32), int(rng.integers(14, 27)), 1, -1)
        cv2.circle(mask, rng.integers(26, 39, 2).tolist(), 6, 2, -1)
        rgb = np.array([(235, 235, 235), (50, 140, 40), SPOTS[disease]], np.uint8)[mask]
        cv2.imwrite(str(folder / f"images/{number}.png"), rgb[..., ::-1])
        cv2.imwrite(str(folder / f"masks/{number}.png"), mask)
        area, spot = int((mask > 0).sum()), int((mask == 2).sum())
        rows.append((f"{number}.png", disease, area, 100 * spot / area))
    return folder, pl.DataFrame(rows, ["path", "disease", "area", "severity"], orient="row")


def predicted(model, leaves, *options):
    out = model.with_suffix(".csv")
    anthesis("predict", model, leaves[0] / "images", "--out", out, *options)
    return pl.read_csv(out)


def test_a_classifier_names_the_disease_and_looks_at_the_spot(leaves, tmp_path):
    (folder, truth), model = leaves, tmp_path / "m.onnx"
    truth.select("path", "disease").write_csv(tmp_path / "t.csv")
    data = [tmp_path / "t.csv", "--images", folder / "images"]
    anthesis("train", "classify", *data, "--out", model, "--steps", 60, *TINY)
    found = predicted(model, leaves, "--pictures", tmp_path / "maps")
    assert found.columns == ["path", "label", "score"]
    assert found.join(truth, on="path").select(pl.col("label").eq("rust").sum()).item() == 30
    assert found.join(truth, on="path").filter(pl.col("label") != pl.col("disease")).is_empty()
    assert len(list((tmp_path / "maps").glob("*.png.jpg"))) == 60
    said = estimate(open_model(model), read_frame(folder / "images/0.png", 0))
    assert said.maps[said.values.argmax()][2:6, 2:6].sum() > 0.5  # a quarter of the cells


def test_a_regressor_learns_otsu_areas_and_keeps_them_in_int8(leaves, tmp_path):
    (folder, truth), model, small = leaves, tmp_path / "m.onnx", tmp_path / "int8.onnx"
    anthesis("areas", folder / "images", "--out", tmp_path / "areas.csv")
    labels = pl.read_csv(tmp_path / "areas.csv").join(truth, on="path")
    np.testing.assert_allclose(labels["area_px"], labels["area"], rtol=0.1)
    data = [tmp_path / "areas.csv", "--images", folder / "images"]
    anthesis("train", "regress", *data, "--out", model, "--steps", 120, *TINY)
    assert "int8: " in anthesis("quantize", model, *data, "--out", small)
    assert small.stat().st_size < 0.5 * model.stat().st_size
    for path in (model, small):
        found = predicted(path, leaves)
        assert found.columns == ["path", "value"]
        found = found.join(truth, on="path")
        assert (found["value"] - found["area"]).abs().mean() < 0.25 * truth["area"].std()
    with pytest.raises(UserError, match="cannot be trained further"):
        anthesis("train", "regress", *data, "--out", model, "--from", small)


def test_a_segmenter_gives_severity(leaves, tmp_path):
    (folder, truth), model = leaves, tmp_path / "m.onnx"
    anthesis("train", "segment", folder, "--out", model, "--steps", 120, *TINY)
    found = predicted(model, leaves).filter(label="lesion").join(truth, on="path")
    assert (found["share_pct"] - found["severity"]).abs().mean() < 2
    assert not model.with_name("m.onnx.checkpoint").exists()


def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(leaves, tmp_path, monkeypatch):
    leaves[1].select(
        pl.format("{}/images/{}", pl.lit(str(leaves[0])), "path").alias("path"), "area"
    ).write_csv(tmp_path / "t.csv")
    recipe = Recipe("test_resnet", False, steps=6, batch_size=4).completed("regress")
    task = RegressTask(read_dataset(tmp_path / "t.csv", "regress"), recipe, None)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    steps, loss = [], task.loss

    def run(name, fingerprint="same", stop_at=None):
        def counted_loss(*arguments):
            if len(steps) == stop_at:
                raise KeyboardInterrupt
            steps.append(1)
            return loss(*arguments)

        steps.clear()
        task.loss = counted_loss
        torch.manual_seed(0)
        checkpoint = Checkpoint(tmp_path / name, fingerprint)
        return loop.learn(task.network(False), task, recipe, checkpoint).state_dict()

    unbroken = run("a.onnx")
    with pytest.raises(KeyboardInterrupt):
        run("b.onnx", stop_at=4)
    torch.testing.assert_close(run("b.onnx"), unbroken, rtol=0, atol=0)
    assert len(steps) == 2
    run("b.onnx", fingerprint="other labels")
    assert len(steps) == 6
