"""Finds the tissues in a shard's new section images, and draws them."""

from functools import partial

import cv2

from anthesis.errors import UserError
from anthesis.files import write_whole
from anthesis.layouts.scan import OTHER_IMAGE_SUFFIXES, source_path
from anthesis.parallel import map_ahead
from anthesis.planning.detector import sha256_of
from anthesis.planning.sections.plan import FILE, FOUND, SectionPlan
from anthesis.progress import Progress
from anthesis.roots.decode import decode_section
from anthesis.roots.edges import is_root_cut
from anthesis.roots.find import RootModels, find_tissues
from anthesis.roots.models import model_paths, open_root_models
from anthesis.roots.overlay import overlay
from anthesis.store.bundle import read_table
from anthesis.store.cache import Row
from anthesis.store.decode import UnreadableImageError, read_source
from anthesis.store.ledger import content_hash
from anthesis.store.tally import Tally
from anthesis.tables.boxes_table import CORNERS

_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 88]


def find(plan: SectionPlan, tally: Tally, threads: int) -> None:
    cv2.setNumThreads(1)  # the job's threads each take an image
    models = open_root_models(plan.settings.roots, plan.settings.device)
    for name, path in model_paths(plan.settings.roots).items():
        if sha256_of(path) != plan.model_sha256[name]:
            raise UserError(f"The model {path} has changed since the run began. Run again.")
    tally.device = models.section.device
    known = read_table(plan.store.plan, "known").iter_rows(named=True)
    by_content = {row["content_hash"]: row for row in known}
    cache = plan.store.found(plan.run, tally.shard)
    due = read_table(plan.store.plan, "pending", shard=tally.shard)
    due = due.join(cache.rows, on="path", how="anti")
    progress = Progress("find_tissues", due.height, "images")
    examine = partial(_examine, plan, models, by_content)
    try:
        for row, is_new in map_ahead(examine, due.iter_rows(named=True), threads):
            cache.add([row])
            tally.images += is_new
            progress.advance()
    finally:
        cache.save()


def _examine(
    plan: SectionPlan, models: RootModels, by_content: dict[str, Row], file: Row
) -> tuple[Row, bool]:
    """The file's row, and whether the models had to see it: not if it was touched or renamed."""
    assert plan.settings.images
    named = {name: file[name] for name in FILE}
    row = dict.fromkeys(FOUND) | named | {"recipe": plan.recipe}
    if file["path"].lower().endswith(OTHER_IMAGE_SUFFIXES):
        return row | {"problem": "this format is not read: save it as PNG, JPEG or TIFF"}, False
    try:
        content = read_source(source_path(plan.settings.images, file["path"], file["os_path"]))
        row["content_hash"] = hashed = content_hash(content)
        if hashed in by_content:
            return by_content[hashed] | named, False
        frame = decode_section(content)
    except UnreadableImageError as error:
        return row | {"problem": str(error)}, False
    boxes = find_tissues(models, frame)
    encoded = cv2.imencode(".jpg", overlay(frame, boxes)[..., ::-1], _JPEG)[1]
    write_whole(plan.store.overlay(hashed, plan.recipe), encoded.tobytes())
    row |= {"image_width": frame.source_width_px, "image_height": frame.source_height_px}
    row["is_root_cut"] = is_root_cut(frame, boxes)
    row |= dict(zip(CORNERS, boxes.corners_px.T.tolist(), strict=True))
    return row | {"score": boxes.scores.tolist(), "class": boxes.classes.tolist()}, True
