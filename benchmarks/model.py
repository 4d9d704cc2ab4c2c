"""A flower model on unseen renders, on chambers without flowers, and on sunflower photographs.

ANTHESIS_DATA=... python benchmarks/model.py [MODEL.onnx]
"""

import os
import sys
from pathlib import Path

import numpy as np

from anthesis.bundled import STARTER_MODEL
from anthesis.inference.boxes import Boxes
from anthesis.inference.detector import detect
from anthesis.inference.folder import predict_folder
from anthesis.inference.scoring import ap50
from anthesis.inference.session import Model, open_model
from anthesis.limits import WORKING_SIZE_PX
from anthesis.simulate.scenes import random_scene
from anthesis.store.decode import Frame, decode

UNSEEN_SEEDS = range(2_000_000, 2_000_500)


def true_boxes(corners_px: object) -> Boxes:
    corners = np.reshape(corners_px, (-1, 4))
    return Boxes(corners, np.ones(len(corners)), np.zeros(len(corners), int))


def on_renders(model: Model) -> None:
    found, truth = [], []
    for picture in map(random_scene, UNSEEN_SEEDS):
        found.append(detect(model, Frame(picture.rgb, *picture.rgb.shape[1::-1])))
        truth.append(true_boxes(list(picture.boxes_px.values())))
    print(f"{len(found)} unseen renders: AP50 {ap50(found, truth):.3f}")


def on_chambers(model: Model, data: Path) -> None:
    for chamber in sorted((data / "chambers").glob("*/")):
        boxes, _ = predict_folder(model, chamber, threshold=0.05)
        flowers = (boxes["score"] >= model.card.threshold).sum()
        print(
            f"{chamber.name}, {boxes['path'].n_unique()} files: {flowers} flowers; highest score "
            f"{boxes['score'].max() or 0:.2f}, against a threshold of {model.card.threshold}"
        )


def on_photographs(model: Model, data: Path) -> None:
    found, truth = [], []
    for path in sorted((data / "sunflower-photos").rglob("*.jpg")):
        frame = decode(path.read_bytes(), WORKING_SIZE_PX)
        labels = Path(str(path).replace("/images/", "/labels/")).with_suffix(".txt")
        rows = np.array(labels.read_text().split(), float).reshape(-1, 5)[:, 1:]
        centres, sizes = np.hsplit(
            rows * np.tile((frame.source_width_px, frame.source_height_px), 2), 2
        )
        truth.append(true_boxes(np.hstack([centres - sizes / 2, centres + sizes / 2])))
        found.append(detect(model, frame))
    print(f"{len(found)} sunflower photographs: AP50 {ap50(found, truth):.3f}")


if __name__ == "__main__":
    detector = open_model(Path(sys.argv[1]) if sys.argv[1:] else STARTER_MODEL)
    on_renders(detector)
    if "ANTHESIS_DATA" in os.environ:
        on_chambers(detector, Path(os.environ["ANTHESIS_DATA"]))
        on_photographs(detector, Path(os.environ["ANTHESIS_DATA"]))
