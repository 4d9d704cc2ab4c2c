"""One round of proposing: choose images, and write them with the model's boxes as their labels."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from anthesis.errors import UserError
from anthesis.files import write_whole
from anthesis.labelling import folder
from anthesis.labelling.choice import choose, with_signs
from anthesis.labelling.finished_run import FinishedRun, read_finished_run
from anthesis.parallel import map_ahead
from anthesis.store.cache import Row

_MOST_THREADS = 4
_LISTED = ["path", "plant_id", "day", "view", "angle", "reason", "n_boxes", "pixels", "source_path"]


@dataclass(frozen=True)
class Proposal:
    listed: pl.DataFrame
    cvat_archive: Path
    n_lost: int  # chosen, but with neither a source nor a working copy


def propose(results: Path, out: Path, count: int, earlier: list[Path]) -> Proposal:
    """Images in `out`, or in a folder of `earlier`, are not proposed again."""
    run = read_finished_run(results)
    if out.resolve().is_relative_to(run.export):
        raise UserError(f"{out} lies inside the export, which is never written to. Set --out.")
    for path in earlier:
        if not path.is_dir():
            raise UserError(f"--skip {path} is not a folder. Give that of an earlier round.")
    proposed = set().union(*map(folder.proposed_ids, [out, *earlier]))
    is_proposed = pl.col("image_id").is_in(list(proposed))
    views = with_signs(run.views, run.boxes, run.onsets)
    if views.filter(~is_proposed).is_empty():
        raise UserError(
            f"The run in {results} has no analysed image that has not been proposed. Correct "
            f"those in {out}, or wait for new images."
        )
    chosen = choose(views, views.select(is_proposed).to_series().to_numpy(), count)

    classes = folder.add_classes(out, run.labels)
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    written = map_ahead(partial(_write, run, out, classes), chosen.iter_rows(named=True), threads)
    rows = [{name: row[name] for name in _LISTED} for row in written if row]
    if not rows:
        raise UserError(
            f"The chosen images are neither in {run.export} nor whole in the store. Check that "
            "the export is mounted, and run `snakemake`."
        )
    listed = pl.DataFrame(rows, infer_schema_length=None)
    folder.add_to_listing(out, listed)
    archive = folder.write_cvat_archive(out, listed["path"].to_list(), classes)
    return Proposal(listed, archive, chosen.height - listed.height)


def _write(run: FinishedRun, out: Path, classes: list[str], view: Row) -> Row | None:
    try:
        picture = run.picture(view)
    except UserError:
        return None
    boxes = run.boxes.filter(pl.col("score") >= pl.col("threshold"), image_id=view["image_id"])
    stem, labels = folder.stem_of(view), folder.yolo_text(boxes, classes)
    write_whole(out / f"{stem}.txt", labels)
    write_whole(out / f"{stem}{picture.suffix}", picture.content)
    return view | {
        "path": stem + picture.suffix,
        "n_boxes": labels.count(b"\n"),
        "pixels": "source" if picture.is_source else "working copy",
        "source_path": view["path"],
    }
