"""A segmenter's set: pairs each image with its mask, and learns what the masks' values mean."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from anthesis.arrays import Array
from anthesis.datasets.choices import DataChoices
from anthesis.datasets.entries import Entries, Entry, final_names
from anthesis.datasets.examples import MaskFile
from anthesis.datasets.findings import MISSING, UNLABELLED, NoSuchLabelsError
from anthesis.datasets.image_tables import find_tables, table_entries
from anthesis.datasets.mask_legend import BACKGROUND, read_legend
from anthesis.datasets.masks import read_stored, spell
from anthesis.datasets.pixels import THREADS, UNREADABLE, Pixels, inspect_images
from anthesis.datasets.tree import MASK_ENDING, Tree, absolute
from anthesis.errors import UserError
from anthesis.parallel import map_ahead
from anthesis.store.decode import UnreadableImageError

_MASK_COLUMNS = ("mask", "mask_path", "mask_file", "mask_name", "segmentation", "annotation")


@dataclass(frozen=True)
class _Census:
    """How many pixels of one mask have each stored value."""

    path: Path
    width_to_height: float
    pixels: dict[int, int]
    on_edges: dict[int, int]
    colours: dict[int, int] | None  # of the palette's indices that are used


def read_masks(tree: Tree, choices: DataChoices) -> tuple[Entries, dict[Path, Pixels]]:
    paired = _listed(tree) if tree.data.is_file() else _in_folders(tree)
    pairs = {entry.path: entry.target for entry in paired}
    pixels = inspect_images(pairs, tree.findings)
    counted = _count(tree, {image: pairs[image] for image in pixels}, pixels)
    if not counted:
        raise tree.findings.refusal(
            f"{tree.data} holds no image with a mask. Put them in images/ and masks/ under the "
            "same names, or side by side as leaf.jpg and leaf_mask.png, or give a table with "
            "the columns path and mask.",
            NoSuchLabelsError,
        )
    by_colour = any("#" in name for name in choices.classes) or not _share_a_palette(counted)
    everywhere, on_edges = Counter[int](), Counter[int]()
    for census in counted.values():
        colours = census.colours if by_colour and census.colours else {}
        for total, own in ((everywhere, census.pixels), (on_edges, census.on_edges)):
            for value, count in own.items():
                total[colours.get(value, value)] += count
    # Some tools save the plant as 1 and others as 255.
    is_mixed = set(everywhere) == {0, 1, 255} and not any(
        {1, 255} <= census.pixels.keys() for census in counted.values()
    )
    if is_mixed := is_mixed and len(choices.classes) < 3:
        everywhere[1] += everywhere.pop(255)
    legend = read_legend(tree, choices, everywhere, on_edges)
    if is_mixed and 1 in legend:
        legend.setdefault(255, legend[1])
    names = final_names(legend.values(), choices.renames)
    labels = list(dict.fromkeys(names.values()))
    if labels[0] != BACKGROUND:
        raise UserError("The background keeps its name. Leave it out of --rename.")
    _describe(tree, {value: names[name] for value, name in legend.items()}, everywhere)
    numbers = tuple(labels.index(names[name]) for name in legend.values())
    entries = [
        replace(entry, target=MaskFile(entry.target, tuple(legend), numbers, by_colour))
        for entry in paired
        if entry.path in counted
    ]
    return Entries(labels, entries), pixels


def _listed(tree: Tree) -> list[Entry]:
    """A table names each image's mask, or else only chooses among the pairs in its folder."""
    (table,) = find_tables(tree)
    column = next((name for name in _MASK_COLUMNS if name in table.cells.columns), None)
    names = table.text(column or "path").to_list()
    by_name = {} if column else _pair(tree)
    entries = []
    for entry in table_entries(tree, [table], [names]):
        written = entry.target.replace("\\", "/")
        bases = (tree.data.parent, tree.root, tree.root / "masks", tree.image_root)
        files = (absolute(base / written) for base in bases if column)
        # With the same name in images/ and masks/, the image is not its own mask.
        found = (file for file in files if file != entry.path and file.is_file())
        if mask := next(found, by_name.get(entry.path)):
            entries.append(replace(entry, target=mask))
        elif column:
            tree.findings.add(MISSING, f"the mask {entry.target} ({table.path.name})")
        else:
            tree.findings.add(UNLABELLED, entry.path)
    return entries


def _in_folders(tree: Tree) -> list[Entry]:
    pairs = _pair(tree)
    for image in tree.images:
        if image not in pairs:
            tree.findings.add(UNLABELLED, image)
    return [Entry(image, mask, tree.part_of(image)) for image, mask in pairs.items()]


def _pair(tree: Tree) -> dict[Path, Path]:
    is_apart = not tree.root.is_relative_to(tree.image_root) and not tree.image_root.is_relative_to(
        tree.root
    )
    masks = [
        path
        for path in tree.pictures
        if path.is_relative_to(tree.root)
        and (is_apart or tree.is_in_mask_folder(path) or MASK_ENDING.search(path.stem))
        # VOC's second set of masks numbers the objects, and not the classes.
        and "SegmentationObject" not in tree.folders(path)
    ]
    tree.images = sorted(set(tree.images) - set(masks))
    pairs: dict[Path, Path] = {}
    for mask in masks:
        stem = MASK_ENDING.sub("", mask.stem)
        others = (stem, Path(stem).stem, f"{stem}_rgb", f"{stem}_img", f"{stem}_image")
        for image in tree.images_of(mask, *others):
            if pairs.setdefault(image, mask) != mask:
                raise UserError(
                    f"{tree.findings.name(image)} has two masks, {tree.findings.name(mask)} and "
                    f"{tree.findings.name(pairs[image])}. Keep one, with a value for each class."
                )
    return pairs


def _count(tree: Tree, pairs: dict[Path, Path], pixels: dict[Path, Pixels]) -> dict[Path, _Census]:
    counted = {}
    results = map_ahead(_census, pairs.values(), THREADS)
    for (image, mask), census in zip(pairs.items(), results, strict=True):
        width_px, height_px = pixels[image].size_px
        if isinstance(census, str):
            tree.findings.add(UNREADABLE, f"{tree.findings.name(mask)}: {census}")
        elif abs(census.width_to_height * height_px / width_px - 1) > 0.02:
            tree.findings.add("Masks of another shape than their image, left out", mask)
        else:
            counted[image] = census
    return counted


def _census(path: Path) -> _Census | str:
    try:
        stored = read_stored(path)
    except UnreadableImageError as error:
        return str(error)
    values, palette = stored.values, stored.palette
    pixels = _tally(values)
    edges = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    colours = None if palette is None else {index: int(palette[index]) for index in pixels}
    return _Census(path, values.shape[1] / values.shape[0], pixels, _tally(edges), colours)


def _tally(values: Array) -> dict[int, int]:
    # Masks are long runs, so counting those is far quicker than sorting the pixels.
    flat = values.ravel()
    starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
    distinct, which = np.unique(flat[starts], return_inverse=True)
    counts = np.bincount(which, np.diff(starts, append=len(flat))).astype(int)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def _share_a_palette(counted: dict[Path, _Census]) -> bool:
    """A PNG optimiser numbers each file's colours anew, and then only the colours mean anything."""
    palette: dict[int, int] = {}
    return all(
        census.colours is not None
        and all(palette.setdefault(index, own) == own for index, own in census.colours.items())
        for census in counted.values()
    )


def _describe(tree: Tree, legend: dict[int, str], pixels: Counter[int]) -> None:
    shown = legend if len(legend) < 256 else {0: legend[0], 255: legend[255]}
    meanings = ", ".join(f"{spell(value)} is {name}" for value, name in shown.items())
    tree.findings.say(f"In the masks, {meanings}. --classes gives other names.")
    for value in sorted(pixels.keys() - legend.keys()):
        share = pixels[value] / pixels.total()
        tree.findings.add("Mask values of no class, ignored", f"{spell(value)} ({share:.2%})")
