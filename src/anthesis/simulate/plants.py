"""Plants that grow, branch, flower and yellow. The same plant and day give the same shape."""

import colorsys
from dataclasses import dataclass, replace

import numpy as np

from anthesis.arrays import Array
from anthesis.simulate.flowers import FLOWER_FORMS, GOLDEN_ANGLE_RAD, SLIM, Bloom
from anthesis.simulate.mesh import UP, Mesh, around, blades, curve, heading, tube, unit

_OVATE = (0.03, 0.03, 0.04, 0.6, 0.92, 1.0, 0.95, 0.8, 0.58, 0.3, 0.02)
_PADDLE = (0.1, 0.3, 0.65, 0.9, 1.0, 1.0, 0.92, 0.75, 0.5, 0.25, 0.02)
_LOBED = (0.04, 0.04, 0.35, 0.08, 0.55, 0.15, 0.8, 1.0, 0.95, 0.7, 0.2)
_STRAP = (0.4, 0.7, 0.9, 1.0, 1.0, 0.95, 0.9, 0.8, 0.65, 0.5, 0.3, 0.02)


@dataclass(frozen=True)
class Habit:
    """How plants of one form are built. Pairs are ranges to draw from."""

    leaf_outline: tuple[float, ...]
    leaf_length_mm: tuple[float, float]
    leaf_aspect: float
    leaf_elevation_rad: float
    leaf_droop_rad: float
    leaf_count: int
    leaf_crowding: float  # above 1, leaves gather in a rosette
    flower_radius_mm: tuple[float, float]
    most_flowers: int


HABITS = {
    "disc": Habit(_OVATE, (190, 290), 0.55, 0.6, 1.5, 16, 1.0, (45, 85), 6),
    "cluster": Habit(_PADDLE, (280, 420), 0.36, 1.15, 1.0, 11, 1.25, (42, 70), 3),
    "spike": Habit(_OVATE, (150, 230), 0.55, 0.45, 1.2, 30, 1.0, (34, 52), 5),
    "raceme": Habit(_LOBED, (200, 320), 0.36, 0.7, 1.3, 22, 2.8, (24, 36), 7),
    # Never flowers: what a detector sees in a maize or sorghum experiment.
    "grass": Habit(_STRAP, (450, 750), 0.09, 1.15, 2.3, 12, 1.0, (0, 0), 0),
}

PETAL_COLOURS = {
    "yellow": (250, 212, 25),
    "lemon": (240, 228, 70),
    "orange": (248, 135, 20),
    "red": (215, 30, 35),
    "pink": (242, 115, 170),
    "magenta": (200, 40, 145),
    "violet": (140, 95, 215),
    "blue": (100, 120, 230),
    "white": (232, 228, 222),
}
_DYING_LEAF_COLOURS = np.array([(205, 180, 45), (215, 150, 50), (150, 105, 55), (170, 175, 60)])
_LESION_COLOUR = (165, 70, 25)
_LESION_SHARE_PER_DAY = 0.04  # of the leaves' facets


@dataclass(frozen=True)
class Flower:
    """A flower is open from `opening_day` to `last_day`, both included."""

    opening_day: int
    last_day: int
    position_mm: Array  # on the full-grown plant
    axis: Array
    radius_mm: float

    def is_open(self, day: int) -> bool:
        return self.opening_day <= day <= self.last_day


@dataclass(frozen=True)
class Plant:
    seed: int
    form: str
    height_mm: float
    bolting_day: float  # the day of half height
    green: Array
    petal: Array
    accent: Array
    yellowing: float  # the share of leaves, from the bottom, that die
    flowers: tuple[Flower, ...]
    first_lesion_day: int | None = None

    def stature(self, day: int) -> float:
        """Height as a share of the final height."""
        return float(0.1 + 0.9 / (1 + np.exp((self.bolting_day - day) / 3.5)))

    def flower_position_mm(self, flower: Flower, day: int) -> Array:
        return flower.position_mm * self.stature(day)

    def mesh(self, day: int) -> Mesh:
        rng = np.random.default_rng(self.seed)
        apex = self.flowers[0].position_mm if self.flowers else UP * self.height_mm * 0.7
        apex = apex * self.stature(day)
        stem = curve(np.zeros(3), UP * apex[2] / 2 + rng.normal(0, 12, 3), apex, points=13)
        girth_mm = rng.uniform(4, 7.5) * (0.4 + 0.6 * self.stature(day))
        meshes = [
            tube(stem, np.linspace(girth_mm, girth_mm * 0.4, len(stem)), self.green * 1.2),
            self._with_lesions(self._leaves(stem, day, rng), day),
        ]
        for number, flower in enumerate(self.flowers):
            if day >= flower.opening_day - 8:
                meshes += self._shoot(number, stem, girth_mm * 0.45, day)
        return Mesh.join(meshes)

    def _leaves(self, stem_mm: Array, day: int, rng: np.random.Generator) -> Mesh:
        habit = HABITS[self.form]
        count = habit.leaf_count
        rank = np.linspace(0, 1, count)
        along = 0.03 + 0.85 * rank**habit.leaf_crowding
        nodes = np.linspace(0, 1, len(stem_mm))
        bases = np.stack([np.interp(along, nodes, axis) for axis in stem_mm.T], -1)
        turn_rad = np.pi if self.form == "grass" else GOLDEN_ANGLE_RAD
        azimuth = rng.uniform(0, 7) + np.arange(count) * turn_rad + rng.normal(0, 0.25, count)
        expansion = np.clip(0.45 + 1.2 * self.stature(day) - 0.6 * rank, 0.05, 1)
        length_mm = rng.uniform(*habit.leaf_length_mm) * expansion * (1 - 0.55 * along**1.5)
        length_mm *= rng.uniform(0.8, 1.15, count)

        age = np.clip((day - self.bolting_day + 8) / 16, 0, 1)
        dying = np.clip((self.yellowing * age - rank * rng.uniform(0.5, 2, count)) * 9, 0, 1)
        healthy = self.green * rng.normal(1, 0.08, (count, 1)) * rng.normal(1, 0.03, (count, 3))
        change = _DYING_LEAF_COLOURS[rng.integers(4, size=count)] - healthy
        return blades(
            bases,
            heading(azimuth, habit.leaf_elevation_rad + rng.normal(0, 0.16, count) - dying * 0.5),
            facing=UP + rng.normal(0, 0.3, (count, 3)),
            length_mm=length_mm,
            width_mm=length_mm * habit.leaf_aspect * (1 - 0.3 * dying),
            outline=habit.leaf_outline,
            droop_rad=habit.leaf_droop_rad * rng.uniform(0.6, 1.3, count) + dying * 0.6,
            colour=healthy + change * dying[:, None] ** 2,
            tip_colour=healthy + change * dying[:, None] ** 0.5,
            midrib=True,
        ).mottled(rng, 0.03)

    def _with_lesions(self, leaves: Mesh, day: int) -> Mesh:
        """Spots that stay where they are, and become more each day."""
        if self.first_lesion_day is None:
            return leaves
        share = _LESION_SHARE_PER_DAY * (day - self.first_lesion_day + 1)
        is_spot = np.random.default_rng([self.seed, 1 << 20]).random(len(leaves.colours)) < share
        return replace(leaves, colours=np.where(is_spot[:, None], _LESION_COLOUR, leaves.colours))

    def _shoot(self, number: int, stem_mm: Array, girth_mm: float, day: int) -> list[Mesh]:
        """A flower with the branch that carries it."""
        flower = self.flowers[number]
        rng = np.random.default_rng([self.seed, number])
        tip = self.flower_position_mm(flower, day)
        age_days = day - flower.opening_day
        path, meshes = stem_mm[6:], []
        if number:
            fork = stem_mm[int(rng.integers(3, 7))]
            tip = fork + (tip - fork) * np.clip(1 + age_days / 9, 0.1, 1)
            elbow = np.array([tip[0] * 0.85, tip[1] * 0.85, (fork[2] + tip[2]) / 2])
            path = curve(fork, elbow, tip, points=7)
            meshes.append(tube(path, girth_mm, self.green * 1.2, sides=4))
        bloom = Bloom(
            number,
            tip,
            flower.axis,
            flower.radius_mm,
            age_days,
            flower.is_open(day),
            self.petal,
            self.accent,
            self.green,
        )
        meshes.append(FLOWER_FORMS[self.form](bloom, rng))
        if self.form == "raceme" and age_days > 3:
            meshes.append(self._pods(path, min(3 * (age_days - 3), 30)))
        return meshes

    def _pods(self, path_mm: Array, count: int) -> Mesh:
        along = 0.82 - np.arange(count) * 0.022
        nodes = np.linspace(0, 1, len(path_mm))
        return blades(
            np.stack([np.interp(along, nodes, axis) for axis in path_mm.T], -1),
            around(UP, np.arange(count) * GOLDEN_ANGLE_RAD) + UP * 0.4,
            length_mm=np.minimum(25 + 3 * np.arange(count), 60),
            width_mm=2.5,
            outline=SLIM,
            droop_rad=-0.5,
            colour=self.green * 1.3,
        )


def sow(seed: int, form: str, first_flower_day: int, petal_colour: str) -> Plant:
    """A random plant of a form in `HABITS`, whose first flower opens on the given day."""
    rng = np.random.default_rng(seed)
    height_mm = rng.uniform(680, 920)
    petal = np.clip(PETAL_COLOURS[petal_colour] * rng.normal(1, 0.04, 3), 0, 255)
    green = 255 * np.array(
        colorsys.hsv_to_rgb(
            rng.uniform(0.21, 0.34), rng.uniform(0.35, 0.7), rng.uniform(0.33, 0.55)
        )
    )
    return Plant(
        seed=seed,
        form=form,
        height_mm=height_mm,
        bolting_day=first_flower_day - rng.uniform(3, 6),
        green=green,
        petal=petal,
        accent=petal * (0.97, rng.uniform(0.65, 1), 0.85),
        yellowing=max(0, rng.uniform(-0.15, 0.45)),
        flowers=_plan_flowers(rng, form, height_mm, first_flower_day),
    )


def _plan_flowers(
    rng: np.random.Generator, form: str, height_mm: float, first_day: int
) -> tuple[Flower, ...]:
    habit = HABITS[form]
    if not habit.most_flowers:
        return ()
    radius_mm, turn_rad = rng.uniform(*habit.flower_radius_mm), rng.uniform(0, 7)
    flowers, opening_day = [], first_day
    for number in range(int(rng.integers(1 + habit.most_flowers // 3, habit.most_flowers + 1))):
        outward = heading(turn_rad + number * GOLDEN_ANGLE_RAD, 0)
        reach_mm = rng.uniform(140, 270) if number else rng.uniform(0, 40)
        rise = 1 - 0.065 * number - rng.uniform(0, 0.1) * bool(number)
        tilt = rng.uniform(0.5, 2.5) if form == "disc" else rng.uniform(0, 0.3)
        flowers.append(
            Flower(
                opening_day,
                opening_day + int(rng.integers(9, 16)),
                outward * reach_mm + UP * height_mm * rise,
                unit(UP + outward * tilt),
                radius_mm * (rng.uniform(0.75, 0.95) if number else 1),
            )
        )
        opening_day += int(rng.integers(1, 3))
    return tuple(flowers)
