"""Exports of real chamber frames at a chosen size, each file distinct so that no cache helps."""

import itertools
import math
import os
from dataclasses import dataclass
from pathlib import Path

CHAMBERS = {"unl-sorghum": "images/*.png", "phenoarch": "images/plant_1/side/*.jpg"}
ANGLES = range(0, 360, 36)
_PLANTS = 8  # at most, so that every core has as many
_SHIFTS = 40  # along each axis
_JPEG_QUALITY = 95


@dataclass(frozen=True)
class Frames:
    chamber: str
    megapixels: float
    suffix: str  # png or jpg
    count: int  # a multiple of 20: an even number of plants, with ten views a day

    @property
    def title(self) -> str:
        return f"{self.megapixels:g} MP {'PNG' if self.suffix == 'png' else 'JPEG'}"

    def export(self, folder: Path) -> Path:
        return folder / f"{self.chamber}-{self.megapixels:g}-{self.suffix}-{self.count}"

    def paths(self, folder: Path) -> list[Path]:
        """In the order of days. The layout is Nebraska's."""
        snapshots = self.count // len(ANGLES)
        plants = math.gcd(snapshots, _PLANTS)
        return [
            self.export(folder) / f"Plant_{plant}/SideView{angle}/Day_{day}.{self.suffix}"
            for day, plant, angle in itertools.product(
                range(1, snapshots // plants + 1), range(plants), ANGLES
            )
        ]


def write_frames(frames: Frames, folder: Path) -> None:
    """Those that are there already are kept."""
    import cv2
    import numpy as np

    from anthesis.files import write_whole

    due = [(n, path) for n, path in enumerate(frames.paths(folder)) if not path.exists()]
    if not due:
        return
    chamber = Path(os.environ["ANTHESIS_DATA"], "chambers", frames.chamber)
    originals = [cv2.imread(str(path)) for path in sorted(chamber.glob(CHAMBERS[frames.chamber]))]
    scale = math.sqrt(frames.megapixels * 1e6 / math.prod(originals[0].shape[:2]))
    if abs(scale - 1) > 0.01:
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        originals = [
            cv2.resize(o, None, fx=scale, fy=scale, interpolation=method) for o in originals
        ]
    # OpenCV's PNG files have the same row filter as the originals, and about their size.
    options = [] if frames.suffix == "png" else [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY]
    for number, path in due:
        shift, which = divmod(number, len(originals))
        shifted = np.roll(originals[which], divmod(shift, _SHIFTS), axis=(0, 1))
        write_whole(path, cv2.imencode(path.suffix, shifted, options)[1].tobytes())
