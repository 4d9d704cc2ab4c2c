"""How much of a classifier's or a regressor's map lies on lesions, in coffee-lesions' val part.

ANTHESIS_DATA=... python benchmarks/explanations.py MODEL.onnx

The same leaves appear in coffee-leaf-classes. For a classifier, those that train there are left
out, and each image is cut to its leaf, as that set's are.
"""

import os
import sys
from pathlib import Path

import cv2
import numpy as np

from anthesis.inference.prepare import read_frame
from anthesis.inference.session import open_model
from anthesis.inference.whole_image import estimate
from anthesis.store.decode import Frame

LESION = 2

data, model = Path(os.environ["ANTHESIS_DATA"]), open_model(Path(sys.argv[1]))
is_classifier = model.card.kind == "classify"
trained_on = {path.stem for path in data.glob("coffee-leaf-classes/train/*/*") if is_classifier}
weights, shares = [], []
for path in sorted(data.glob("coffee-lesions/images/val/*.jpg")):
    mask = cv2.imread(str(data / f"coffee-lesions/masks/val/{path.stem}.png"), cv2.IMREAD_UNCHANGED)
    if path.stem in trained_on or LESION not in mask:
        continue
    rgb = read_frame(path, 0).rgb
    if is_classifier:
        x, y, width, height = cv2.boundingRect(mask)
        rgb, mask = (picture[y : y + height, x : x + width] for picture in (rgb, mask))
    said = estimate(model, Frame(rgb, *mask.shape[::-1]))
    heat = cv2.resize(said.maps[said.values.argmax()], mask.shape[::-1])
    # Weight that falls off the leaf counts against the map.
    weights.append(heat[mask == LESION].sum() / heat.sum())
    shares.append((mask == LESION).sum() / (mask > 0).sum())
print(
    f"{len(weights)} leaves with lesions: {np.mean(weights):.1%} of the weight on "
    f"{np.mean(shares):.1%} of the leaf, {np.mean(weights) / np.mean(shares):.1f} times; "
    f"the median leaf {np.median(np.divide(weights, shares)):.1f} times"
)
