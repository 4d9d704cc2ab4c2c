"""A detector's set: finds the format, and joins each image's label files into one target."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress, permutations
from pathlib import Path

import numpy as np

from anthesis.arrays import Array
from anthesis.datasets.box_checks import checked
from anthesis.datasets.choices import DataChoices
from anthesis.datasets.coco import read_coco
from anthesis.datasets.drawings import Drawing, DrawnBox
from anthesis.datasets.entries import Entries, Entry, final_names, name_key
from anthesis.datasets.examples import LabelledBoxes
from anthesis.datasets.findings import UNLABELLED, NoSuchLabelsError
from anthesis.datasets.listed_boxes import read_listed_boxes
from anthesis.datasets.parts import only_divides
from anthesis.datasets.pixels import Pixels, inspect_images
from anthesis.datasets.tree import Tree
from anthesis.datasets.voc import read_voc
from anthesis.datasets.yolo import YAML_SUFFIXES, read_yolo
from anthesis.tables.boxes_table import DEFAULT_LABEL
from anthesis.tables.user_table import TABLE_SUFFIXES

_READERS = {"yolo": read_yolo, "voc": read_voc, "coco": read_coco, "table": read_listed_boxes}
_FORMATS = {".json": "coco", ".xml": "voc"}
_FORMATS |= dict.fromkeys(YAML_SUFFIXES, "yolo") | dict.fromkeys(TABLE_SUFFIXES, "table")
# Beyond this the cause is the export and not a slip, and the rest cannot be trusted either.
_MOST_FAULTY_SHARE = 0.2


def read_boxes(tree: Tree, choices: DataChoices) -> tuple[Entries, dict[Path, Pixels]]:
    drawings = _read_drawings(tree, choices)
    if tree.data.is_dir() or tree.data.suffix.lower() in YAML_SUFFIXES:
        for path in sorted(set(tree.images) - {drawing.image for drawing in drawings}):
            tree.findings.add(
                f"{UNLABELLED}; an empty label file says that one shows nothing", path
            )
    pixels = inspect_images((drawing.image for drawing in drawings), tree.findings)
    drawings = [
        checked(d, pixels[d.image].size_px, tree.findings) for d in drawings if d.image in pixels
    ]
    drawings = _without_faults(tree, drawings)

    offered = [name for drawing in drawings for name in drawing.offered]
    drawn = sorted({box.name for drawing in drawings for box in drawing.boxes})
    names = final_names([*offered, *drawn], choices.renames)
    labels = list(dict.fromkeys(names.values())) or [*choices.expected_labels] or [DEFAULT_LABEL]
    numbers = {name: labels.index(final) for name, final in names.items()}
    by_image = defaultdict(list)
    for drawing, looked_for in zip(drawings, _looked_for(drawings, numbers), strict=True):
        by_image[drawing.image].append((drawing, looked_for or set(range(len(labels)))))
    entries = [e for own in by_image.values() for e in _join(tree, own, numbers, len(labels))]
    found = _without_unused_classes(tree, Entries(labels, entries), choices)
    for number, label in enumerate(found.labels):
        count = sum(entry.target.is_labelled[number] for entry in found.entries)
        if count < len(entries):
            tree.findings.say(
                f"`{label}` is fully labelled on {count:,} of {len(entries):,} images. On the "
                "others its absence says nothing."
            )
    return found, pixels


def _without_unused_classes(tree: Tree, found: Entries, choices: DataChoices) -> Entries:
    """LabelImg lists its own dog, cat and car. A model with those would report counts of zero."""
    targets = [entry.target for entry in found.entries]
    used = {number for own in targets for number in (*own.classes, *own.crowd_classes)}
    expected = set(map(name_key, choices.expected_labels))
    is_kept = np.array(
        [n in used or name_key(name) in expected for n, name in enumerate(found.labels)]
    )
    if is_kept.all() or not used:
        return found
    for label in compress(found.labels, ~is_kept):
        tree.findings.add("Classes with no box, left out", label)
    numbers = is_kept.cumsum() - 1

    def renumbered(own: LabelledBoxes) -> LabelledBoxes:
        own = replace(own, classes=numbers[own.classes], crowd_classes=numbers[own.crowd_classes])
        return replace(own, is_labelled=own.is_labelled[is_kept])

    entries = [replace(entry, target=renumbered(entry.target)) for entry in found.entries]
    return Entries(list(compress(found.labels, is_kept)), entries)


def _read_drawings(tree: Tree, choices: DataChoices) -> list[Drawing]:
    chosen = choices.box_format
    if tree.data.is_file() and not (chosen := _FORMATS.get(tree.data.suffix.lower())):
        raise NoSuchLabelsError(
            f"{tree.data} is not a data.yaml, a COCO file or a boxes table. Give one of those, or "
            "a folder; unpack an archive first."
        )
    if chosen:
        found = {chosen: _READERS[chosen](tree, choices)}
    else:
        found = {name: _READERS[name](tree, choices) for name in ("yolo", "voc", "coco")}
        # Only as a last resort: a table that lies among labels is likely a model's output.
        if not any(found.values()):
            found = {"table": read_listed_boxes(tree, choices)}
    formats = [name for name, drawings in found.items() if drawings]
    if not formats:
        raise tree.findings.refusal(
            f"{tree.data} holds no image with boxes. Give YOLO, Pascal VOC or COCO labels or a "
            "boxes table, and --images if the images lie elsewhere.",
            NoSuchLabelsError,
        )
    if len(formats) > 1:
        tree.findings.say(
            f"There are labels in several formats ({', '.join(formats)}). --format chooses one."
        )
    return [drawing for drawings in found.values() for drawing in drawings]


def _without_faults(tree: Tree, drawings: list[Drawing]) -> list[Drawing]:
    """Dropping only the bad box would teach that its object is background."""
    faulty = {drawing.image for drawing in drawings if drawing.faults}
    for drawing in drawings:
        for fault in drawing.faults:
            tree.findings.add("Bad boxes, whose images are left out", fault)
    total = len({drawing.image for drawing in drawings})
    if len(faulty) > _MOST_FAULTY_SHARE * total:
        raise tree.findings.refusal(
            f"{len(faulty):,} of the {total:,} labelled images in {tree.data} have bad boxes, "
            "which is too many to leave out. Correct them."
        )
    return [drawing for drawing in drawings if drawing.image not in faulty]


def _looked_for(drawings: list[Drawing], numbers: Mapping[str, int]) -> list[set[int]]:
    """The classes that each file speaks for. Empty means all.

    Where folders of labels cover the same images, each was a pass for the classes found in it.
    """
    layers = [_layer(drawing) for drawing in drawings]
    drawn: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    layers_of_image = defaultdict(set)
    for drawing, layer in zip(drawings, layers, strict=True):
        drawn[layer] |= {numbers[box.name] for box in drawing.boxes}
        layers_of_image[drawing.image].add(layer)
    # A tool's list of classes is believed, unless the folders share no class at all.
    listing = {layer for layer, drawing in zip(layers, drawings, strict=True) if drawing.offered}
    passes = {
        layer
        for shared in layers_of_image.values()
        for layer, other in permutations(shared, 2)
        if drawn[other]
        and drawn[other] != drawn[layer]
        and (layer not in listing or drawn[layer].isdisjoint(drawn[other]))
    }
    return [
        drawn[layer] if layer in passes else {numbers[name] for name in drawing.offered}
        for drawing, layer in zip(drawings, layers, strict=True)
    ]


def _layer(drawing: Drawing) -> tuple[str, ...]:
    source = drawing.source
    folders = [name for name in source.parent.parts if not only_divides(name)]
    is_per_image = source.suffix.lower() in (".txt", ".xml")
    return (*folders, "" if is_per_image else source.name)


def _join(
    tree: Tree, own: list[tuple[Drawing, set[int]]], numbers: Mapping[str, int], count: int
) -> list[Entry]:
    """Where two files speak for one class, the newer is the correction."""
    own = sorted(own, key=lambda pair: -pair[0].source.stat().st_mtime_ns)
    image, boxes = own[0][0].image, list[DrawnBox]()
    is_labelled = np.zeros(count, bool)
    for drawing, looked_for in own:
        if is_labelled[list(looked_for)].any():
            tree.findings.add("Images labelled twice, for which the newer file counts", image)
        boxes += [box for box in drawing.boxes if not is_labelled[numbers[box.name]]]
        is_labelled[list(looked_for)] = True

    def arrays(chosen: list[DrawnBox]) -> tuple[Array, Array]:
        corners = np.reshape([box.corners for box in chosen], (-1, 4))
        return corners, np.array([numbers[box.name] for box in chosen], int)

    single = [box for box in boxes if not box.is_crowd]
    crowd_corners, crowd_classes = arrays([box for box in boxes if box.is_crowd])
    is_labelled[crowd_classes] = False
    difficult = tuple(row for row, box in enumerate(single) if box.is_difficult)
    target = LabelledBoxes(*arrays(single), is_labelled, difficult, crowd_corners, crowd_classes)
    entry = Entry(image, target, tree.part_of(image), own[0][0].cells)
    parts = dict.fromkeys(drawing.part for drawing, _ in own if drawing.part)
    return [replace(entry, part=part) for part in parts] or [entry]
