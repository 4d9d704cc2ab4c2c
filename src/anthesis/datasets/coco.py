"""COCO's JSON, as its authors, CVAT, Label Studio and Roboflow write it."""

import json
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.drawings import Drawing, DrawnBox
from anthesis.datasets.findings import MISSING
from anthesis.datasets.parts import part_in_file_name
from anthesis.datasets.pixels import UNREADABLE
from anthesis.datasets.tree import Tree
from anthesis.errors import UserError
from anthesis.limits import MAX_METADATA_BYTES
from anthesis.tables.user_table import read_limited


def read_coco(tree: Tree, _: DataChoices) -> list[Drawing]:
    drawings = []
    for file in [tree.data] if tree.data.is_file() else tree.files(".json"):
        try:
            content = json.loads(read_limited(file, MAX_METADATA_BYTES))
        except (ValueError, RecursionError):
            tree.findings.add(UNREADABLE, f"{tree.findings.name(file)}: it is not whole JSON")
            continue
        if isinstance(content, dict) and {"images", "annotations", "categories"} <= content.keys():
            try:
                drawings += _read_file(tree, file, content)
            except (KeyError, TypeError, ValueError, AttributeError) as error:
                raise UserError(
                    f"{file} is not laid out as COCO is: each image needs an id and a file_name, "
                    "each category an id and a name, and each annotation an image_id. Export it "
                    "again."
                ) from error
    return drawings


def _read_file(tree: Tree, file: Path, content: dict[str, Any]) -> list[Drawing]:
    shown = tree.findings.name(file)
    names = _class_names(content)
    boxes = defaultdict(list)
    for number, entry in enumerate(content["annotations"], start=1):
        boxes[str(entry["image_id"])].append(
            DrawnBox(
                names.get(str(entry.get("category_id")), ""),
                _corners(entry),
                f"{shown}, annotation {entry.get('id', number)}",
                is_crowd=entry.get("iscrowd") in (1, "1"),
            )
        )
    ids = {str(entry["id"]) for entry in content["images"]}
    if len(ids) < len(content["images"]):
        raise UserError(f"{file} gives two images the same id. Export it again.")
    for image_id in sorted(boxes.keys() - ids):
        tree.findings.add(MISSING, f"image id {image_id} ({shown})")
    part = part_in_file_name(file.stem) or tree.part_of(file)
    drawings = []
    for entry in content["images"]:
        if image := tree.image_named(entry["file_name"], file, shown, part):
            canvas = (float(entry.get("width") or 0), float(entry.get("height") or 0))
            own, offered = boxes[str(entry["id"])], tuple(names.values())
            drawings.append(Drawing(image, file, own, canvas, offered, part, cells=entry))
    return drawings


def _class_names(content: dict[str, Any]) -> dict[str, str]:
    """Roboflow lists the parent of its classes as a class, and some tools the background."""
    used = {str(entry.get("category_id")) for entry in content["annotations"]}
    categories = content["categories"]
    return {
        str(entry["id"]): str(entry["name"]).strip()
        for entry in categories
        if str(entry["id"]) in used
        or not (
            str(entry["name"]).strip("_").lower() == "background"
            or any(c.get("supercategory") == entry["name"] for c in categories if c is not entry)
        )
    }


def _corners(entry: dict[str, Any]) -> tuple[float, ...]:
    try:
        if entry.get("bbox"):
            x, y, width, height = map(float, entry["bbox"])
            return x, y, x + width, y + height
        outline = [float(number) for ring in entry["segmentation"] for number in ring]
        return min(outline[::2]), min(outline[1::2]), max(outline[::2]), max(outline[1::2])
    except (KeyError, TypeError, ValueError):
        return (math.nan,) * 4
