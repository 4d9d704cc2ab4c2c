from functools import partial

import numpy as np
import pytest
from foreign_toy import ultralytics_metadata, write_listed, write_yolo
from workflow_runs import read_tables, run_jobs

from anthesis.errors import UserError
from anthesis.inference.class_names import ClassNames, names_of_numbers
from anthesis.inference.detector import detect
from anthesis.inference.session import open_model
from anthesis.store.decode import Frame

NAMES = ["bud", "open flower"]
ULTRALYTICS = ultralytics_metadata(NAMES)
ONE_NAME = {"stride": 32, "names": {0: "open flower"}}
V8 = partial(write_yolo, fields="centre, size, tiny, sure", metadata=ULTRALYTICS, in_columns=True)
V5 = partial(write_yolo, boxes=252)
FINAL = partial(write_yolo, boxes=300)
LISTED = partial(write_listed, metadata={"names": ["__background__", *NAMES]}, number=2)


def found_by(path, scale=8):
    """The working copy is half the size of the source, where the red box is 64, 32, 128, 64."""
    rgb = np.full((8 * scale, 16 * scale, 3), 100, np.uint8)
    rgb[2 * scale : 4 * scale, 4 * scale : 8 * scale] = (255, 51, 0)
    model = open_model(path)
    boxes = detect(model, Frame(rgb, 256, 128))
    return boxes, [model.card.labels[number] for number in boxes.classes]


@pytest.mark.parametrize("scale", [2, 8], ids=["enlarged", "shrunk"])
@pytest.mark.parametrize(
    "write",
    [
        pytest.param(V8, id="v8"),
        pytest.param(partial(V8, shape="b, 3, y, x"), id="v8, dynamic"),
        pytest.param(partial(V8, shape="2, 3, 96, 64", dtype="float16"), id="v8, tall half batch"),
        pytest.param(
            partial(V5, fields="centre, size, sure, tiny, one", metadata=ULTRALYTICS), id="v5"
        ),
        pytest.param(
            partial(V5, fields="centre, size, sure, one", metadata=ONE_NAME), id="v5, one class"
        ),
        pytest.param(
            partial(FINAL, fields="origin, end, sure, one", metadata=ULTRALYTICS), id="end to end"
        ),
        pytest.param(
            partial(
                FINAL,
                fields="origin, end, sure, zero",
                metadata=ultralytics_metadata(["open flower"]),
            ),
            id="end to end, one class",
        ),
        pytest.param(LISTED, id="torchvision"),
        pytest.param(partial(LISTED, has_batch_axis=True, shape="1, 3, 64, 64"), id="batch axis"),
        pytest.param(partial(LISTED, shape="1, y, x, 3", dtype="uint8"), id="bytes"),
    ],
)
def test_each_form_of_export_finds_the_same_box(tmp_path, write, scale):
    boxes, labels = found_by(write(tmp_path / "m.onnx"), scale)
    assert labels == ["open flower"]
    assert boxes.corners_px.tolist() == [[64, 32, 128, 64]]
    assert boxes.scores == pytest.approx([0.8], abs=0.001)


@pytest.mark.parametrize(
    ("text", "number", "label"),
    [
        ("bud\npod\n", 0, "bud"),
        ("bud\npod\n", 2, "pod"),
        ("1 bud\n2 pod", 1, "bud"),
        ("background\r\nbud\r\nN/A\r\npod\r\n\r\n", 3, "pod"),
        ("2 leaves\n4 leaves", 0, "2 leaves"),
        ("épi", 1, "épi"),
        (None, 3, "class_3"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_class_names_come_from_a_file_beside_the_model(tmp_path, text, number, label, encoding):
    if text:
        (tmp_path / "classes.txt").write_bytes(text.encode(encoding))
    assert found_by(write_listed(tmp_path / "m.onnx", number))[1] == [label]


def test_a_list_that_could_count_from_0_or_from_1_is_refused():
    with pytest.raises(UserError, match="from 0 or from 1"):
        names_of_numbers(ClassNames({0: "bud", 1: "pod"}, False, "classes.txt"), {1})


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (partial(V8, metadata=ULTRALYTICS | {"task": "pose"}), "`pose` model"),
        (partial(V8, fields="centre, size, tiny, sure, half"), "shape: 1 x 7 x 84 is not"),
        (partial(V8, metadata={}, boxes=13), "unknown output shape"),
        (partial(V8, metadata={}, fields="centre, size, sure, centre"), "scores outside 0 to 1"),
        (partial(LISTED, unit="tiny"), "shares of the image"),
        (partial(LISTED, number=7), "class 7, which has no name"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, write, message):
    with pytest.raises(UserError, match=message):
        found_by(write(tmp_path / "m.onnx"))


def test_the_workflow_counts_by_the_names_beside_the_model(chamber):
    model = write_listed(chamber.folder / "theirs.onnx", 1)
    for text, column in [("1 Red petal\n2 pod", "red_petal_count"), ("0 a\n1 pod", "pod_count")]:
        model.with_suffix(".txt").write_text(text)
        run_jobs(**chamber.config | {"model": model})
        views = read_tables(chamber.results)["views"].filter(plant_id="A", angle=0)
        assert views.sort("day")[column].to_list() == [0, 0, 1]
