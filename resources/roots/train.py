"""Trains the two root anatomy models. `make root-models` runs this.

Both learn from the windows that `anthesis.roots.find` will show them.
"""

import argparse
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from anthesis.arrays import Array
from anthesis.datasets.examples import Dataset, Example, LabelledBoxes
from anthesis.datasets.reading import read_dataset
from anthesis.inference.boxes import areas
from anthesis.inference.prepare import read_frame
from anthesis.inference.session import Model, open_model
from anthesis.roots.find import (
    ROOT_WINDOW,
    STELE_WINDOW,
    find_root_and_stele,
    view_of,
    window_around,
)
from anthesis.simulate.scenes import random_scene
from anthesis.training.fit import train
from anthesis.training.recipe import Recipe

SECTION_PX, STELE_PX = 288, 224
VALIDATE_EVERY = 12  # validation only sets the threshold
AUTHORS_NAMES = {"root": "root", "stele": "stele", "metaxylem": "lm"}

Section = tuple[Array, dict[str, Array]]  # an image, and the boxes of each class that is labelled
View = tuple[Array, LabelledBoxes]


def read_sections(data: Path, left_out: str | None) -> list[Section]:
    labelled = read_dataset(data / "root-sections", "detect")
    numbers = {name: labelled.labels.index(theirs) for name, theirs in AUTHORS_NAMES.items()}
    sections = []
    for example in sorted([*labelled.training, *labelled.validation], key=lambda e: e.path):
        if example.path.parent.name != left_out:
            rgb, boxes = read_frame(example.path, 0).rgb, example.target
            corners_px = boxes.corners * (rgb.shape[1::-1] * 2)
            known = {name: n for name, n in numbers.items() if boxes.is_labelled[n]}
            sections.append((rgb, {k: corners_px[boxes.classes == n] for k, n in known.items()}))
    return sections


def labelled_view(section: Section, window: Array, size_px: int, labels: list[str]) -> View:
    rgb, boxes = section
    own = [boxes.get(label, np.empty((0, 4))) for label in labels]
    corners = (np.concatenate(own) - np.tile(window[:2], 2)) / (window[2] - window[0])
    classes = np.repeat(range(len(labels)), [len(part) for part in own])
    shows = areas(corners.clip(0, 1)) > 0
    is_labelled = np.array([label in boxes for label in labels])
    target = LabelledBoxes(corners.clip(0, 1)[shows], classes[shows], is_labelled)
    return view_of(rgb, window, size_px), target


def section_views(section: Section, rng: np.random.Generator) -> Iterator[View]:
    """Mostly as the second look sees it, and also from afar, as the first may."""
    if "root" in section[1]:
        for side in (ROOT_WINDOW, ROOT_WINDOW, ROOT_WINDOW, np.exp(rng.uniform(0.6, 1.7))):
            window = window_around(section[1]["root"][0], side * rng.uniform(0.97, 1.1))
            yield labelled_view(section, window, SECTION_PX, ["root", "stele"])


def rootless_views(data: Path, rng: np.random.Generator) -> Iterator[View]:
    """Leaves, renders and dusty slides, so that any other image gets no root."""
    leaves = sorted((data / "coffee-lesions/images/train").glob("*.jpg"))[:8]
    images = [read_frame(path, 0).rgb for path in leaves]
    images += [random_scene(seed, close_up=True).rgb for seed in range(8)]
    for _ in range(12):
        slide = np.full((400, 400, 3), rng.uniform(170, 250) * rng.uniform(0.88, 1, 3), np.uint8)
        for _ in range(6):  # specks, and the dark rings of air bubbles
            place, radius = rng.integers(400, size=2).tolist(), int(np.exp(rng.uniform(0.5, 5)))
            cv2.circle(slide, place, radius, [rng.uniform(30, 140)] * 3, int(rng.integers(2, 9)))
        images.append(cv2.GaussianBlur(slide, (0, 0), 1.2))
    nothing = dict.fromkeys(["root", "stele"], np.empty((0, 4)))
    for rgb in images:
        window = window_around(np.array([0, 0, *rgb.shape[1::-1]]), 1.1)
        yield labelled_view((rgb, nothing), window, SECTION_PX, list(nothing))


def stele_views(section: Section, model: Model) -> Iterator[View]:
    """Where the stele has no box, the section model says where to look, but labels nothing."""
    rgb, boxes = section
    if "stele" in boxes:
        steles_px = [boxes["stele"][0]] * 2  # twice, since only a third of the images teach it
    else:
        found = find_root_and_stele(model, rgb)[1]
        steles_px = [found.corners_px] if found else []
    for corners_px in steles_px:
        window = window_around(corners_px, STELE_WINDOW)
        yield labelled_view(section, window, STELE_PX, ["stele", "metaxylem"])


def as_dataset(groups: list[list[View]], labels: list[str], folder: Path) -> Dataset[LabelledBoxes]:
    """The views of one image stay on one side of the split."""
    folder.mkdir(parents=True, exist_ok=True)
    data: Dataset[LabelledBoxes] = Dataset("detect", labels, [], [])
    for number, views in enumerate(filter(None, groups)):
        part = data.validation if number % VALIDATE_EVERY == 0 else data.training
        for variant, (rgb, boxes) in enumerate(views):
            path = folder / f"{number}_{variant}.png"
            cv2.imwrite(str(path), rgb[..., ::-1])
            part.append(Example(path, boxes, str(number)))
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds root-sections and coffee-lesions")
    parser.add_argument("out", type=Path, help="the folder for the two models")
    parser.add_argument("--leave-out", metavar="FOLD", help="such as fold_2")
    parser.add_argument("--start-from", type=Path, help="a folder with two models to go on from")
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--views", type=Path, default=Path("build/root-views"))
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("anthesis").setLevel(logging.INFO)
    rng, sections = np.random.default_rng(0), read_sections(options.data, options.leave_out)

    def fit(name: str, groups: list[list[View]], labels: list[str], size_px: int) -> Path:
        out = options.out / f"root_{name}.onnx"
        recipe = Recipe(steps=options.steps, input_size_px=size_px, upright=False)
        recipe = replace(recipe, start_from=options.start_from and options.start_from / out.name)
        print(train(as_dataset(groups, labels, options.views / name), recipe, out).summary())
        return out

    groups = [list(section_views(section, rng)) for section in sections]
    groups += [[view] for view in rootless_views(options.data, rng)]
    model = open_model(fit("section", groups, ["root", "stele"], SECTION_PX))
    groups = [list(stele_views(section, model)) for section in sections]
    fit("stele", groups, ["stele", "metaxylem"], STELE_PX)


if __name__ == "__main__":
    main()
