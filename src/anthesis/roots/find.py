"""The root, its stele and the stele's metaxylem vessels, in the image of one cross-section.

Each model looks at a square window in which its object has the size that it was trained on, so
the image's size and magnification do not matter.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes, areas, iou
from anthesis.inference.detector import detect
from anthesis.inference.prepare import border_colour, stretch
from anthesis.inference.session import Model
from anthesis.store.decode import Frame

LABELS = ["root", "stele", "metaxylem"]
ROOT, STELE, METAXYLEM = range(3)
# The side of a window, in multiples of the root or the stele in its middle.
ROOT_WINDOW, STELE_WINDOW = 1.45, 1.6
_IMAGE_WINDOW = 1.25
_TURNS = 8  # four quarter turns, and their mirror images
_SAME_OBJECT_IOU = 0.5


@dataclass(frozen=True)
class RootModels:
    section: Model  # finds `root` and `stele` in the whole section
    stele: Model  # finds `metaxylem`, and perhaps `stele` again, in a close view of the stele


@dataclass(frozen=True)
class _Found:
    corners_px: Array
    score: float
    label: int


def find_tissues(models: RootModels, frame: Frame) -> Boxes:
    """The boxes that count, in source pixels, with classes as in `LABELS`.

    There is one root at most, a stele only with a root, and vessels only with a stele.
    """
    size_px = np.array(frame.rgb.shape[1::-1])
    root, stele = find_root_and_stele(models.section, frame.rgb)
    vessels = []
    if stele:
        close = _look(models.stele, frame.rgb, window_around(stele.corners_px, STELE_WINDOW))
        if again := _best(close, STELE, around=stele):
            stele = replace(stele, corners_px=(stele.corners_px + again.corners_px) / 2)
        vessels = [box for box in close if box.label == METAXYLEM and _is_in(box, stele)]
    found = [box for box in (root, stele, *vessels) if box]
    corners_px = np.clip(np.reshape([box.corners_px for box in found], (-1, 2, 2)), 0, size_px)
    scale = (frame.source_width_px, frame.source_height_px) / size_px
    return Boxes(
        (corners_px * scale).reshape(-1, 4).round(2),
        np.array([box.score for box in found]).round(4),
        np.array([box.label for box in found], int),
    )


def find_root_and_stele(model: Model, rgb: Array) -> tuple[_Found | None, _Found | None]:
    """A glance at the whole image finds the root, and a second look measures it."""
    image = window_around(np.array([0, 0, *rgb.shape[1::-1]]), _IMAGE_WINDOW)
    glimpsed = _best(_look(model, rgb, image, turns=1, doubt=0.5), ROOT)
    if glimpsed is None:
        return None, None
    seen = _look(model, rgb, window_around(glimpsed.corners_px, ROOT_WINDOW))
    root = _best(seen, ROOT, around=glimpsed)
    return root, root and _best(seen, STELE, around=root)


def window_around(corners_px: Array, side: float) -> Array:
    """A square, in whole pixels, which may reach past the image."""
    low, high = corners_px.reshape(2, 2)
    side_px = max(round((high - low).max() * side), 1)
    origin = ((low + high - side_px) / 2).round().astype(int)
    return np.concatenate([origin, origin + side_px])


def view_of(rgb: Array, window: Array, size_px: int) -> Array:
    """The window at this size, with the slide's colour where it leaves the image."""
    left, top, right, bottom = inside = np.clip(window, 0, rgb.shape[1::-1] * 2)
    before_x, before_y, after_x, after_y = np.abs(inside - window).tolist()
    padded = cv2.copyMakeBorder(
        rgb[top:bottom, left:right],
        *(before_y, after_y, before_x, after_x),
        cv2.BORDER_CONSTANT,
        value=border_colour(rgb),
    )
    return stretch(padded, (size_px, size_px))


def _look(
    model: Model, rgb: Array, window: Array, turns: int = _TURNS, doubt: float = 1
) -> list[_Found]:
    """What the model finds on average over the turns, which steadies boxes and counts."""
    side_px, view = window[2] - window[0], view_of(rgb, window, model.card.input_size_px)
    sightings: list[list[_Found]] = []
    for turn in range(turns):
        is_mirrored, quarters = divmod(turn, 4)
        shown = np.rot90(view.swapaxes(0, 1) if is_mirrored else view, quarters)
        boxes = detect(model, Frame(np.ascontiguousarray(shown), side_px, side_px))
        corners_px = boxes.corners_px
        for _ in range(quarters):
            left, top, right, bottom = corners_px.T
            corners_px = np.column_stack([side_px - bottom, left, side_px - top, right])
        corners_px = corners_px[:, [1, 0, 3, 2]] if is_mirrored else corners_px
        names = [model.card.labels[number] for number in boxes.classes]
        placed = zip(corners_px + np.tile(window[:2], 2), boxes.scores, names, strict=True)
        sightings.append([_Found(c, s, LABELS.index(n)) for c, s, n in placed if n in LABELS])
    return [box for box in _average(sightings) if box.score >= doubt * model.card.threshold]


def _average(sightings: list[list[_Found]]) -> list[_Found]:
    """Each object's mean box and score. A turn that missed it scores zero."""
    objects: list[dict[int, _Found]] = []
    everything = [(turn, box) for turn, boxes in enumerate(sightings) for box in boxes]
    for turn, box in sorted(everything, key=lambda pair: -pair[1].score):
        for by_turn in objects:
            first = next(iter(by_turn.values()))
            overlap = iou(box.corners_px[None], first.corners_px[None]).item()
            if box.label == first.label and overlap >= _SAME_OBJECT_IOU:
                by_turn.setdefault(turn, box)
                break
        else:
            objects.append({turn: box})
    averaged = []
    for by_turn in objects:
        boxes = list(by_turn.values())
        scores = [box.score for box in boxes]
        corners_px = np.average([box.corners_px for box in boxes], axis=0, weights=scores)
        averaged.append(_Found(corners_px, sum(scores) / len(sightings), boxes[0].label))
    return averaged


def _best(found: list[_Found], label: int, around: _Found | None = None) -> _Found | None:
    """Size counts too: a neighbouring section often shows at the image's edge."""
    fitting = [box for box in found if box.label == label and (not around or _is_in(box, around))]
    return max(
        fitting, key=lambda box: box.score**4 * areas(box.corners_px[None]).item(), default=None
    )


def _is_in(box: _Found, other: _Found) -> bool:
    centre_px = box.corners_px.reshape(2, 2).mean(axis=0)
    return bool(((centre_px > other.corners_px[:2]) & (centre_px < other.corners_px[2:])).all())
