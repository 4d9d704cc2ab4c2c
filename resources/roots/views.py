"""Labelled windows onto root sections, at any angle and in varied colour and sharpness."""

from dataclasses import dataclass

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.datasets.examples import LabelledBoxes
from anthesis.inference.prepare import border_colour, stretch
from anthesis.roots.find import view_of, window_around

View = tuple[Array, LabelledBoxes]

# Turning cannot change the mean size of a box, yet the hulls' boxes grow by this much.
_HULL_EXCESS = 0.008
_AROUND = np.exp(1j * np.linspace(0, 2 * np.pi, 48, endpoint=False))


@dataclass(frozen=True)
class Section:
    rgb: Array
    outlines_px: dict[str, list[Array]]  # of each class that is labelled in this image

    def turned(self, degrees: float) -> "Section":
        """On a canvas large enough to lose nothing."""
        size_px = np.array(self.rgb.shape[1::-1])
        side_px = int(np.hypot(*size_px))
        matrix = cv2.getRotationMatrix2D((size_px / 2).tolist(), degrees, 1)
        matrix[:, 2] += (side_px - size_px) / 2
        fill = border_colour(self.rgb)
        rgb = cv2.warpAffine(self.rgb, matrix, (side_px, side_px), borderValue=fill)
        outlines_px = {
            label: [(outline - 0.5) @ matrix[:, :2].T + matrix[:, 2] + 0.5 for outline in own]
            for label, own in self.outlines_px.items()
        }
        for outline_px in outlines_px.get("root", []):
            outline_px -= (outline_px - outline_px.mean(axis=0)) * _HULL_EXCESS
        return Section(rgb, outlines_px)

    def view(self, around_px: Array, side: float, size_px: int, labels: list[str]) -> View:
        window = window_around(around_px, side)
        own = [self.outlines_px.get(label, []) for label in labels]
        corners_px = np.reshape([bounds(outline) for part in own for outline in part], (-1, 4))
        corners = (corners_px - np.tile(window[:2], 2)) / (window[2] - window[0])
        classes = np.repeat(range(len(labels)), [len(part) for part in own])
        is_labelled = np.array([label in self.outlines_px for label in labels])
        boxes = LabelledBoxes(corners.clip(0, 1), classes, is_labelled)
        return view_of(self.rgb, window, size_px), boxes


def bounds(outline_px: Array) -> Array:
    return np.concatenate([outline_px.min(axis=0), outline_px.max(axis=0)])


def ellipse(corners_px: Array) -> Array:
    low, high = corners_px.reshape(2, 2)
    return (low + high) / 2 + np.column_stack([_AROUND.real, _AROUND.imag]) * (high - low) / 2


def root_outline(rgb: Array, corners_px: Array) -> Array:
    """A root is no ellipse. This is the hull of its tissue, stretched to fit its box."""
    side_px, size_px = 256, corners_px[2:] - corners_px[:2]
    # The authors' boxes run inside the epidermis, and a hull cut off there would be too square.
    wider_px = corners_px + 0.04 * np.concatenate([-size_px, size_px])
    tissue_rgb = view_of(rgb, wider_px.round().astype(int), side_px)
    grey = cv2.cvtColor(tissue_rgb, cv2.COLOR_RGB2GRAY)
    slide = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((41, 41), np.uint8))
    y, x = np.abs(np.mgrid[-1 : 1 : side_px * 1j, -1 : 1 : side_px * 1j])
    tissue = ((grey < 0.86 * slide) & (x**2.8 + y**2.8 < 1.05)).astype(np.uint8)
    tissue = cv2.morphologyEx(tissue, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    pieces, _ = cv2.findContours(tissue, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(np.concatenate([p for p in pieces if cv2.arcLength(p, True) > 150]))[:, 0]
    shares = (hull - hull.min(axis=0)) / np.ptp(hull, axis=0)
    return corners_px[:2] + shares * size_px


def varied(view: View, rng: np.random.Generator) -> View:
    """As a coarser camera, a grey one, or a stain might show it."""
    rgb, boxes = view
    if rng.random() < 0.2:
        coarse_px = int(len(rgb) / rng.uniform(1.4, 2.6))
        rgb = stretch(stretch(rgb, (coarse_px, coarse_px)), rgb.shape[:2])
    if (chance := rng.random()) < 0.08:
        rgb = np.repeat(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)[..., None], 3, axis=2)
    elif chance < 0.16:
        rgb = rgb[..., rng.permutation(3)]
    return rgb, boxes
