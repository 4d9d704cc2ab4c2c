"""Learn every camera setting of an experiment from its own boxes and silhouettes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anthesis.arrays import Array
from anthesis.errors import UserError
from anthesis.geometry.box_table import MEASURES, centres_and_extents
from anthesis.geometry.calibration import (
    SETTING,
    Calibration,
    Epoch,
    with_epochs,
    with_plain_settings,
)
from anthesis.geometry.cameras import SideCamera, TopCamera, turns
from anthesis.geometry.first_guess import guess_side_camera
from anthesis.geometry.fixtures import is_still
from anthesis.geometry.known_fits import KnownFits
from anthesis.geometry.sample import LEAST_VIEWS, SNAPSHOT, box_samples, silhouette_sample
from anthesis.geometry.scene import Snapshot
from anthesis.geometry.side_fit import LEAST_BOXES, SideFit, fit_side_camera, match_side_views
from anthesis.geometry.silhouette_fit import fit_to_silhouettes
from anthesis.geometry.top_fit import TopView, fit_top_camera
from anthesis.geometry.zoom import hidden_zooms
from anthesis.settings.cameras import GivenCamera

TOO_FEW = f"too few snapshots have boxes in {LEAST_VIEWS} or more side views of known angle"
MOST_SLACK = 0.5  # beyond it, a richer sample is tried
MIDDLE_SHARE = 0.12  # of the width, each side of the frame's middle


@dataclass(frozen=True)
class _TopPose:
    matrix: list[list[float]]
    noise: float
    matched_share: float


def calibrate(
    views: pl.DataFrame,
    boxes: pl.DataFrame,
    given: Sequence[GivenCamera] = (),
    find_zooms: bool = True,
    known: KnownFits | None = None,
) -> Calibration:
    """The same rows in any order give the same result."""
    known = known or KnownFits()
    table = centres_and_extents(boxes).drop("row")  # which later nights would change
    epochs = _find_epochs(with_plain_settings(views), table, given, find_zooms)
    views = with_epochs(views, tuple(epochs))
    columns = "image_id", *SNAPSHOT, "view", "angle", "scale_epoch", "side_epoch"
    found = table.join(views.select(columns), on="image_id", maintain_order="left")
    is_posed = (pl.col("scale_epoch") == pl.col("side_epoch")) & pl.col("angle").is_not_null()
    sides, tops = found.filter(is_posed), found.filter(view="top")
    for index, epoch in enumerate(epochs):
        if epoch.view == "side":
            own_views = views.filter(pl.col("angle").is_not_null(), scale_epoch=index)
            samples = box_samples(sides.filter(scale_epoch=index), own_views)
            own_given = _given_for(epoch, given)
            epochs[index], sample = _fit_side(epoch, own_views, samples, own_given, known)
            if sample is not None:
                _add_tops(epochs, index, sample, tops.filter(side_epoch=index), known)
    return Calibration(epochs=tuple(epochs))


def _find_epochs(
    views: pl.DataFrame, boxes: pl.DataFrame, given: Sequence[GivenCamera], find_zooms: bool
) -> list[Epoch]:
    epochs = []
    for key, group in views.group_by(SETTING):
        setting = dict(zip(SETTING, key, strict=True))
        doubt = "no pose puts the side views' organs on its boxes" if key[0] == "top" else TOO_FEW
        zooms = hidden_zooms(group, boxes) if find_zooms else {}
        previous = None
        for day in group["day"].unique().sort():
            epoch = Epoch(
                **setting,
                first_day=day,
                hidden_zoom=zooms.get(day),
                scale_is_lost=any(start <= day for start in zooms),
                doubt=doubt,
            )
            if (
                not previous
                or day in zooms
                or _given_for(epoch, given) != _given_for(previous, given)
            ):
                epochs.append(epoch)
            previous = epoch
    return sorted(epochs, key=lambda epoch: (epoch.first_day, epoch.model_dump_json()))


def _given_for(epoch: Epoch, given: Sequence[GivenCamera]) -> GivenCamera | None:
    cameras = [
        c for c in given if epoch.view == "side" and c.holds_for(epoch.setting, epoch.first_day)
    ]
    if len(cameras) > 1:
        raise UserError(
            f"{len(cameras)} given cameras hold for day {epoch.first_day}. "
            "Tell them apart with `setting`, `first_day` or `last_day`."
        )
    return cameras[0] if cameras else None


def _stated_aspect(epoch: Epoch) -> float | None:
    return (
        epoch.mm_per_px_x / epoch.mm_per_px_y if epoch.mm_per_px_x and epoch.mm_per_px_y else None
    )


def _snapshot(boxes: pl.DataFrame) -> Snapshot:
    _, first, view = np.unique(
        boxes["image_id"].rank("dense").to_numpy(), return_index=True, return_inverse=True
    )
    measures = boxes.select(MEASURES).to_numpy()
    return Snapshot(boxes["angle"].to_numpy()[first], view, measures[:, :2], measures[:, 2:])


def _fit_side(
    epoch: Epoch,
    views: pl.DataFrame,
    samples: Iterable[pl.DataFrame],
    given: GivenCamera | None,
    known: KnownFits,
) -> tuple[Epoch, pl.DataFrame | None]:
    """The epoch with its camera, and the sample of boxes that bears the camera out, if any."""
    camera = SideCamera(
        width_px=epoch.width,
        height_px=epoch.height,
        aspect=_stated_aspect(epoch) or 1.0,
        axis_x_px=epoch.width / 2,
    )
    if given:
        camera = _from_given(given, camera)
    if best := _best_fit(samples, camera, known, fixed=given is not None):
        fit, sample = best
        epoch = epoch.model_copy(update={"doubt": fit.doubt, "matched_share": fit.matched_share})
        if fit.doubt is None:
            source = "given" if given else "boxes"
            return _with_camera(epoch, source, fit.camera, fit.turn_is_known), sample
    elif given:
        # It is believed until enough boxes contradict it.
        return _with_camera(epoch.model_copy(update={"doubt": None}), "given", camera, True), None
    if not given and len(outlines := silhouette_sample(views)):
        fitted = known.call(fit_to_silhouettes, outlines, camera)
        return _with_camera(epoch, "silhouettes", *fitted), None
    return epoch, None


def _best_fit(
    samples: Iterable[pl.DataFrame], start: SideCamera, known: KnownFits, *, fixed: bool
) -> tuple[SideFit, pl.DataFrame] | None:
    """The first fit that is sound and precise, or else the best of them."""
    fits = []
    for sample in samples:
        if fit := known.call(_fit_without_fixtures, sample, start, fixed=fixed):
            if fit.doubt is None and fit.slack <= MOST_SLACK:
                return fit, sample
            fits.append((fit, sample))
    sound = [pair for pair in fits if pair[0].doubt is None]
    return min(sound, key=lambda pair: pair[0].slack, default=fits[0] if fits else None)


def _fit_without_fixtures(
    sample: pl.DataFrame, start: SideCamera, *, fixed: bool
) -> SideFit | None:
    snapshots = [_snapshot(boxes) for boxes in sample.partition_by(*SNAPSHOT, "label")]
    moving = [~is_still(snapshot) for snapshot in snapshots]
    fit = _fit_to(snapshots, moving, start, fixed=fixed)
    if fit and fit.doubt is None:
        return fit
    # One upright head on a centred pot keeps still too, but near the middle.
    plausible = [
        keep | (np.abs(boxes.centre_px[:, 0] - start.axis_x_px) < MIDDLE_SHARE * start.width_px)
        for boxes, keep in zip(snapshots, moving, strict=True)
    ]
    if all(map(np.array_equal, plausible, moving)):
        return fit
    second = _fit_to(snapshots, plausible, start, fixed=fixed)
    # With nothing but still boxes, only later samples can show whether they are on the axis.
    return replace(second, slack=np.inf) if second else None


def _fit_to(
    snapshots: list[Snapshot], keep: list[Array], start: SideCamera, *, fixed: bool
) -> SideFit | None:
    """None if there are too few boxes to try."""
    snapshots = [boxes.only(own) for boxes, own in zip(snapshots, keep, strict=True) if own.any()]
    if sum(len(boxes.view) for boxes in snapshots) < (3 * LEAST_BOXES if fixed else 1):
        return None
    guess = guess_side_camera(snapshots, start)
    free = fit_side_camera(snapshots, guess, fixed=False) if guess else None
    if not fixed:
        return free
    rival = free.camera if free and free.doubt is None else None
    return replace(fit_side_camera(snapshots, start, fixed=True), rival=rival)


def _from_given(given: GivenCamera, blank: SideCamera) -> SideCamera:
    update = {
        "axis_x_px": given.axis_x_px,
        "turn": 1 if given.turn == "counterclockwise" else -1,
        "perspective_per_px": 1 / given.focal_px if given.focal_px else 0.0,
        "tilt_rad": float(np.radians(given.tilt_deg)),
        "roll_rad": float(np.radians(given.roll_deg)),
    }
    return blank.model_copy(update=update)


def _with_camera(epoch: Epoch, source: str, camera: SideCamera, turn_is_known: bool) -> Epoch:
    return epoch.model_copy(
        update={"source": source, "side": camera, "turn_is_known": turn_is_known}
    )


def _add_tops(
    epochs: list[Epoch], side_epoch: int, sample: pl.DataFrame, tops: pl.DataFrame, known: KnownFits
) -> None:
    """Pose each top camera that was used with this side camera, on the side camera's sample."""
    side = epochs[side_epoch]
    assert side.side
    tops = tops.join(sample, on=[*SNAPSHOT, "label"], how="semi", maintain_order="left")
    camera, turn_is_known = side.side, side.turn_is_known
    for (index,), boxes in sorted(tops.partition_by("scale_epoch", as_dict=True).items()):
        shape = (boxes["height_px"] / boxes["width_px"]).to_numpy()
        aspect = _stated_aspect(epochs[index]) or float(np.median(shape))
        if (fit := known.call(_pose_top, camera, sample, boxes, aspect)) is None:
            continue
        pose = np.array(fit.matrix)
        if not turn_is_known and _is_mirrored(pose):
            # Seen from above nothing is mirrored, which settles what perspective could not.
            camera, pose = camera.mirrored(), pose * (1, -1, 1, 1)
        turn_is_known = True
        matrix = tuple(map(tuple, pose.tolist()))
        top = TopCamera(side_epoch=side_epoch, matrix=matrix, noise=(fit.noise, fit.noise))
        update = {"source": "boxes", "doubt": None, "matched_share": fit.matched_share}
        epochs[index] = epochs[index].model_copy(
            update=update | {"tops": (*epochs[index].tops, top)}
        )
    epochs[side_epoch] = side.model_copy(update={"side": camera, "turn_is_known": turn_is_known})


def _pose_top(
    camera: SideCamera, sample: pl.DataFrame, tops: pl.DataFrame, aspect: float
) -> _TopPose | None:
    fit = fit_top_camera(_top_views(camera, sample, tops), aspect, camera.reach_px)
    return _TopPose(fit.matrix.tolist(), fit.noise, fit.matched_share) if fit else None


def _is_mirrored(pose: Array) -> bool:
    # Image rows run downwards, so a true view from above has a negative determinant.
    return bool(np.linalg.det(pose[:, [0, 1, 3]]) > 0)


def _top_views(camera: SideCamera, sample: pl.DataFrame, tops: pl.DataFrame) -> list[TopView]:
    sides = sample.partition_by(*SNAPSHOT, "label", as_dict=True)
    result = []
    for boxes in tops.partition_by("image_id", "label"):
        snapshot = _snapshot(sides[boxes.select(*SNAPSHOT, "label").row(0)])
        scene, members = match_side_views(snapshot.seen_by(camera), camera)
        points = scene.triangulate(members[(members >= 0).sum(axis=1) >= LEAST_VIEWS])
        above = _snapshot(boxes.with_columns(pl.col("angle").fill_null(0)))
        turn = turns(camera.turn * np.radians(above.angles_deg))[0, :3, :3]
        if len(points):
            result.append(TopView(points @ turn.T, above.centre_px, above.noise_scale_px))
    return result
