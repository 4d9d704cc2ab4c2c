"""A model over loose images, outside the workflow."""

import os
from functools import partial
from pathlib import Path

import cv2
import polars as pl

from anthesis.errors import UserError
from anthesis.files import write_whole
from anthesis.inference.answer import answer, answer_schema
from anthesis.inference.prepare import read_frame
from anthesis.inference.session import Model
from anthesis.layouts.scan import scan_export, shown_name, source_path
from anthesis.parallel import map_ahead
from anthesis.progress import Progress
from anthesis.store.decode import UnreadableImageError

_MOST_THREADS = 8

_Rows = list[dict[str, object]]


def predict_folder(
    model: Model, images: Path, threshold: float | None, pictures: Path | None = None
) -> tuple[pl.DataFrame, list[str]]:
    """The table, and a line for each file that could not be read. Overlays go to `pictures`."""
    if images.is_file():
        files = [(shown_name(images.name), images)]
    else:
        listed = scan_export(images).files.select("path", "os_path").iter_rows()
        files = [(path, source_path(images, path, os_path)) for path, os_path in listed]
    cv2.setNumThreads(1)
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    progress = Progress("predict", len(files), "images")
    rows: _Rows = []
    unreadable = []
    for result in map_ahead(partial(_predict, model, threshold, pictures), files, threads):
        progress.advance()
        if isinstance(result, str):
            unreadable.append(result)
        else:
            rows += result
    if not rows:
        cause = f"The first, {unreadable[0]}." if unreadable else "It holds no image file."
        raise UserError(f"No readable image in {images}. {cause} Give PNG, JPEG or TIFF.")
    return pl.DataFrame(rows, answer_schema(model.card)), unreadable


def _predict(
    model: Model, threshold: float | None, pictures: Path | None, file: tuple[str, Path]
) -> _Rows | str:
    name, path = file
    try:
        frame = read_frame(path, model.card.input_size_px)
    except UnreadableImageError as error:
        return f"{name}: {error}"
    said = answer(model, frame, threshold)
    if pictures:
        encoded = cv2.imencode(".jpg", said.picture()[..., ::-1])[1]
        write_whole(pictures / f"{name}.jpg", encoded.tobytes())
    return [{"path": name, **row} for row in said.rows]
