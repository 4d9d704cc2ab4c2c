"""How well boxes agree with the truth, by COCO's rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anthesis.arrays import Array
from anthesis.inference.boxes import Boxes, areas, intersections, iou

IOU_LEVELS = np.linspace(0.5, 0.95, 10)
RECALL_LEVELS = np.linspace(0, 1, 101)
HIT, FALSE, EXCUSED = 1, 0, -1


@dataclass(frozen=True)
class Matches:
    """Found boxes, of one image or of many, and what became of each."""

    scores: Array
    classes: Array
    outcomes: Array  # box x IoU level
    ious: Array  # of each hit at the first level, with its true box
    true_classes: Array  # of the boxes that had to be found

    @staticmethod
    def joined(parts: Sequence["Matches"]) -> "Matches":
        return Matches(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))

    def of_class(self, number: int) -> "Matches":
        own = self.classes == number
        found = (self.scores[own], self.classes[own], self.outcomes[own], self.ious[own])
        return Matches(*found, self.true_classes[self.true_classes == number])

    def count(self, outcome: int, threshold: float) -> int:
        return int(((self.outcomes[:, 0] == outcome) & (self.scores >= threshold)).sum())

    def precisions(self) -> Array:
        """IoU level x recall level, for one class that has true boxes. Its mean is the AP."""
        curves = []
        for outcomes in self.outcomes[np.argsort(-self.scores, kind="stable")].T:
            correct = np.cumsum(outcomes[outcomes != EXCUSED])
            precision = np.append(correct / np.arange(1, len(correct) + 1), 0)
            envelope = np.maximum.accumulate(precision[::-1])[::-1]
            recall = correct / len(self.true_classes)
            curves.append(envelope[np.searchsorted(recall, RECALL_LEVELS)])
        return np.array(curves)

    def best_threshold(self) -> float:
        """The score at which F1 is highest."""
        thresholds = np.arange(10, 91) / 100
        hits, false = (np.array([self.count(o, t) for t in thresholds]) for o in (HIT, FALSE))
        f1 = 2 * hits / np.maximum(hits + false + len(self.true_classes), 1)
        # The middle of the plateau: its edges are set by single boxes.
        plateau = np.flatnonzero(f1 >= f1.max() - 0.005)
        return float(thresholds[plateau[len(plateau) // 2]])


def ap50(found: Sequence[Boxes], truth: Sequence[Boxes]) -> float:
    """The average precision at IoU 0.5, averaged over the classes in `truth`."""
    matches = Matches.joined([match(*pair) for pair in zip(found, truth, strict=True)])
    per_class = [matches.of_class(n).precisions()[0].mean() for n in set(matches.true_classes)]
    return float(np.mean(per_class)) if per_class else 0.0


def match(
    found: Boxes, truth: Boxes, difficult: Sequence[int] = (), crowds: Boxes | None = None
) -> Matches:
    """Each box, best first, claims the nearest true box that no better one has.

    One that finds only a `difficult` box, or lies in a crowd, is neither a hit nor false.
    """
    overlaps = iou(found.corners_px, truth.corners_px) * (found.classes[:, None] == truth.classes)
    is_needed = ~np.isin(np.arange(len(truth.classes)), difficult)
    outcomes = np.full((len(found.scores), len(IOU_LEVELS)), FALSE, np.int8)
    if crowds is not None:
        inside = intersections(found.corners_px, crowds.corners_px)
        inside = inside * (found.classes[:, None] == crowds.classes)
        share = inside.max(axis=1, initial=0) / np.maximum(areas(found.corners_px), 1e-9)
        outcomes[share[:, None] >= IOU_LEVELS] = EXCUSED
    ious = np.zeros(len(found.scores))
    is_free = np.ones((len(IOU_LEVELS), len(is_needed)), bool)
    order = np.argsort(-found.scores, kind="stable")
    for index in order[overlaps.max(axis=1, initial=0)[order] >= IOU_LEVELS[0]]:
        fits = is_free & (overlaps[index] >= IOU_LEVELS[:, None])
        levels = np.flatnonzero(fits.any(axis=1))
        claimed = (fits * (overlaps[index] + is_needed)).argmax(axis=1)[levels]
        is_free[levels, claimed] = False
        outcomes[index, levels] = np.where(is_needed[claimed], HIT, EXCUSED)
        ious[index] = overlaps[index, claimed[0]] if outcomes[index, 0] == HIT else 0
    return Matches(found.scores, found.classes, outcomes, ious, truth.classes[is_needed])
