"""The files of a labelled set, and which image a label means."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath

from anthesis.datasets.findings import MISSING, Findings
from anthesis.datasets.parts import Part, only_divides, part_among, part_named
from anthesis.errors import UserError
from anthesis.layouts.scan import DECODED_SUFFIXES, scan_export, shown_name, source_path
from anthesis.limits import MAX_METADATA_BYTES
from anthesis.tables.user_table import decode_text, read_limited

IMAGE_FOLDERS = {"images", "image", "imgs", "img", "jpegimages"}
_IS_MASK_FOLDER = re.compile(
    r"(?i)(?:.*[ _-])?masks?|segmentations?(?:class|object)?(?:png)?|gt|ground[ _-]?truths?"
    r"|labels?|annotations?|ann_dir"
).fullmatch
MASK_ENDING = re.compile(r"(?i)[ _.-](?:mask|seg|segmentation|label|gt)$")
_AMBIGUOUS = "Labels that fit several images, left out; put them in folders named as the images'"


def absolute(path: Path) -> Path:
    """Links are kept, since a linked image's labels lie beside the link."""
    return Path(os.path.abspath(path))


def text_lines(path: Path) -> list[str]:
    content = read_limited(path, MAX_METADATA_BYTES)
    is_plain = content.isascii() and b"\0" not in content
    text = content.decode() if is_plain else decode_text(path, content)
    return [line.strip("\ufeff \t") for line in text.splitlines()]


def images_under(folder: Path) -> list[Path]:
    listed = scan_export(folder).files.select("path", "os_path").iter_rows()
    return [source_path(folder, path, os_path) for path, os_path in listed]


class Tree:
    """Nothing is listed until it is needed: a table may lie in a very large folder."""

    def __init__(self, data: Path, images: Path | None) -> None:
        if not data.exists():
            raise UserError(f"{data} does not exist. Give the folder or table of labelled images.")
        if images and not images.is_dir():
            raise UserError(f"--images {images} is not a folder. Give the one with the images.")
        self.data = absolute(data)
        self.root = self.data if data.is_dir() else self.data.parent
        if not data.is_dir() and self.root.name.lower() in ("annotations", "labels"):
            self.root = self.root.parent
        self.image_root = absolute(images) if images else self.root
        self.findings = Findings(self.root)

    @cached_property
    def pictures(self) -> list[Path]:
        """Images and masks alike."""
        return sorted({p for root in {self.root, self.image_root} for p in images_under(root)})

    @cached_property
    def images(self) -> list[Path]:
        """A picture under masks/ or labels/ is a mask if an image elsewhere has its name."""
        inside = [path for path in self.pictures if path.is_relative_to(self.image_root)]
        stems = {path.stem for path in inside if not self.is_in_mask_folder(path)}
        return [
            path
            for path in inside
            if not (self.is_in_mask_folder(path) and MASK_ENDING.sub("", path.stem) in stems)
            or any(path.with_suffix(suffix).exists() for suffix in (".txt", ".xml"))
        ]

    def is_in_mask_folder(self, path: Path) -> bool:
        return any(map(_IS_MASK_FOLDER, self.folders(path)))

    def files(self, *suffixes: str) -> list[Path]:
        return [path for path in self._files if path.suffix.lower() in suffixes]

    def folders(self, path: Path) -> tuple[str, ...]:
        """Those between the set's top and the file."""
        for root in (self.root, self.image_root):
            if path.is_relative_to(root):
                return path.parent.relative_to(root).parts
        return path.parent.parts[-2:]

    def part_of(self, path: Path) -> Part | None:
        return part_among(self.folders(path))

    def image_named(
        self, name: str, source: Path, where: str, part: Part | None = None
    ) -> Path | None:
        """The image that a table or a list names, perhaps by its path on another machine."""
        written = PurePosixPath(name.replace("\\", "/"))
        bases = [self.image_root, self.image_root / "images"]
        bases.insert(0 if self.image_root == self.root else 2, source.parent)
        for base in bases:
            if os.path.isfile(base / written):
                return absolute(base / written)
        has_suffix = written.suffix.lower() in DECODED_SUFFIXES
        folders = [*self.folders(source), *written.parent.parts, *([part] if part else [])]
        found = self.nearest(written.stem if has_suffix else written.name, folders)
        found = [path for path in found if _key(path.name) == _key(written.name)] or found
        found = [path for path in found if not self._is_a_namesake(path, written)]
        if len(found) != 1:
            self.findings.add(_AMBIGUOUS if found else MISSING, f"{name} ({where})")
        return found[0] if len(found) == 1 else None

    def images_of(self, label_file: Path, *other_stems: str) -> list[Path]:
        """Those with a label file's own name, or failing that with another that it goes by."""
        for stem in (label_file.stem, *other_stems):
            found = self.nearest(stem, self.folders(label_file))
            if found := [path for path in found if path != label_file]:
                break
        if len({path.parent for path in found}) == 1:
            return found
        self.findings.add(_AMBIGUOUS if found else MISSING, label_file)
        return []

    def nearest(self, stem: str, folders: Iterable[str]) -> list[Path]:
        """labels/val/1.txt never means images/train/1.jpg, even when images/val/1.jpg is gone."""
        wanted = _folder_keys(folders) & self._image_folders
        extra = {
            path: len(own - wanted)
            for path, own in self._by_stem.get(_key(stem), [])
            if wanted <= own
        }
        return [path for path, count in extra.items() if count == min(extra.values())]

    def _is_a_namesake(self, path: Path, written: PurePosixPath) -> bool:
        """A/side.png is not B/side.png, even when all of A is gone. A whole set may have moved."""
        is_from_elsewhere = re.match(r"/|[a-zA-Z]:", str(written))
        if is_from_elsewhere and not self._image_folders - {"train", "val", "test"} - _folder_keys(
            self.folders(path)
        ):
            return False
        theirs, ours = (
            _folder_keys(name for name in parent.parts if not only_divides(name))
            for parent in (written.parent, path.parent.relative_to(self.image_root))
        )
        return bool(theirs and ours) and theirs.isdisjoint(ours)

    @cached_property
    def _by_stem(self) -> dict[str, list[tuple[Path, set[str]]]]:
        index = defaultdict(list)
        for path in self.images:
            index[_key(path.stem)].append((path, _folder_keys(self.folders(path))))
        return index

    @cached_property
    def _image_folders(self) -> set[str]:
        return {key for images in self._by_stem.values() for _, keys in images for key in keys}

    @cached_property
    def _files(self) -> list[Path]:
        found, visited = [], set()
        for folder, folders, names in os.walk(self.root, followlinks=True):
            real = os.path.realpath(folder)
            if real in visited:
                folders.clear()
                continue
            visited.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
            found += [Path(folder, name) for name in names if not name.startswith((".", "~$"))]
        return sorted(found)


def _key(name: str) -> str:
    return shown_name(name).casefold()


def _folder_keys(folders: Iterable[str]) -> set[str]:
    return {part_named(name) or _key(name) for name in folders} - IMAGE_FOLDERS
