"""A model over loose images, outside the workflow."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

import cv2
import polars as pl

from anthesis.errors import UserError
from anthesis.files import write_whole
from anthesis.inference.answer import answer, answer_schema
from anthesis.inference.prepare import read_frame
from anthesis.inference.session import Model
from anthesis.layouts.scan import scan_export, shown_name, source_path
from anthesis.limits import MAX_BOXES_PER_IMAGE, NEARLY_MAX_BOXES
from anthesis.parallel import map_ahead
from anthesis.progress import Progress
from anthesis.store.decode import Frame, UnreadableImageError

_THREADS = min(os.cpu_count() or 1, 8)

_Rows = list[dict[str, object]]

log = logging.getLogger(__name__)


def predict_folder(
    model: Model, images: Path, threshold: float | None, pictures: Path | None = None
) -> tuple[pl.DataFrame, list[str]]:
    """Overlays go to `pictures`."""

    def predict(name: str, frame: Frame) -> _Rows:
        said = answer(model, frame, threshold)
        if len(said.rows) >= NEARLY_MAX_BOXES:
            log.warning(
                f"{name} may show more than its {len(said.rows):,} boxes, since an image keeps at "
                f"most {MAX_BOXES_PER_IMAGE:,}. Cut it into parts."
            )
        if pictures:
            encoded = cv2.imencode(".jpg", said.picture()[..., ::-1])[1]
            write_whole(pictures / f"{name}.jpg", encoded.tobytes())
        return said.rows

    schema, threads = answer_schema(model.card), model.threads_to_feed(_THREADS)
    return map_folder(images, predict, schema, model.card.input_size_px, threads)


def map_folder(
    images: Path,
    work: Callable[[str, Frame], _Rows],
    schema: pl.Schema,
    input_size_px: int,
    threads: int = _THREADS,
) -> tuple[pl.DataFrame, list[str]]:
    """Each image's rows behind its `path`, and a line for each file that could not be read."""
    if images.is_file():
        files = [(shown_name(images.name), images)]
    else:
        listed = scan_export(images).files.select("path", "os_path").iter_rows()
        files = [(path, source_path(images, path, os_path)) for path, os_path in listed]

    def read_and_work(file: tuple[str, Path]) -> _Rows | str:
        name, path = file
        try:
            frame = read_frame(path, input_size_px)
        except UnreadableImageError as error:
            return f"{name}: {error}"
        return [{"path": name, **row} for row in work(name, frame)]

    cv2.setNumThreads(1)
    progress = Progress("read", len(files), "images")
    rows: _Rows = []
    unreadable = []
    for result in map_ahead(read_and_work, files, threads):
        progress.advance()
        if isinstance(result, str):
            unreadable.append(result)
        else:
            rows += result
    if not rows:
        cause = f"The first, {unreadable[0]}." if unreadable else "It holds no image file."
        raise UserError(f"No readable image in {images}. {cause} Give PNG, JPEG or TIFF.")
    return pl.DataFrame(rows, schema), unreadable
