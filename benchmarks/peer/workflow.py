"""What a facility runs today: PlantCV for the plant's traits and YOLO11n for its flowers.

    python workflow.py OUT IMAGE...

One process on one core, which reads each image once and loads the model once. It goes through the
images twice: as whole frames with a region of interest, and cropped to the chamber's inside first,
which is faster. It prints the seconds an image as JSON, without start-up and a first image.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import torch
from plantcv import plantcv as pcv
from ultralytics import YOLO

# As shares of the frame, for the benchmark's chambers.
BETWEEN_POSTS = (0.14, 0.74)  # from, and how wide
POT_LINE = 0.82
SPECK = 1e-5

cpu_s: Counter[str] = Counter()


@contextmanager
def stage(name: str) -> Iterator[None]:
    started = time.process_time()
    yield
    cpu_s[name] += time.process_time() - started


def analyse(path: Path, model: YOLO, out: Path, crops: bool) -> None:
    with stage("read"):
        frame, _, _ = pcv.readimage(str(path))
    with stage("mask"):
        image, (height, width) = frame, frame.shape[:2]
        left, span = (round(share * width) for share in BETWEEN_POSTS)
        if crops:
            image, left = pcv.crop(frame, x=left, y=0, h=height, w=span), 0
        mask = pcv.threshold.binary(pcv.rgb2gray_hsv(image, "s"), 60, "light")
        if not crops:  # the posts' coloured fringes would make the filter below very slow
            inside = pcv.roi.rectangle(image, x=left, y=0, h=height, w=span)
            mask = pcv.logical_and(mask, pcv.roi.roi2mask(mask, inside))
        mask = pcv.fill(mask, round(SPECK * width * height))
        pot_row = round(POT_LINE * height)
        above_pot = pcv.roi.rectangle(image, x=left, y=0, h=pot_row, w=span)
        mask = pcv.roi.filter(mask, above_pot, "partial")
    with stage("traits"):
        pcv.analyze.size(image, mask)
        pcv.analyze.bound_horizontal(image, mask, pot_row)
        pcv.analyze.color(image, mask, colorspaces="hsv")
    with stage("detect"):
        (found,) = model.predict(frame, imgsz=640, device="cpu", verbose=False)
    with stage("write"):
        name = "_".join(path.with_suffix("").parts[-3:])
        pcv.outputs.save_results(str(out / f"{name}.json"))
        pcv.outputs.clear()
        pcv.print_image(mask, str(out / f"{name}.png"))
        found.save_txt(out / f"{name}.txt")


def main() -> None:
    out, *paths = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    # Trained weights would need a download, and cost the same to run.
    model = YOLO("yolo11n.yaml")
    analyse(paths[0], model, out, crops=True)
    torch.set_num_threads(1)  # the first prediction has set its own number
    cv2.setNumThreads(1)
    seconds = {}
    for way in ("whole", "cropped"):
        cpu_s.clear()
        started = time.perf_counter()
        for path in paths:
            analyse(path, model, out, crops=way == "cropped")
        seconds[way] = {
            "wall_s": (time.perf_counter() - started) / len(paths),
            "cpu_s": {name: total / len(paths) for name, total in cpu_s.items()},
        }
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
