"""Times `anthesis check` on a full greenhouse in each layout: 672 plants x 60 days x 10 views.

    python benchmarks/check.py [--days 60] [--folder DIR] [LAYOUT ...]

The images are hard links to a few files, since `check` opens none. Each export is timed straight
after it is built, while most of it should be in the file system's cache, and is then deleted.
"""

import argparse
import itertools
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from printed_table import print_table
from timed_run import BIN, apart, timed_command

PLANTS, DAYS = 672, 60
ANGLES = (0, 36, 72, 108, 144, 216, 252, 288, 324, None)  # None is the top view
PATTERN = "{plant_id}/{date}/{view}_{angle}.png"
TARGET_S = 15
_LINKS_PER_FILE = 60_000  # ext4 allows 65,000


class Shot(NamedTuple):
    plant: str
    day: int
    taken: str  # 2018-04-11 08:01:00
    snapshot: int
    view: str
    angle: int
    number: int

    @property
    def date(self) -> str:
        return self.taken[:10]

    @property
    def code(self) -> str:
        return "SV" if self.view == "side" else "TV"

    @property
    def folder(self) -> str:
        clock = self.taken[11:].replace(":", "-")
        return f"4-9-18_Trial_{self.plant}_{self.date}_{clock}_{self.snapshot}"

    @property
    def label(self) -> str:
        return f"VIS_{self.code}_{self.angle}_z500_h2_g0_e82"

    @property
    def tile(self) -> str:
        return f"{self.label}_{self.number}_0"


PATHS: dict[str, Callable[[Shot], str]] = {
    "lemnatec": lambda s: f"{s.folder}/Vis_{s.code}_{s.angle}/0_0_0.png",
    "lemnatec-info-txt": lambda s: PATHS["lemnatec"](s),
    "lemnatec-flat": lambda s: f"{s.folder}_Vis_{s.code}_{s.angle}.png",
    "snapshotinfo": lambda s: f"snapshot{s.snapshot}/{s.tile}.png",
    "phenodata": lambda s: f"{s.date}/snapshot{s.snapshot}/{s.tile}.png",
    "aberystwyth": lambda s: (
        f"{s.plant}/{s.code.lower()}-{s.angle:03}/"
        f"{s.plant}-{s.date}_00_VIS_{s.code.lower()}_{s.angle:03}-0-0-0.png"
    ),
    "ipk": lambda s: (
        f"vis/{s.view}/{s.day}/{s.plant} {s.view}.vis das_{s.day} DEG_{s.angle:03} "
        f"{s.taken.replace(':', '_')}.png"
    ),
    "nebraska": lambda s: f"Plant_{s.plant}/{s.view.title()}View{s.angle}/Day_{s.day:03}.png",
    "phenoarch": lambda s: f"{s.plant}/{s.date}/{s.view}/{s.angle}.png",
    "manifest": lambda s: f"{s.date}/IMG_{s.number}.png",
    "pattern": lambda s: f"{s.plant}/{s.date}/{s.view}_{s.angle}.png",
}


def build_export(
    root: Path, layout: str, plants: int = PLANTS, days: int = DAYS, image: bytes = b""
) -> int:
    """Write an export in which every file holds `image`, and return how many there are.

    `layout` is a key of `PATHS`. Only "pattern" needs a setting: `layout=PATTERN`.
    """
    shots = list(_shots(plants, days))
    paths = list(map(PATHS[layout], shots))
    _link_all(root, paths, image)
    snapshots = shots[:: len(ANGLES)]
    if layout == "lemnatec-info-txt":
        scale = b"Camera label: Vis\nMM pro pixel X: 0.746\nMM pro pixel Y: 0.746\n"
        _link_all(root, [path.replace("0_0_0.png", "info.txt") for path in paths], scale)
        for shot in snapshots:
            (root / shot.folder / "info.txt").write_text(_info_txt(shot))
    elif layout == "snapshotinfo":
        _write_lines(root / "SnapshotInfo.csv", _snapshot_info(shots))
    elif layout == "phenodata":
        _write_lines(root / "metadata.json", _phenodata(shots, paths))
    elif layout == "manifest":
        rows = (
            f"{path},{s.plant},{s.taken},{s.view},{s.angle}"
            for path, s in zip(paths, shots, strict=True)
        )
        _write_lines(root / "manifest.csv", ["path,plant_id,timestamp,view,angle", *rows])
    return len(paths)


def _shots(plants: int, days: int) -> Iterator[Shot]:
    numbers = itertools.count(100_000)
    for snapshot, (day, plant) in enumerate(itertools.product(range(days), range(plants)), 1000):
        taken = str(datetime(2018, 4, 11, 8) + timedelta(days=day, minutes=plant))
        for angle in ANGLES:
            view = "top" if angle is None else "side"
            yield Shot(f"49-{plant:03}-JS39", day, taken, snapshot, view, angle or 0, next(numbers))


def _link_all(root: Path, paths: list[str], content: bytes) -> None:
    for folder in sorted({path.rpartition("/")[0] for path in paths}):
        os.makedirs(f"{root}/{folder}", exist_ok=True)
    for start in range(0, len(paths), _LINKS_PER_FILE):
        first, *others = (f"{root}/{path}" for path in paths[start : start + _LINKS_PER_FILE])
        Path(first).write_bytes(content)
        for other in others:
            os.link(first, other)


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)


def _info_txt(shot: Shot) -> str:
    return (
        f"IdTag: {shot.plant}\nColor: 0\nCreator: operator\nComment: \nCarTag: 1635\n"
        f"Measurement: 4-9-18_Trial\nTimestamp: {datetime.fromisoformat(shot.taken):%m/%d/%Y %T}\n"
        "Weight before [g]: 6118\nWeight after [g]: 6484\nWater amount [ml]: 382\n"
        "Overall config id: 1006300\n"
    )


def _snapshot_info(shots: list[Shot]) -> Iterator[str]:
    yield "id,plant barcode,timestamp,weight before,weight after,water amount,tiles"
    for snapshot, views in itertools.groupby(shots, lambda shot: shot.snapshot):
        first, *others = views
        tiles = ";".join(shot.tile for shot in (first, *others))
        yield f"{snapshot},{first.plant},{first.taken},-1.0,-1.0,-1.0,{tiles}"
        yield f"9{snapshot:07},{first.plant},{first.taken},626.0,630.0,9.0,"


def _phenodata(shots: list[Shot], paths: list[str]) -> Iterator[str]:
    """Every key and the indentation of a real file, which set the time to parse it."""
    yield '{"dataset": {}, "environment": {}, "images": {'
    for path, shot in zip(paths, shots, strict=True):
        entry = {
            "snapshot": f"snapshot{shot.snapshot}",
            "barcode": shot.plant,
            "cartag": "1057",
            "timestamp": f"{shot.taken.replace(' ', 'T')}.107000Z",
            "camera_label": shot.label,
            "tiled_image_id": shot.number,
            "frame": 0,
            "raw_image_oid": shot.number,
            "rotate_flip_type": 0,
            "dataformat": "1",
            "width": 2454,
            "height": 2056,
            "imgtype": "VIS",
            "camera": shot.code,
            "rotation": str(shot.angle),
            "zoom": "500",
            "lifter": "2",
            "gain": "0",
            "exposure": "82",
        }
        text = json.dumps(entry, separators=(",\n" + " " * 12, ": "))
        yield f'        "{path}":\n            {text}{"" if shot is shots[-1] else ","}'
    yield "}}"


def _time_check(root: Path, layout: str, days: int) -> dict[str, object]:
    files = apart(build_export, root, layout, days=days)
    options = ["--layout", PATTERN] if layout == "pattern" else []
    run = timed_command([BIN / "anthesis", "check", root, *options], root)
    if f"{files:,}: {files:,} ok" not in run.output:
        sys.exit(f"{layout} was misread:\n{run.output}")
    return {"Layout": layout, "Files": files} | run.costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("layouts", nargs="*", default=list(PATHS), metavar="LAYOUT")
    parser.add_argument("--days", type=int, default=DAYS)
    parser.add_argument("--folder", type=Path, help="where to build the exports")
    arguments = parser.parse_args()
    rows = []
    for layout in arguments.layouts:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            rows.append(_time_check(Path(folder).resolve(), layout, arguments.days))
    print_table("anthesis check:", rows)
    if slow := [row["Layout"] for row in rows if row["Wall s"] > TARGET_S]:
        sys.exit(f"Over {TARGET_S} s: {', '.join(slow)}")


if __name__ == "__main__":
    main()
