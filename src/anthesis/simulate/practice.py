"""Simulated sets on which to practise training: python -m anthesis.simulate.practice SET FOLDER."""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import polars as pl

from anthesis.simulate.cameras import Camera
from anthesis.simulate.chambers import Chamber
from anthesis.simulate.flowers import GOLDEN_ANGLE_RAD, SLIM
from anthesis.simulate.mesh import UP, Mesh, blades, curve, heading, petal_part, tube
from anthesis.simulate.plants import Plant, sow
from anthesis.simulate.render import SUPERSAMPLING, render
from anthesis.simulate.scenes import save_as_yolo

_FIRST_SEED = 3_000_000  # far from those that the starter model was trained on
_FLOWERING_DAY = 30
_TOP_VIEW_PX = 384


def write_new_species(folder: Path, training: int = 50, test: int = 100) -> None:
    """A tillering grass with panicles. The starter model has never seen one."""
    chamber = Chamber("white", _FIRST_SEED)
    backdrop = chamber.backdrop(512 * SUPERSAMPLING, 640 * SUPERSAMPLING, from_top=False)
    for number in range(training + test):
        rng = np.random.default_rng([_FIRST_SEED, number])
        plant = sow(_FIRST_SEED + number, "grass", _FLOWERING_DAY, "white")
        meshes = [plant.mesh(_FLOWERING_DAY + int(rng.integers(10))), chamber.hardware()]
        meshes += [_culm(plant, order, rng) for order in range(int(rng.integers(5)))]
        camera = Camera(512, 640, mm_per_px=2.2, angle_deg=rng.uniform(0, 360))
        picture = render(Mesh.join(meshes), camera, backdrop)
        path = folder / ("train" if number < training else "test") / f"plant_{number:03}.jpg"
        save_as_yolo(path, picture.rgb, picture.boxes_px.values())
    (folder / "classes.txt").write_text("panicle\n")


def _culm(plant: Plant, order: int, rng: np.random.Generator) -> Mesh:
    """A stalk that ends in a panicle of thin, drooping branches."""
    rise_mm = plant.height_mm * rng.uniform(0.55, 1)
    tip_mm = heading(rng.uniform(0, 7), 0) * rng.uniform(60, 330) + UP * rise_mm
    stalk = tube(curve(np.zeros(3), UP * rise_mm * 0.6, tip_mm, points=9), 2.5, plant.green * 1.2)
    along = np.linspace(0, 1, int(rng.integers(14, 24)))
    panicle = blades(
        tip_mm + np.outer(along * rng.uniform(40, 80), UP),
        heading(np.arange(len(along)) * GOLDEN_ANGLE_RAD, 0.7 + 0.7 * along),
        length_mm=rng.uniform(45, 75) * (1 - 0.4 * along),
        width_mm=5,
        outline=SLIM,
        droop_rad=0.7,
        colour=plant.green * rng.uniform(1, 1.3) + rng.uniform(0, 45) * np.array([1, 0.4, 0.2]),
    )
    return Mesh.join([stalk, panicle.as_part(petal_part(order))])


def write_top_views(folder: Path, training: int = 400, validation: int = 100) -> None:
    """Rosettes on a pale tray, with the true projected leaf area of each in truth.csv."""
    side_px = _TOP_VIEW_PX * SUPERSAMPLING
    rows = []
    for number in range(training + validation):
        rng = np.random.default_rng([_FIRST_SEED, number])
        plant = replace(sow(_FIRST_SEED + number, "raceme", _FLOWERING_DAY, "white"), yellowing=0)
        mesh = plant.mesh(int(rng.integers(12, 22)))
        x_mm, y_mm = rng.normal(0, 15, 2)
        camera = Camera(_TOP_VIEW_PX, _TOP_VIEW_PX, 1.7, from_top=True, target_mm=(x_mm, y_mm, 40))
        light = np.clip(rng.uniform(190, 240) * rng.normal(1, 0.04, (3, 3, 1)), 0, 255)
        tray = cv2.resize(np.repeat(light, 3, axis=2).astype(np.uint8), (side_px, side_px))
        rgb = render(mesh, camera, tray, rng.uniform(0.85, 1.15)).rgb
        white = np.full_like(tray, 255)
        shadow = render(replace(mesh, colours=mesh.colours * 0), camera, white).rgb[..., 0]
        split = "train" if number < training else "val"
        path = Path("images", split, f"plant_{number:03}.png")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / path), rgb[..., ::-1])
        area_px = round(float((1 - shadow / 255).sum()))
        rows.append({"path": path.as_posix(), "split": split, "area_px": area_px})
    pl.DataFrame(rows).write_csv(folder / "truth.csv")


if __name__ == "__main__":
    sets = {"new-species": write_new_species, "top-views": write_top_views}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=sets)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    sets[options.set](options.folder)
