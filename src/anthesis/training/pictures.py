"""Training images at the network's scale, kept in memory as far as they fit, and then on disk."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from typing import IO, Any, Generic, TypeVar

import numpy as np

from anthesis.arrays import Array
from anthesis.datasets.examples import Example
from anthesis.errors import UserError
from anthesis.inference.prepare import read_frame
from anthesis.store.decode import Frame, UnreadableImageError

Target = TypeVar("Target")

_CACHE_BYTES = 3_000_000_000
_SURVEYED_IMAGES = 60
_MOST_OF_FREE_DISK = 0.5


class Pictures(Generic[Target]):
    def __init__(
        self,
        examples: Sequence[Example[Any]],
        input_size_px: int,
        load: Callable[[Frame, Any], tuple[Array, Target]],
    ) -> None:
        """`load` brings a frame and its example's target to the network's scale."""
        self._examples, self._input_size_px, self._load = examples, input_size_px, load
        self._cache: dict[int, tuple[Array, Target]] = {}
        self._cached_bytes = 0
        self._on_disk: dict[int, tuple[int, tuple[int, ...], Target]] = {}  # offset and shape
        self._file: IO[bytes] | None = None
        self._file_lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._examples)

    def __getitem__(self, index: int) -> tuple[Array, Target]:
        if index in self._cache:
            return self._cache[index]
        if self._file and index in self._on_disk:
            offset, shape, target = self._on_disk[index]
            with self._file_lock:
                return np.memmap(self._file, np.uint8, "r", offset, shape), target
        example = self._examples[index]
        loaded = self._load(_read(example, self._input_size_px), example.target)
        if self._cached_bytes < _CACHE_BYTES:
            self._cache[index] = loaded
            self._cached_bytes += loaded[0].nbytes
        else:
            self._spill(index, *loaded)
        return loaded

    def _spill(self, index: int, rgb: Array, target: Target) -> None:
        """A tile reads only its own rows of the file, where decoding would read the whole frame."""
        with self._file_lock:
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            offset = self._file.seek(0, os.SEEK_END)
            room = _MOST_OF_FREE_DISK * (shutil.disk_usage(tempfile.gettempdir()).free + offset)
            if offset + rgb.nbytes < room and self._file.write(rgb.tobytes()) == rgb.nbytes:
                self._on_disk[index] = offset, rgb.shape, target


def survey(examples: Sequence[Example[Any]]) -> list[tuple[Any, Array]]:
    """The target, and the image's width and height, of examples from all over the set."""
    chosen = np.unique(np.linspace(0, len(examples) - 1, _SURVEYED_IMAGES).astype(int))
    frames = ((examples[index].target, _read(examples[index], 0)) for index in chosen)
    return [
        (target, np.array([frame.source_width_px, frame.source_height_px]))
        for target, frame in frames
    ]


def _read(example: Example[Any], input_size_px: int) -> Frame:
    try:
        return read_frame(example.path, input_size_px)
    except UnreadableImageError as error:
        raise UserError(f"{example.path}: {error}. Replace it or remove it.") from error
