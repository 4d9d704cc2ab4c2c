"""The columns of the tables about views, organs, days and plants."""

from collections.abc import Sequence
from datetime import date

from anthesis.curves import catalogue as curves
from anthesis.tables.column import Column, for_labels
from anthesis.timeline.extra_model import ExtraModel
from anthesis.traits.catalogue import FRAME_QUALITY, PLANT_TRAITS

PIXEL_GROWTH_TRAITS = ("plant_area_px", "plant_height_px", "plant_width_px", "hull_volume_px")
METRIC_GROWTH_TRAITS = ("plant_area_mm2", "plant_height_mm", "plant_width_mm", "hull_volume_mm3")
_HEIGHT, _WIDTH, _FLOWERS = "TO:0000207", "TO:0006062", "TO:0002736"

IMAGE_ID = Column("image_id", str, "", "A digest of the image's path in the export.")
PLANT_ID = Column("plant_id", str, "", "The plant, as the export names it.")
DAY = Column("day", int, "day", "The day of the experiment; `day_basis` says from when.")
VIEW = Column("view", str, "", "side or top.")
ANGLE = Column("angle", float, "deg", "The turntable's angle.")
SETTING = Column("setting", str, "", "The camera's zoom and lifter, where the names give them.")
_PLACE = (IMAGE_ID, PLANT_ID, DAY, VIEW, ANGLE)
_LABEL = Column("label", str, "", "The detector's class.")
_ORGAN_ID = Column("organ_id", int, "", "The organ's number on its plant, the same on every day.")
_EPOCH = Column("scale_epoch", int, "", "The row of `cameras`. Pixels compare only within one.")
_UNIT = Column("unit", str, "", "mm, or px (the side camera's, at the axis) where no scale is set.")
_CORRECTED = Column("corrected", bool, "", "Whether a row of the corrections sheet bears on it.")

METRIC_TRAITS = (
    Column("plant_area_mm2", float, "mm^2", "plant_area_px to scale."),
    Column("plant_height_mm", float, "mm", "plant_height_px to scale."),
    Column("plant_width_mm", float, "mm", "plant_width_px to scale.", _WIDTH),
    Column(
        "plant_height_above_pot_mm", float, "mm", "plant_height_above_pot_px to scale.", _HEIGHT
    ),
    Column("plant_hull_area_mm2", float, "mm^2", "plant_hull_area_px to scale."),
    Column("plant_perimeter_mm", float, "mm", "plant_perimeter_px to scale."),
    Column("flower_area_mm2", float, "mm^2", "flower_area_px to scale."),
)

DETECTIONS = (
    *_PLACE,
    _LABEL,
    Column("score", float, "", "The detector's confidence, from 0 to 1."),
    Column("x_min", float, "px", "The box's left edge."),
    Column("y_min", float, "px", "The box's top edge."),
    Column("x_max", float, "px", "The box's right edge."),
    Column("y_max", float, "px", "The box's bottom edge."),
    Column("area_px", float, "px^2", "The box's area: FlowerPhenoNet's size of a flower."),
    _ORGAN_ID._replace(
        meaning="The organ that it shows; null if no other view or day supports it."
    ),
)

VIEWS = (
    *_PLACE,
    Column("snapshot", str, "", "The visit to the chamber. Its views share this name."),
    SETTING,
    _EPOCH,
    Column("{label}_count", int, "count", "The {label} boxes in this view."),
    Column("n_doubtful_boxes", int, "count", "Boxes that scored from half the threshold up to it."),
    *PLANT_TRAITS,
    *METRIC_TRAITS,
    *FRAME_QUALITY,
)

ORGANS = (
    PLANT_ID,
    _LABEL,
    _ORGAN_ID,
    DAY,
    Column("x", float, "unit", "Distance from the turntable's axis; null if one view saw it."),
    Column("y", float, "unit", "Distance from the axis, at a right angle to x."),
    Column("z", float, "unit", "Height above the middle of the side camera's frame."),
    Column("size", float, "unit", "The organ's diameter, from all its views.", "TO:0000858"),
    Column("n_views", int, "count", "The views that show it."),
    _UNIT,
)

ORGAN_LIVES = (
    PLANT_ID,
    _LABEL,
    _ORGAN_ID,
    Column("opening_day", int, "day", "The first day on which it was seen."),
    Column("after_day", int, "day", "The imaged day before that; null if there is none."),
    Column("last_day", int, "day", "The last day on which it was seen."),
    Column("still_open", bool, "", "Whether that is the plant's latest image."),
)

# How the views of a day become one value. Perspective stretches what leans toward the camera, so
# heights take the median. A plant is widest from one side only.
DAILY_TRAITS = {
    **dict.fromkeys(("plant_area_px", "plant_area_mm2"), "mean"),
    **dict.fromkeys(("plant_height_px", "plant_height_mm"), "median"),
    **dict.fromkeys(("plant_height_above_pot_px", "plant_height_above_pot_mm"), "median"),
    **dict.fromkeys(("plant_width_px", "plant_width_mm"), "max"),
    **dict.fromkeys(("plant_hull_area_px", "plant_hull_area_mm2", "plant_solidity"), "mean"),
    **dict.fromkeys(("plant_perimeter_px", "plant_perimeter_mm"), "mean"),
    "plant_hue_deg": "median",
    **dict.fromkeys(("plant_greenness", "plant_senescent_share"), "mean"),
    **dict.fromkeys(("flower_area_px", "flower_area_mm2"), "mean"),
}
_PER_VIEW = {column.name: column for column in (*PLANT_TRAITS, *METRIC_TRAITS)}

TRAJECTORIES = (
    PLANT_ID,
    DAY,
    Column("date", date, "", "The local date, where the export has dates."),
    Column("n_views", int, "count", "The different views analysed that day."),
    Column("n_snapshots", int, "count", "The visits to the chamber that day."),
    Column("{label}_count", int, "count", "The plant's {label} count, each once.", _FLOWERS),
    Column("{label}_count_method", str, "", "3d, or max_view where views cannot be matched."),
    Column("{label}_count_max_view", int, "count", "The most {label} boxes in any one view."),
    Column("{label}_n_views", int, "count", "The views with a {label} box."),
    Column("{label}_max_box_area_px", float, "px^2", "The area of the largest {label} box."),
    *(
        _PER_VIEW[name]._replace(kind=float, meaning=f"The {how} of {name} over the side views.")
        for name, how in DAILY_TRAITS.items()
    ),
    Column("plant_top_area_px", float, "px^2", "The plant's area from above."),
    Column("plant_top_area_mm2", float, "mm^2", "plant_top_area_px to scale."),
    Column("digital_biomass_px", float, "px^3", "Mean side area times the root of the top area."),
    Column("digital_biomass_mm3", float, "mm^3", "digital_biomass_px to scale."),
    Column("hull_volume_px", float, "px^3", "The visual hull's volume, where there is no scale."),
    Column("hull_volume_mm3", float, "mm^3", "The visual hull's volume."),
    Column("plant_out_of_frame", bool, "", "Whether any side view cuts the plant off."),
    Column(
        "plant_cut_at_top", bool, "", "Whether it has outgrown the frame, which ends its curves."
    ),
    *curves.WATER[1:],
    _EPOCH,
    _CORRECTED,
)

_STATUS = "observed, before_first_image or not_yet."
EVENTS = (
    PLANT_ID,
    Column("event", str, "", "first_, peak_ or end_<label>, or an event of the curves."),
    Column("day", int, "day", "The imaged day by which it had happened; null if not yet."),
    Column("after_day", int, "day", "The last day imaged without it; null if there is none."),
    Column("status", str, "", _STATUS),
    _CORRECTED,
)

FLOWERING = (
    Column("first_{label}_day", int, "day", "The first {label} that is borne out.", "TO:0000344"),
    Column("first_{label}_after_day", int, "day", "The last day imaged before the first {label}."),
    Column("first_{label}_status", str, "", _STATUS),
    Column("peak_{label}_count", int, "count", "The highest {label}_count since then.", _FLOWERS),
    Column("peak_{label}_day", int, "day", "The first day with that count."),
    Column(
        "total_{label}_count", int, "count", "The organs ever opened; null without 3D.", _FLOWERS
    ),
    Column("end_{label}_day", int, "day", "The first day imaged after the last {label}."),
    Column("{label}_duration_days", int, "day", "From the first {label} to the end, if both seen."),
)
BY_THE_PAPER = (
    Column("first_{label}_detection_day", int, "day", "The first day with any {label} box."),
    Column("peak_{label}_count_max_view", int, "count", "The most {label} boxes in any image."),
    Column("peak_{label}_day_max_view", int, "day", "The first day with that many."),
)
LARGEST = tuple(
    _PER_VIEW[name]._replace(
        name=f"max_{name}", kind=float, meaning=f"The highest {name}, outliers aside, in one scale."
    )
    for name in (*PIXEL_GROWTH_TRAITS[:3], *METRIC_GROWTH_TRAITS[:3])
)
COVERAGE = (
    Column("n_days", int, "count", "The days with an analysed image."),
    Column("first_imaged_day", int, "day", "The first of them."),
    Column("last_imaged_day", int, "day", "The last of them."),
    _CORRECTED,
)


def counted_labels(models: Sequence[ExtraModel]) -> list[str]:
    return [label for model in models if model.kind == "detect" for label in model.labels.values()]


def predicted_traits(models: Sequence[ExtraModel]) -> list[str]:
    """Regressors' values, which get curves as the plant's sizes do."""
    return [trait for model in models if model.kind == "regress" for trait in model.traits]


def event_names(labels: Sequence[str], models: Sequence[ExtraModel] = ()) -> list[str]:
    own = [
        f"{moment}_{label}" for moment in ("first", "peak", "end", "half_peak") for label in labels
    ]
    own += [f"first_{label}" for model in models for label in model.onset_labels]
    return [*own, "emergence", "fastest_growth", "senescence_onset"]


def plant_tables(
    labels: Sequence[str], growth_traits: Sequence[str], models: Sequence[ExtraModel] = ()
) -> dict[str, list[Column]]:
    """`labels` are those of every detector."""
    declared = {
        "detections": DETECTIONS,
        "views": VIEWS,
        "organs": ORGANS,
        "organ_lives": ORGAN_LIVES,
        "trajectories": TRAJECTORIES,
        "curves": (PLANT_ID, *curves.CURVES),
        "fits": (PLANT_ID, *curves.FITS),
        "events": EVENTS,
    }
    tables = {name: for_labels(columns, labels) for name, columns in declared.items()}
    for name in ("views", "trajectories"):
        tables[name] += [column for model in models for column in model.columns(name)]
    fitted = [*growth_traits, *predicted_traits(models)]
    phenotypes = _phenotype_columns(labels, fitted, tables["trajectories"])
    phenotypes += [column for model in models for column in model.columns("phenotypes")]
    return tables | {"phenotypes": [*phenotypes, *COVERAGE]}


def _phenotype_columns(
    labels: Sequence[str], growth_traits: Sequence[str], daily: Sequence[Column]
) -> list[Column]:
    units = {column.name: column.unit for column in daily}
    fitted = [
        column._replace(
            name=column.name.replace("{trait}", trait),
            unit=column.unit.replace("trait", units.get(trait, "trait")),
            meaning=column.meaning.replace("{trait}", trait),
        )
        for column in curves.PHENOTYPES
        for trait in (growth_traits if "{trait}" in column.name else [""])
    ]
    largest = [column for column in LARGEST if column.name.removeprefix("max_") in growth_traits]
    return for_labels((PLANT_ID, *FLOWERING, *BY_THE_PAPER, *largest, *fitted), labels)
