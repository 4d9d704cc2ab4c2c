import numpy as np

from anthesis.bundled import STARTER_MODEL
from anthesis.inference import detector
from anthesis.inference.boxes import iou
from anthesis.inference.session import open_model
from anthesis.simulate.scenes import random_scene
from anthesis.store.decode import Frame


def test_flowers_on_the_seams_of_tiles_are_found_once(monkeypatch):
    model, rgb = open_model(STARTER_MODEL), random_scene(1_000_001).rgb
    frame = Frame(rgb, *rgb.shape[1::-1])

    def sure_boxes():
        found = detector.detect(model, frame)
        return found.corners_px[found.scores >= 0.6]

    whole = sure_boxes()
    monkeypatch.setattr(detector, "_TILE_PX", 160)
    monkeypatch.setattr(detector, "_MARGIN_PX", 160)
    tiled = sure_boxes()
    assert len(tiled) == len(whole) > 0
    assert np.all(iou(whole, tiled).max(axis=1) > 0.85)
