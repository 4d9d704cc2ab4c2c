"""XML labels: Pascal VOC's file for each image, and CVAT's own one for all of them."""

import math
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.drawings import Drawing, DrawnBox
from anthesis.datasets.parts import part_named
from anthesis.datasets.pixels import UNREADABLE
from anthesis.datasets.tree import Tree, text_lines
from anthesis.errors import UserError


def read_voc(tree: Tree, _: DataChoices) -> list[Drawing]:
    drawings = []
    for file in [tree.data] if tree.data.is_file() else tree.files(".xml"):
        try:
            # As text, since LabelImg on Windows writes the local encoding and declares none.
            top = ElementTree.fromstring("\n".join(text_lines(file)).strip())
        except (ParseError, ValueError, UserError):
            tree.findings.add(UNREADABLE, f"{tree.findings.name(file)}: it is not whole, plain XML")
            continue
        if top.tag == "annotation":
            drawings += _read_annotation(tree, file, top)
        elif top.tag == "annotations":
            drawings += _read_cvat(tree, file, top)
    return drawings


def _read_annotation(tree: Tree, file: Path, top: Element) -> list[Drawing]:
    boxes = [
        DrawnBox(
            thing.findtext("name", "").strip(),
            tuple(_number(thing.findtext(f"bndbox/{k}")) for k in ("xmin", "ymin", "xmax", "ymax")),
            f"{tree.findings.name(file)}, object {number}",
            is_difficult=thing.findtext("difficult", "").strip().lower() in ("1", "true"),
        )
        for number, thing in enumerate(top.findall("object"), start=1)
    ]
    canvas = (_number(top.findtext("size/width")), _number(top.findtext("size/height")))
    # Renaming a pair of files leaves the old name inside, so the file's own comes first.
    stated = PureWindowsPath(top.findtext("filename", "").strip()).stem
    is_anothers = any(file.with_name(stated + suffix).exists() for suffix in (".xml", ".XML"))
    images = tree.images_of(file, *([] if is_anothers else [stated]))
    return [Drawing(image, file, boxes, canvas, part=tree.part_of(file)) for image in images]


def _read_cvat(tree: Tree, file: Path, top: Element) -> list[Drawing]:
    offered = tuple(name.text or "" for name in top.findall("meta//labels/label/name"))
    drawings = []
    for frame in top.findall("image"):
        name, part = frame.get("name", ""), part_named(frame.get("subset", ""))
        if image := tree.image_named(name, file, file.name, part):
            boxes = [
                DrawnBox(shape.get("label", ""), _extent(shape), f"{file.name}, {name}")
                for shape in frame
                if shape.tag in ("box", "polygon")
            ]
            canvas = (_number(frame.get("width")), _number(frame.get("height")))
            drawings.append(Drawing(image, file, boxes, canvas, offered, part))
    return drawings


def _extent(shape: Element) -> tuple[float, ...]:
    if shape.tag == "box":
        return tuple(_number(shape.get(key)) for key in ("xtl", "ytl", "xbr", "ybr"))
    points = [point.partition(",") for point in shape.get("points", "").split(";")]
    xs, ys = ([_number(point[index]) for point in points] for index in (0, 2))
    return min(xs), min(ys), max(xs), max(ys)


def _number(text: str | None) -> float:
    try:
        return float((text or "").replace(",", "."))
    except ValueError:
        return math.nan
