"""A COCO file, read by our reader and scored by our code, gives what COCO's own tools give."""

import json

import numpy as np
import pytest
from evaluation.colour_models import save
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.collection import collect
from anthesis.inference.boxes import Boxes
from anthesis.inference.scoring import EXCUSED, FALSE, HIT, Matches, match

SIDE_PX = 128
IDS = (3, 7, 90)


def test_average_precision_at_every_overlap_equals_pycocotools(tmp_path):
    rng, images, truth, found = np.random.default_rng(0), [], [], []
    for image in range(25):
        save(tmp_path / f"{image}.png", np.full((SIDE_PX, SIDE_PX), image, np.uint8))
        images.append(
            {"id": image, "file_name": f"{image}.png", "width": SIDE_PX, "height": SIDE_PX}
        )
        for _ in range(rng.integers(9)):
            is_crowd = rng.random() < 0.15
            box = np.append(rng.uniform(0, 50, 2), rng.uniform(20, 35, 2) * (1 + is_crowd))
            where = {"image_id": image, "category_id": int(rng.choice(IDS))}
            extra = {"id": len(truth) + 1, "iscrowd": int(is_crowd), "area": 1}
            truth.append(where | extra | {"bbox": box.tolist()})
            for _ in range(rng.integers(3)):
                near = box * (1, 1, 1 / (1 + is_crowd), 1) + rng.normal(0, 2.5, 4)
                found.append(where | {"bbox": near.tolist(), "score": round(rng.random(), 2)})
    categories = [{"id": number, "name": f"class {number}"} for number in IDS]
    file = tmp_path / "coco.json"
    content = {"images": images, "annotations": truth, "categories": categories, "info": {}}
    file.write_text(json.dumps(content))

    def boxes(corners, classes):
        return Boxes(corners * SIDE_PX, np.ones(len(classes)), classes)

    parts = []
    for example in collect(file, "detect", DataChoices()).parts["train"]:
        own, target = [f for f in found if f["image_id"] == int(example.path.stem)], example.target
        corners = np.reshape([f["bbox"] for f in own], (-1, 4))
        corners[:, 2:] += corners[:, :2]
        classes = np.array([IDS.index(f["category_id"]) for f in own], int)
        said = Boxes(corners, np.array([f["score"] for f in own]), classes)
        crowds = boxes(target.crowd_corners, target.crowd_classes)
        parts.append(match(said, boxes(target.corners, target.classes), crowds=crowds))
    matches = Matches.joined(parts)
    ours = np.stack([matches.of_class(n).precisions() for n in range(len(IDS))], axis=-1)

    coco = COCO(file)
    theirs = COCOeval(coco, coco.loadRes(found), "bbox")
    theirs.evaluate()
    theirs.accumulate()
    assert (matches.outcomes == EXCUSED).any()
    assert 0.1 < ours.mean() < 0.9
    assert ours == pytest.approx(theirs.eval["precision"][..., 0, -1])


def test_a_difficult_box_is_neither_missed_nor_false():
    corners = np.array([[0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10], [60, 0, 70, 10]], float)
    found = Boxes(corners[[0, 1, 3]], np.array([0.9, 0.8, 0.7]), np.zeros(3, int))
    matches = match(found, Boxes(corners[:3], np.ones(3), np.zeros(3, int)), difficult=[1, 2])
    assert matches.outcomes[:, 0].tolist() == [HIT, EXCUSED, FALSE]
    assert len(matches.true_classes) == 1
