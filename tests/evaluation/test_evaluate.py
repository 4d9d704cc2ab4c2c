import json
import re

import numpy as np
import pytest
import toy
import typer
from evaluation.colour_models import SIDE_PX, save, write_colour_model
from typer.testing import CliRunner
from workflow_runs import run_command

from anthesis.commands.evaluate import evaluate
from anthesis.datasets.choices import DataChoices
from anthesis.datasets.collection import collect
from anthesis.errors import UserError
from anthesis.evaluation.assess import assess
from anthesis.evaluation.outcome import Outcome
from anthesis.evaluation.page import render
from anthesis.evaluation.retraining import cross_validate, learning_curve
from anthesis.inference.session import open_model

app = typer.Typer()
app.command()(evaluate)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(model, *words):
    """The figures, with what was printed and the page."""
    done = CliRunner().invoke(app, [str(model), *words, "--out", "r.html"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    with open("r.json") as figures, open("r.html") as page:
        return json.load(figures) | {"printed": done.output, "page": page.read()}


def flowers(path, shown, labelled, stem_px=60, number=0, redness=0.8):
    save(path, toy.picture(shown, redness, stem_px))
    width, height = toy.CELL_PX / toy.WIDTH_PX, toy.CELL_PX / toy.HEIGHT_PX
    lines = [
        f"{number} {(2 * n + 0.5) * width} {1.5 * height} {width} {height}\n"
        for n in range(labelled)
    ]
    path.with_suffix(".txt").write_text("".join(lines))


def test_a_detectors_figures_follow_from_its_mistakes(tmp_path):
    flowers(tmp_path / "d/a.png", shown=2, labelled=2)
    flowers(tmp_path / "d/b.png", shown=1, labelled=3)
    flowers(tmp_path / "d/c.png", shown=1, labelled=0, redness=0.6)
    result = run(toy.write_model(tmp_path / "m.onnx"), "d")
    assert result["figures"] == pytest.approx(
        {
            **{"ap50": 61 / 101, "ap50_95": 61 / 101, "mean_iou": 1},
            **{"precision": 3 / 4, "recall": 3 / 5, "threshold": 0.5},
            **{"count_rmse": np.sqrt(5 / 3), "count_bias": -1 / 3},
        }
    )
    assert 0.6 < result["best_threshold"] <= 0.8
    assert [case["caption"] for case in result["worst"]] == [
        "1 found, 2 missed, 0 false",
        "0 found, 0 missed, 1 false",
    ]
    assert "Scored on 3 images: all of d" in result["printed"]
    assert result["page"].count("data:image/jpeg") == 2


@pytest.mark.parametrize(
    ("words", "images"),
    [([], 2), (["--split", "test"], 1), (["--split", "all"], 6), (["--hold-out", "train/x"], 3)],
)
def test_the_validation_part_is_scored_unless_another_is_chosen(tmp_path, words, images):
    for n, folder in enumerate(["train/x"] * 3 + ["val"] * 2 + ["test"]):
        flowers(tmp_path / f"d/{folder}/{n}.png", 1, 1, stem_px=40 + n)
    assert run(toy.write_model(tmp_path / "m.onnx"), "d", *words)["images"] == images


def test_classes_go_by_name_and_are_not_scored_where_nobody_looked(tmp_path):
    flowers(tmp_path / "d/both/a.png", 2, 2, number=1)
    (tmp_path / "d/both/classes.txt").write_text("bud\nFlower\n")
    flowers(tmp_path / "d/buds/b.png", 3, 1)
    (tmp_path / "d/buds/classes.txt").write_text("bud\n")
    result = run(toy.write_model(tmp_path / "m.onnx"), "d")
    assert result["per_class"]["Flower"]["images"] == 1
    assert (result["figures"]["precision"], result["figures"]["count_rmse"]) == (1, 0)
    assert "does not know are not scored: `bud`" in result["printed"]
    with pytest.raises(UserError, match="knows `ear`, but the labels have `bud`, `Flower`"):
        run(toy.write_model(tmp_path / "m.onnx", label="ear"), "d")


def test_two_models_are_compared_though_their_one_class_has_other_names(tmp_path):
    flowers(tmp_path / "d/a.png", 2, 2)
    (tmp_path / "d/classes.txt").write_text("<b>canna</b>\n")
    toy.write_model(tmp_path / "old.onnx", threshold=0.9)
    result = run(toy.write_model(tmp_path / "new.onnx"), "d", "--against", "old.onnx")
    assert (result["figures"]["recall"], result["against"]["figures"]["recall"]) == (1, 0)
    assert "`flower` is scored against the labels' `<b>canna</b>`" in result["printed"]
    assert "<b>" not in result["page"]


def test_images_that_show_nothing_have_a_count_error_and_no_average_precision(tmp_path):
    flowers(tmp_path / "d/a.png", shown=2, labelled=0)
    figures = run(toy.write_model(tmp_path / "m.onnx"), "d")["figures"]
    assert figures["count_bias"] == 2
    assert "ap50" not in figures


def test_a_classifier_gets_a_confusion_matrix(tmp_path):
    shown = {"red": [(200, 0, 0), (190, 0, 0), (0, 0, 180)], "green": [(0, 200, 0)]}
    for label, colours in shown.items():
        for n, colour in enumerate(colours):
            save(tmp_path / f"d/{label}/{n}.png", colour)
    result = run(write_colour_model(tmp_path / "m.onnx", "classify"), "d")
    assert result["figures"]["accuracy"] == 3 / 4
    assert result["figures"]["balanced_accuracy"] == pytest.approx((1 + 2 / 3) / 2)
    assert result["confusion"] == {
        "observed": ["green", "red"],
        "predicted": ["green", "red", "blue"],
        "counts": [[1, 0, 0], [0, 2, 1]],
    }


def test_a_regressor_is_set_beside_guessing_the_mean(tmp_path):
    for n, colour in enumerate([(13, 0, 5), (16, 0, 6), (30, 0, 7)]):
        save(tmp_path / f"d/{n}.png", colour)
    (tmp_path / "d/t.csv").write_text("image,blue,red\n0.png,5,10\n1.png,,20\n2.png,7,30\n")
    result = run(write_colour_model(tmp_path / "m.onnx", "regress"), "d/t.csv")
    red, blue = result["per_class"]["red"], result["per_class"]["blue"]
    assert (red["rmse"], red["mae"], red["r2"]) == pytest.approx((np.sqrt(25 / 3), 7 / 3, 7 / 8))
    assert red["baseline_rmse"] == pytest.approx(np.sqrt(200 / 3))
    assert (blue["images"], blue["rmse"]) == (2, 0)


def test_a_segmenter_gets_iou_and_severity_without_the_ignored_pixels(tmp_path):
    observed, predicted = np.zeros((2, SIDE_PX, SIDE_PX), np.uint8)
    observed[:20], observed[:4], observed[30:] = 1, 2, 255
    predicted[:20], predicted[:5], predicted[30:] = 1, 2, 2
    save(tmp_path / "d/images/a.png", 255 * np.eye(3)[predicted])
    save(tmp_path / "d/masks/a.png", observed.repeat(2, 0).repeat(2, 1))
    model = write_colour_model(tmp_path / "m.onnx", "segment", ["background", "leaf", "rust"])
    result = run(model, "d")
    assert result["per_class"]["rust"]["iou"] == pytest.approx(4 / 5)
    assert result["per_class"]["leaf"]["iou"] == pytest.approx(15 / 16)
    assert result["figures"]["severity_rmse_pp"] == pytest.approx(25 - 20)


def test_the_wrong_kind_of_model_is_named(tmp_path):
    flowers(tmp_path / "d/a.png", 1, 1)
    classifier = write_colour_model(tmp_path / "c.onnx", "classify")
    with pytest.raises(UserError, match=r"is a classifier\. Is it the wrong kind"):
        run(classifier, "d")
    with pytest.raises(UserError, match="is a classifier, but a detector is needed"):
        run(toy.write_model(tmp_path / "m.onnx"), "d", "--against", "c.onnx")


def test_the_command_writes_its_report_under_the_models_name(tmp_path):
    flowers(tmp_path / "d/a.png", 2, 2)
    toy.write_model(tmp_path / "canna.onnx")
    printed = run_command("anthesis", "evaluate", "canna.onnx", "d", cwd=tmp_path).stdout
    assert re.search(r"AP50 +1\.000", printed)
    assert (tmp_path / "canna-evaluation.html").is_file()


class Trainer:
    """Keeps what it was given, and writes the toy detector."""

    def __init__(self):
        self.seen = []

    def __call__(self, dataset, out):
        self.seen.append({e.path for e in (*dataset.training, *dataset.validation)})
        toy.write_model(out)


@pytest.fixture
def plants(tmp_path):
    """Plant n has one flower labelled and n more that are not, in each of its 8 images."""
    for plant, view in np.ndindex(3, 8):
        flowers(tmp_path / f"d/plant{plant}_{view}.png", 1 + plant, 1, stem_px=40 + view)
    return collect(tmp_path / "d", "detect", DataChoices())


def test_each_fold_is_scored_on_plants_that_its_model_never_saw(plants, tmp_path):
    train = Trainer()
    rounds = cross_validate(plants, 3, train, "cpu")
    assert [(r.name, r.figures["count_bias"]) for r in rounds] == [
        (f"plant{n}", n) for n in range(3)
    ]
    for own, seen in zip(rounds, train.seen, strict=True):
        assert len(seen) == 16
        assert not any(path.name.startswith(own.name) for path in seen)
    first = assess(
        open_model(toy.write_model(tmp_path / "m.onnx")), plants.parts["train"], ["flower"]
    )
    outcome = Outcome("", [], {"m": first}, folds=rounds)
    over_folds = outcome.as_json()["cross_validation"]
    assert (over_folds["mean"]["count_bias"], over_folds["sd"]["count_bias"]) == (1, 1)
    assert "plant2" in render(outcome)
    with pytest.raises(UserError, match="--folds 4 needs as many groups"):
        cross_validate(plants, 4, train, "cpu")


def test_a_learning_curve_adds_images_and_keeps_its_scored_plant_out(plants, tmp_path):
    train = Trainer()
    rounds = learning_curve(plants, train, "cpu")
    assert [(r.training_images, r.scored_images) for r in rounds] == [(n, 8) for n in (2, 4, 8, 16)]
    assert train.seen[0] < train.seen[1] < train.seen[2] < train.seen[3]
    assert len({path.name[:6] for path in train.seen[3]}) == 2
    first = assess(
        open_model(toy.write_model(tmp_path / "m.onnx")), plants.parts["train"], ["flower"]
    )
    assert "Training images" in render(Outcome("", [], {"m": first}, learning_curve=rounds))
