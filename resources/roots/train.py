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
from views import Section, View, bounds, ellipse, root_outline, varied

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.examples import Dataset, Example, LabelledBoxes
from anthesis.datasets.reading import read_dataset
from anthesis.inference.prepare import read_frame
from anthesis.inference.session import Model, open_model
from anthesis.roots.find import (
    ROOT_WINDOW,
    STELE_WINDOW,
    find_root_and_stele,
)
from anthesis.simulate.scenes import random_scene
from anthesis.training.fit import train
from anthesis.training.recipe import Recipe

SECTION_PX, STELE_PX = 288, 224
VALIDATE_EVERY = 16  # validation only sets the threshold


def read_sections(data: Path, left_out: str | None) -> list[Section]:
    choices = DataChoices(renames={"lm": "metaxylem"}, hold_out=(left_out,) if left_out else ())
    labelled = read_dataset(data / "root-sections", "detect", choices)
    sections = []
    for example in sorted([*labelled.training, *labelled.validation], key=lambda e: e.path):
        rgb, boxes = read_frame(example.path, 0).rgb, example.target
        corners_px = boxes.corners * (rgb.shape[1::-1] * 2)
        outlines_px = {
            label: [
                root_outline(rgb, box) if label == "root" else ellipse(box)
                for box in corners_px[boxes.classes == number]
            ]
            for number, label in enumerate(labelled.labels)
            if boxes.is_labelled[number]
        }
        sections.append(Section(rgb, outlines_px))
    return sections


def section_views(section: Section, rng: np.random.Generator) -> Iterator[View]:
    """Mostly as the second look sees it, and also from afar, as the first may."""
    for number in range(12 if "root" in section.outlines_px else 0):
        # The authors' own boxes are the truest, so a third of the views are not turned.
        shown = section.turned(rng.uniform(0, 90)) if number % 3 else section
        side = np.exp(rng.uniform(0.6, 1.7)) if number < 2 else ROOT_WINDOW * rng.uniform(1, 1.1)
        root_px = bounds(shown.outlines_px["root"][0])
        yield varied(shown.view(root_px, side, SECTION_PX, ["root", "stele"]), rng)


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
    for rgb in images:
        whole_px = np.array([0, 0, *rgb.shape[1::-1]])
        nothing = Section(rgb, {"root": [], "stele": []})
        yield nothing.view(whole_px, 1.1, SECTION_PX, ["root", "stele"])


def stele_views(section: Section, model: Model, rng: np.random.Generator) -> Iterator[View]:
    """Where the stele has no box, the section model says where to look, but labels nothing."""
    if "stele" in section.outlines_px:
        aim, count = section.outlines_px["stele"], 8  # more, as only a third of the images teach it
    elif found := find_root_and_stele(model, section.rgb)[1]:
        aim, count = [ellipse(found.corners_px)], 4
    else:
        return
    aimed = Section(section.rgb, section.outlines_px | {"aim": aim})
    for number in range(count):
        shown = aimed.turned(rng.uniform(0, 90)) if number % 2 else aimed
        aim_px = bounds(shown.outlines_px["aim"][0])
        yield varied(shown.view(aim_px, STELE_WINDOW, STELE_PX, ["stele", "metaxylem"]), rng)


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
    parser.add_argument("--steps", type=int, default=2000)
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
    groups += [[view] * 2 for view in rootless_views(options.data, rng)]
    model = open_model(fit("section", groups, ["root", "stele"], SECTION_PX))
    groups = [list(stele_views(section, model, rng)) for section in sections]
    fit("stele", groups, ["stele", "metaxylem"], STELE_PX)


if __name__ == "__main__":
    main()
