import shutil
import zipfile

import cv2
import numpy as np
import polars as pl
import pytest
import toy
from PIL import Image
from workflow_runs import run_command, run_jobs

from anthesis.errors import UserError
from anthesis.labelling.choice import choose, with_signs
from anthesis.labelling.proposal import propose

NO_BOXES = pl.DataFrame(schema={"image_id": str, "label": str, "score": float, "threshold": float})
NO_ONSETS = pl.DataFrame(schema={"plant_id": str, "day": int, "after_day": int, "status": str})
VIEWS = pl.DataFrame(
    [
        (f"{plant} {day} {angle}", plant, day, "side", angle, True)
        for plant in "ABCDE"
        for day in range(30)
        for angle in (0, 90, 180)
    ],
    ["image_id", "plant_id", "day", "view", "angle", "plant_found"],
    orient="row",
)


def chosen(count, scores=None, onsets=NO_ONSETS):
    rows = [(image, "flower", one, 0.5) for image, own in (scores or {}).items() for one in own]
    views = with_signs(VIEWS, pl.DataFrame(rows, NO_BOXES.schema, orient="row"), onsets)
    return choose(views, np.zeros(views.height, bool), count)


def test_each_sign_of_trouble_is_chosen_and_named():
    scores = {"A 3 90": [0.45], "B 9 0": [0.99] * 4, "B 9 90": [0.99] * 4}
    scores |= {f"D 20 {angle}": [0.99] for angle in (0, 90, 180)}
    onsets = pl.DataFrame([("C", 15, 14, "observed")], NO_ONSETS.schema, orient="row")
    reasons = dict(chosen(3, scores, onsets).select("image_id", "reason").iter_rows())
    assert reasons.pop("A 3 90") == "low confidence"
    assert reasons.pop("B 9 180") == "views disagree"
    assert reasons == {"C 15 0": "around first flower"}


def test_where_nothing_is_found_the_choice_covers_plants_days_and_views():
    spread = chosen(15)
    assert spread["plant_id"].value_counts()["count"].to_list() == [3] * 5
    assert spread["day"].n_unique() >= 12
    assert spread["day"].min() < 10 < 25 < spread["day"].max()
    assert spread["angle"].n_unique() == 3


def test_a_second_round_adds_to_corrected_labels_and_leaves_them(chamber):
    chamber.shoot("B", 1, flowers=1, angles=[90], redness=0.45)
    run_jobs(**chamber.config)
    done = run_command("anthesis", "propose", "--count", "6", cwd=chamber.folder)
    assert "6 images of 3 plants" in done.stdout
    out = chamber.folder / "proposed"
    first = pl.read_csv(out / "proposed.csv", infer_schema=False)
    assert first.filter(plant_id="B", day="1").select("angle", "reason", "n_boxes").rows() == [
        ("90.0", "low confidence", "0")
    ]
    with zipfile.ZipFile(out / "cvat-1.zip") as archive:
        listed = archive.read("train.txt").decode().split()
        assert [archive.read(name) for name in listed] == [
            (out / name).read_bytes() for name in first["path"]
        ]
        assert archive.read("obj.names") == b"flower\n"

    corrected = (out / first["path"][0]).with_suffix(".txt")
    corrected.write_text("0 0.5 0.5 0.1 0.1\n")
    (out / "classes.txt").write_text("pod\r\nFlower\r\n")
    first.with_columns(note=pl.lit("done")).write_csv(out / "proposed.csv", separator=";")
    (out / first["path"][1]).unlink()
    second = propose(chamber.results, out, 50, []).listed
    both = pl.read_csv(out / "proposed.csv", infer_schema=False)
    assert both.height == both["source_path"].n_unique() == 18
    assert both["note"].count() == 6
    assert corrected.read_text() == "0 0.5 0.5 0.1 0.1\n"
    labels = "".join((out / name).with_suffix(".txt").read_text() for name in second["path"])
    assert {line[0] for line in labels.splitlines()} == {"1"}
    with pytest.raises(UserError, match="has not been proposed"):
        propose(chamber.results, chamber.folder / "elsewhere", 5, [out])


def test_boxes_lie_on_the_flowers_of_rotated_large_and_vanished_sources(tmp_path):
    chamber = toy.Chamber(tmp_path)
    large = cv2.resize(toy.picture(2), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    for plant_id in ("gone", "turned"):
        exif = Image.Exif()
        exif[0x0112] = 6
        chamber.path(plant_id, 0).parent.mkdir(parents=True)
        Image.fromarray(np.rot90(large)).save(chamber.path(plant_id, 0), "JPEG", exif=exif)
    run_jobs(**chamber.config, store={"working_size_px": 128})
    shutil.rmtree(chamber.export / "gone")
    listed = propose(chamber.results, tmp_path / "out", 2, []).listed.sort("plant_id")
    assert listed["pixels"].to_list() == ["working copy", "source"]
    for name, size in zip(listed["path"], [(96, 128), (192, 256)], strict=True):
        image = Image.open(tmp_path / "out" / name)
        assert image.size == size
        boxes = np.loadtxt((tmp_path / "out" / name).with_suffix(".txt"))
        np.testing.assert_allclose(boxes[:, 3:], [(1 / 6, 1 / 8)] * 2, atol=1e-5)
        for x, y in (boxes[:, 1:3] * size).astype(int).tolist():
            assert image.getpixel((x, y))[1] < 80
    with pytest.raises(UserError, match="inside the export"):
        propose(chamber.results, chamber.export / "out", 2, [])
