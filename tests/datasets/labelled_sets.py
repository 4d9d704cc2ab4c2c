"""Small labelled sets, written as tools write them."""

import json
import zlib

import numpy as np
from PIL import Image

WIDTH_PX, HEIGHT_PX = 40, 20
YOLO_LINE, CORNERS_PX, SHARES = "0 0.3 0.5 0.4 0.6\n", (4, 4, 20, 16), [0.1, 0.2, 0.5, 0.8]


def image(path, like=None, size_px=(WIDTH_PX, HEIGHT_PX), **options):
    """No two are the same, unless one is made `like` another."""
    rng = np.random.default_rng(zlib.crc32(str(like or path).encode()))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(rng.integers(256, size=(*size_px[::-1], 3), dtype=np.uint8)).save(
        path, **options
    )
    return path


def text(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(encoding))
    return path


def side_by_side(folder, names):
    for name in names:
        text(image(folder / f"{name}.png").with_suffix(".txt"), YOLO_LINE)


def voc(path, boxes, size_px=(WIDTH_PX, HEIGHT_PX), filename="old.jpg", difficult=0):
    objects = "".join(
        f"<object><name>{name}</name><difficult>{difficult}</difficult><bndbox><xmin>{a}</xmin>"
        f"<ymin>{b}</ymin><xmax>{c}</xmax><ymax>{d}</ymax></bndbox></object>"
        for name, (a, b, c, d) in boxes
    )
    size = f"<size><width>{size_px[0]}</width><height>{size_px[1]}</height></size>"
    return text(path, f"<annotation><filename>{filename}</filename>{size}{objects}</annotation>")


def coco(path, names, categories, category_id):
    images = [
        {"id": 5 * n + 1, "file_name": name, "width": WIDTH_PX, "height": HEIGHT_PX}
        for n, name in enumerate(names)
    ]
    boxes = [
        {"id": n, "image_id": entry["id"], "category_id": category_id, "bbox": [4, 4, 16, 12]}
        for n, entry in enumerate(images)
    ]
    return text(
        path, json.dumps({"images": images, "annotations": boxes, "categories": categories})
    )


def everything(dataset):
    return {e.path.stem: e for e in (*dataset.training, *dataset.validation, *dataset.test)}


def stems(examples):
    return sorted(example.path.stem for example in examples)


def report(dataset):
    return "\n".join(dataset.notes)
