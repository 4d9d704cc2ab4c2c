import numpy as np
import pytest
from datasets.labelled_sets import everything, image, report, text
from PIL import Image

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.masks import IGNORE, read_mask
from anthesis.datasets.reading import read_dataset
from anthesis.errors import UserError

TRUTH = np.zeros((80, 160), np.uint8)
TRUTH[10:61, 21:99], TRUTH[20:30, 40:50] = 1, 2
COLOURS = np.array([(0, 0, 0), (0, 176, 0), (255, 0, 0)], np.uint8)


def grey(*values):
    return lambda _: Image.fromarray(np.array(values, np.uint8)[TRUTH])


def palette(order):
    def draw(n):
        mask = Image.fromarray(np.argsort(order(n)).astype(np.uint8)[TRUTH])
        mask.putpalette(COLOURS[order(n)].ravel().tolist())
        return mask

    return draw


def write(folder, draw, mask_name="masks/{}.png"):
    (folder / "masks").mkdir()
    for n in range(3):
        image(folder / f"images/{n}.jpg")
        draw(n).save(folder / mask_name.format(n))
    return folder


@pytest.mark.parametrize(
    "draw",
    [
        pytest.param(grey(0, 1, 2), id="numbers"),
        pytest.param(grey(0, 128, 255), id="greys"),
        pytest.param(lambda n: grey(0, 1, 2)(n).convert("RGB"), id="numbers saved as RGB"),
        pytest.param(lambda _: Image.fromarray(TRUTH.astype(np.uint16)), id="16 bits"),
        pytest.param(lambda _: Image.fromarray(COLOURS[TRUTH]), id="colours"),
        pytest.param(palette(lambda _: [0, 1, 2]), id="a palette"),
        pytest.param(palette(lambda n: np.roll([0, 1, 2], n)), id="a palette for each file"),
    ],
)
def test_masks_give_the_same_labels_however_they_are_stored(tmp_path, draw):
    dataset = read_dataset(write(tmp_path, draw), "segment")
    assert dataset.labels == ["background", "plant", "lesion"]
    assert "is plant" in report(dataset)
    for example in everything(dataset).values():
        assert np.array_equal(read_mask(example.target), TRUTH)


@pytest.mark.parametrize(
    ("draw", "mask_name"),
    [
        pytest.param(grey(0, 255, 255), "images/{}_mask.png", id="beside the images"),
        pytest.param(grey(0, 255, 255), "masks/{}.jpg", id="JPEG"),
        pytest.param(lambda n: grey(0, *[255 if n else 1] * 2)(n), "masks/{}.png", id="1 or 255"),
        pytest.param(lambda _: Image.fromarray(TRUTH > 0), "masks/{}.jpg.png", id="one bit"),
    ],
)
def test_two_values_are_background_and_plant(tmp_path, draw, mask_name):
    dataset = read_dataset(write(tmp_path, draw, mask_name), "segment")
    assert dataset.labels == ["background", "plant"]
    assert len(everything(dataset)) == 3
    for example in everything(dataset).values():
        assert np.array_equal(read_mask(example.target), TRUTH > 0)


@pytest.mark.parametrize(
    ("draw", "classes", "labels", "numbers"),
    [
        (grey(0, 1, 255), (), ["plant"], [0, 1, IGNORE]),
        (grey(0, 1, 2), ("leaf", "rust"), ["leaf", "rust"], [0, 1, 2]),
        (grey(255, 0, 0), ("plant=0", "background=255"), ["plant"], [0, 1, 1]),
        (
            palette(lambda _: [0, 1, 2]),
            ("rust=#FF0000", "leaf=#00b000"),
            ["rust", "leaf"],
            [0, 2, 1],
        ),
    ],
)
def test_classes_name_the_values(tmp_path, draw, classes, labels, numbers):
    dataset = read_dataset(write(tmp_path, draw), "segment", DataChoices(classes=classes))
    assert dataset.labels == ["background", *labels]
    assert np.array_equal(read_mask(dataset.training[0].target), np.array(numbers)[TRUTH])


def test_cvats_label_map_names_the_colours(tmp_path):
    write(tmp_path, lambda _: Image.fromarray(COLOURS[TRUTH]))
    lines = "# label:color_rgb:parts:actions\nbackground:0,0,0::\nleaf:0,176,0::\nrust:255,0,0::\n"
    text(tmp_path / "labelmap.txt", lines)
    assert read_dataset(tmp_path, "segment").labels == ["background", "leaf", "rust"]


def test_bad_masks_are_named_and_too_few_names_refused(tmp_path):
    write(tmp_path, grey(0, 1, 2))
    for name in "xy":
        image(tmp_path / f"images/{name}.jpg")
    Image.fromarray(TRUTH.T).save(tmp_path / "masks/x.png")
    notes = report(read_dataset(tmp_path, "segment"))
    assert "another shape than their image, left out (1): masks/x.png" in notes
    assert "no label, left out (1): images/y.jpg" in notes
    with pytest.raises(UserError, match=r"3 values \(0, 1, 2\), but there are 2 names"):
        read_dataset(tmp_path, "segment", DataChoices(classes=("leaf",)))


@pytest.mark.parametrize("mask", ["masks/{}.png", "{}.png", "masks\\{}.png", None])
def test_a_table_names_the_images_and_their_masks_and_parts(tmp_path, mask):
    write(tmp_path, grey(0, 1, 2))
    rows = [("image", "split", "Mask path")] + [
        (f"{n}.jpg", part, (mask or "").format(n)) for n, part in ((0, "val"), (2, "train"))
    ]
    table = text(tmp_path / "t.csv", "\n".join(",".join(row[: 3 if mask else 2]) for row in rows))
    dataset = read_dataset(table, "segment")
    masks = [e.target.path for e in (*dataset.training, *dataset.validation)]
    assert masks == [tmp_path / "masks/2.png", tmp_path / "masks/0.png"]
    assert np.array_equal(read_mask(dataset.training[0].target), TRUTH)
