import os

import numpy as np
import pytest
from datasets.labelled_sets import (
    CORNERS_PX,
    SHARES,
    YOLO_LINE,
    coco,
    everything,
    image,
    report,
    side_by_side,
    stems,
    text,
    voc,
)
from PIL import ExifTags, Image

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.reading import read_dataset
from anthesis.errors import UserError

PARTS = {"a": "train", "b": "train", "c": "valid"}
EAR = [{"id": 7, "name": "ear"}]


def labelimg(d):
    for name, part in PARTS.items():
        text(image(d / part / f"{name}.JPG").with_suffix(".txt"), YOLO_LINE.replace("\n", "\r\n"))
        text(d / part / "classes.txt", "ear\r\n", "utf-16")
    text(d / "LICENSE.txt", "MIT\n")
    return d


def roboflow_polygons(d):
    for name, part in PARTS.items():
        image(d / part / "images" / f"{name}.jpg")
        text(d / part / "labels" / f"{name}.txt", "0 .1 .5 .3 .2 .5 .5 .3 .8")
    listing = "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnames: ['ear']"
    return text(d / "data.yaml", listing)


def yolo_lists_elsewhere(d):
    for name in PARTS:
        image(d / "set/images" / f"{name}.png")
        text(d / "set/labels" / f"{name}.txt", YOLO_LINE)
    text(d / "set/one.txt", "./images/a.png\n./images/b.png\n")
    text(d / "set/two.txt", "./images/c.png\n")
    return text(d / "cfg/ears.yaml", "path: ../set\ntrain: one.txt\nval: two.txt\nnames:\n  0: ear")


def yolo_from_another_machine(d):
    for name, part in PARTS.items():
        image(d / "images" / part / f"{name}.png")
        text(d / "labels" / part / f"{name}.txt", YOLO_LINE)
    text(d / "data.yaml", "train: /content/x/train\nval: /content/x/val\nnames: [ear]")
    return d


def darknet(d):
    side_by_side(d / "obj_train_data", PARTS)
    text(d / "obj.names", "ear\n")
    text(d / "train.txt", "data/obj_train_data/a.png\ndata/obj_train_data/b.png\n")
    text(d / "valid.txt", "data/obj_train_data/c.png\n")
    return d


def voc_devkit(d):
    for name in PARTS:
        image(d / "JPEGImages" / f"{name}.jpg")
        voc(d / "Annotations" / f"{name}.xml", [("ear", CORNERS_PX)], filename="a.jpg")
    text(d / "ImageSets/Main/train.txt", "a\nb\n")
    text(d / "ImageSets/Main/val.txt", "c\n")
    return d


def coco_2017(d):
    for part, names in (("train2017", ["a.png", "b.png"]), ("val2017", ["c.png"])):
        coco(d / f"annotations/instances_{part}.json", names, EAR, 7)
        for name in names:
            image(d / part / name)
    return d


def coco_roboflow(d):
    parent = {"id": 0, "name": "ears", "supercategory": "none"}
    categories = [parent, {"id": 1, "name": "ear", "supercategory": "ears"}]
    for part, names in (("train", ["a.png", "b.png"]), ("valid", ["c.png"])):
        coco(d / part / "_annotations.coco.json", names, categories, 1)
        for name in names:
            image(d / part / name)
    return d


def cvat_xml(d):
    box = '<box label="ear" xtl="4" ytl="4" xbr="20" ybr="16"/>'
    frames = ""
    for name, part in PARTS.items():
        image(d / "images" / f"{name}.png")
        frames += f'<image name="{name}.png" subset="{part}" width="40" height="20">{box}</image>'
    text(d / "annotations.xml", f"<annotations>{frames}</annotations>")
    return d


def boxes_table(d):
    rows = "path;image_width;image_height;x_min;y_min;x_max;y_max;label;split\n"
    for name, part in PARTS.items():
        image(d / "photos" / f"{name}.png")
        rows += f"C:\\Users\\me\\photos\\{name}.png;40;20;4;4;20;16;ear;{part}\n"
    return text(d / "boxes.csv", rows)


@pytest.mark.parametrize(
    "write",
    [
        *(labelimg, roboflow_polygons, yolo_lists_elsewhere, yolo_from_another_machine, darknet),
        *(voc_devkit, coco_2017, coco_roboflow, cvat_xml, boxes_table),
    ],
)
def test_every_format_gives_the_same_set(tmp_path, write):
    dataset = read_dataset(write(tmp_path), "detect")
    assert dataset.labels == ["ear"]
    assert (stems(dataset.training), stems(dataset.validation)) == (["a", "b"], ["c"])
    for example in everything(dataset).values():
        assert example.target.corners.tolist() == [pytest.approx(SHARES)]
        assert example.target.is_labelled.tolist() == [True]
    assert "left out" not in report(dataset)
    assert "missing" not in report(dataset)


def test_an_image_without_a_label_file_is_not_taken_as_empty(tmp_path):
    side_by_side(tmp_path, "abcdef")
    (tmp_path / "a.txt").unlink()
    text(tmp_path / "b.txt", "")
    dataset = read_dataset(tmp_path, "detect")
    assert dataset.labels == ["flower"]
    assert sorted(everything(dataset)) == list("bcdef")
    assert len(everything(dataset)["b"].target.classes) == 0
    assert "shows nothing (1): a.png." in report(dataset)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 0.5 0.5 0.1", "is not a box"),
        ("3 .5 .5 .1 .1", "has no name"),
        ("0 50 50 9 9", "shares"),
        ("0 1.2 .5 .1 .1", "outside the image"),
        ("0 .5 .5 -.1 .1", "ends before it starts"),
        ("0 nan .5 .1 .1", "lacks one"),
    ],
)
def test_a_bad_label_is_named_by_file_and_line(tmp_path, line, message):
    side_by_side(tmp_path, "abcd")
    text(tmp_path / "a.txt", f"\n0 .5 .5 .1 .1\n{line}\n")
    with pytest.raises(UserError, match=rf"a\.txt, line 3: .*{message}"):
        read_dataset(tmp_path, "detect")
    side_by_side(tmp_path, "ef")
    dataset = read_dataset(tmp_path, "detect")
    assert "a" not in everything(dataset)
    assert "a.txt, line 3" in report(dataset)


def test_the_report_names_what_is_missing_unreadable_or_in_both_parts(tmp_path):
    for name in ("train/1", "train/2", "train/3", "val/4", "val/5"):
        image(tmp_path / f"images/{name}.png")
        text(tmp_path / f"labels/{name}.txt", YOLO_LINE + "0 .5 .5 0 0\n" * (name == "val/4"))
    text(tmp_path / "labels/val/1.txt", "0 .9 .9 .1 .1")
    text(tmp_path / "images/train/2.png", "no image")
    image(tmp_path / "images/val/5.png", like=tmp_path / "images/train/3.png", compress_level=0)
    dataset = read_dataset(tmp_path, "detect")
    assert (stems(dataset.training), stems(dataset.validation)) == (["1", "3"], ["4"])
    assert everything(dataset)["1"].target.corners.tolist() == [pytest.approx(SHARES)]
    for words in (
        "missing (1): labels/val/1.txt",
        "images/train/2.png: the file is not an image",
        "images/val/5.png is the same as images/train/3.png",
        "dropped (1): labels/val/4.txt, line 2",
    ):
        assert words in report(dataset)


def test_a_class_labelled_on_only_some_images_is_unknown_on_the_rest(tmp_path):
    for n in range(6):
        image(tmp_path / f"images/fold_{n % 3}/{n}.png")
        voc(tmp_path / f"labels/vessels/{n}.xml", [("lm", CORNERS_PX)] * (n != 0))
    for n in range(3):
        voc(tmp_path / f"labels/outlines/{n}.xml", [("root", (1, 1, 39, 19))], difficult=1)
    dataset = read_dataset(tmp_path, "detect", DataChoices(renames={"lm": "metaxylem"}))
    assert dataset.labels == ["metaxylem", "root"]
    targets = {name: example.target for name, example in everything(dataset).items()}
    assert [targets[n].is_labelled.tolist() for n in "05"] == [[True, True], [True, False]]
    assert [sorted(targets[n].classes) for n in "015"] == [[1], [0, 1], [0]]
    assert targets["1"].classes[list(targets["1"].difficult)].tolist() == [1]
    assert len({example.group for example in dataset.validation}) == 1


def test_a_correction_saved_in_another_format_replaces_the_proposal(tmp_path):
    side_by_side(tmp_path, "abc")
    os.utime(tmp_path / "a.txt", (0, 0))
    voc(tmp_path / "a.xml", [("flower", (0, 0, 10, 10))])
    dataset = read_dataset(tmp_path, "detect")
    assert everything(dataset)["a"].target.corners.tolist() == [[0, 0, 0.25, 0.5]]
    assert len(everything(dataset)) == 3
    chosen = read_dataset(tmp_path, "detect", DataChoices(box_format="yolo"))
    assert everything(chosen)["a"].target.corners.tolist() == [pytest.approx(SHARES)]


@pytest.mark.parametrize(
    ("stated_px", "corners_px"),
    [
        pytest.param((0, 0), CORNERS_PX, id="no size"),
        pytest.param((80, 40), (8, 8, 40, 32), id="the image was halved since"),
        pytest.param((500, 375), CORNERS_PX, id="a template's size"),
    ],
)
def test_a_stale_size_does_not_move_the_boxes(tmp_path, stated_px, corners_px):
    for name in "ab":
        voc(image(tmp_path / f"{name}.png").with_suffix(".xml"), [("ear", corners_px)], stated_px)
    target = read_dataset(tmp_path, "detect").training[0].target
    assert target.corners.tolist() == [pytest.approx(SHARES)]


@pytest.mark.parametrize(("orientation", "quarter_turns"), [(6, -1), (8, 1)])
def test_boxes_drawn_on_a_sideways_photo_turn_with_it(tmp_path, orientation, quarter_turns):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    for name in "ab":
        voc(
            image(tmp_path / f"{name}.jpg", exif=exif).with_suffix(".xml"), [("ear", (4, 2, 20, 8))]
        )
    stored = np.zeros((20, 40), bool)
    stored[2:8, 4:20] = True
    rows, columns = np.nonzero(np.rot90(stored, quarter_turns))
    corners = read_dataset(tmp_path, "detect").training[0].target.corners[0] * (20, 40, 20, 40)
    assert corners == pytest.approx([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def test_a_models_predictions_beside_the_labels_never_replace_them(tmp_path):
    side_by_side(tmp_path / "Ground_Truth", "ab")
    image(tmp_path / "raw/a.png")
    text(tmp_path / "runs/Ground_Truth/a.txt", "0 .9 .9 .1 .1 .87")
    dataset = read_dataset(tmp_path, "detect")
    assert everything(dataset)["a"].target.corners.tolist() == [pytest.approx(SHARES)]
    assert "not used (1): runs/Ground_Truth/a.txt" in report(dataset)


def test_classes_that_nobody_drew_and_keypoints_are_left_out(tmp_path):
    for name in "ab":
        text(image(tmp_path / f"{name}.png").with_suffix(".txt"), "2 .3 .5 .4 .6 .3 .5 .2 .4")
    text(tmp_path / "data.yaml", "names: [dog, person, no]\nkpt_shape: [2, 2]")
    dataset = read_dataset(tmp_path, "detect")
    target = dataset.training[0].target
    assert (dataset.labels, target.classes.tolist()) == (["no"], [0])
    assert target.corners.tolist() == [pytest.approx(SHARES)]


def test_a_folder_without_boxes_says_what_is_read(tmp_path):
    image(tmp_path / "a.png")
    with pytest.raises(UserError, match="holds no image with boxes"):
        read_dataset(tmp_path, "detect")


def test_a_broken_data_yaml_is_refused_by_its_line(tmp_path):
    side_by_side(tmp_path, "abc")
    text(tmp_path / "data.yaml", "names:\n\t0: flower\n")
    with pytest.raises(UserError, match="line 2, is not YAML"):
        read_dataset(tmp_path, "detect")
