"""Two root models against the authors' boxes on one fold.

ANTHESIS_DATA=... python benchmarks/roots.py MODELS_FOLDER FOLD [SCALE ...]

Only boxes at or above the threshold are scored, as only those reach the tables.
"""

import os
import sys
from pathlib import Path

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.datasets.choices import DataChoices
from anthesis.datasets.reading import read_dataset
from anthesis.evaluation.assessment import rmse
from anthesis.inference.boxes import Boxes, iou
from anthesis.inference.prepare import read_frame
from anthesis.inference.scoring import ap50
from anthesis.inference.session import open_model
from anthesis.roots.find import LABELS, METAXYLEM, RootModels, find_tissues
from anthesis.store.decode import Frame


def diameter_px(corners_px: Array) -> float:
    return float((corners_px[:, 2:] - corners_px[:, :2]).mean())


def of_class(boxes: Boxes, number: int) -> Boxes:
    own = boxes.classes == number
    return Boxes(boxes.corners_px[own], boxes.scores[own], np.zeros(own.sum(), int))


def report(label: int, pairs: list[tuple[Boxes, Boxes]]) -> str:
    both = [(f.corners_px, t.corners_px) for f, t in pairs if len(f.scores) and len(t.scores)]
    found_px, true_px = np.array([[diameter_px(boxes) for boxes in pair] for pair in both]).T
    if label == METAXYLEM:
        miscounts = np.array([len(f.scores) - len(t.scores) for f, t in pairs])
        figures = f"AP50 {ap50(*zip(*pairs, strict=True)):.3f}, count RMSE "
        figures += f"{rmse(miscounts):.2f} ({np.mean(miscounts == 0):.0%} exact)"
    else:
        figures = f"IoU {sum(iou(*pair).max() for pair in both) / len(pairs):.3f}"
    return (
        f"  {LABELS[label]}, {len(pairs)} images, found in {len(both)}: {figures}; diameter RMSE "
        f"{rmse(found_px - true_px) / true_px.mean():.1%} of the mean, bias "
        f"{found_px.mean() / true_px.mean() - 1:+.1%}"
    )


def main(folder: Path, fold: str, scales: list[float]) -> None:
    models = RootModels(*(open_model(folder / f"root_{n}.onnx") for n in ("section", "stele")))
    choices = DataChoices(renames={"lm": "metaxylem"}, hold_out=(fold,))
    data = read_dataset(Path(os.environ["ANTHESIS_DATA"], "root-sections"), "detect", choices)
    for scale in scales:
        pairs: list[list[tuple[Boxes, Boxes]]] = [[] for _ in LABELS]
        for example in data.test:
            rgb, boxes = read_frame(example.path, 0).rgb, example.target
            how = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
            rgb = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=how)
            found = find_tissues(models, Frame(rgb, *rgb.shape[1::-1]))
            corners_px = boxes.corners * (rgb.shape[1::-1] * 2)
            truth = Boxes(corners_px, np.ones(len(corners_px)), boxes.classes)
            for label, number in enumerate(map(data.labels.index, LABELS)):
                if boxes.is_labelled[number]:
                    pairs[label].append((of_class(found, label), of_class(truth, number)))
        print(f"{fold} at {scale} times its size")
        print(*(report(label, own) for label, own in enumerate(pairs) if own), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], [float(word) for word in sys.argv[3:]] or [1])
