import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from anthesis.inference.boxes import Boxes, select
from anthesis.inference.scoring import ap50


def test_one_box_is_kept_for_each_object_of_each_class():
    corners = np.array(
        [(10, 10, 50, 50), (12, 10, 52, 50), (20, 20, 30, 30), (90, 90, 130, 130)], float
    )
    scores = np.array([(0.9, 0), (0.8, 0.7), (0.6, 0), (0.5, 0.01)])
    boxes = select(corners, scores, 100, 120)
    assert boxes.corners_px.tolist() == [[10, 10, 50, 50], [12, 10, 52, 50], [90, 90, 100, 120]]
    assert boxes.classes.tolist() == [0, 1, 0]


def test_average_precision_equals_pycocotools():
    rng, found, truth = np.random.default_rng(0), [], []
    for _ in range(20):
        corners = np.tile(rng.uniform(0, 200, (6, 2)), 2) + np.array([0, 0, 30, 30])
        classes = rng.integers(2, size=6)
        truth.append(Boxes(corners[:5], np.ones(5), classes[:5]))
        found.append(Boxes(corners + rng.normal(0, 4, (6, 4)), rng.random(6), classes))

    def annotations(images):
        return [
            {"id": 10 * image + n + 1, "image_id": image, "category_id": int(boxes.classes[n])}
            | {
                "bbox": [*box[:2], *(box[2:] - box[:2])],
                "score": boxes.scores[n],
                "area": 1,
                "iscrowd": 0,
            }
            for image, boxes in enumerate(images)
            for n, box in enumerate(boxes.corners_px)
        ]

    coco = COCO()
    coco.dataset = {"images": [{"id": n} for n in range(20)], "categories": [{"id": 0}, {"id": 1}]}
    coco.dataset |= {"annotations": annotations(truth), "info": {}}
    coco.createIndex()
    evaluation = COCOeval(coco, coco.loadRes(annotations(found)), "bbox")
    for stage in (evaluation.evaluate, evaluation.accumulate, evaluation.summarize):
        stage()
    assert ap50(found, truth) == pytest.approx(evaluation.stats[1])
