"""The tables of the target `root_anatomy`."""

from anthesis.dictionary import DICTIONARY
from anthesis.tables.column import Column

_PATH = Column("path", str, "", "The file, relative to `images`.")
_IMAGE_SIZE = (
    Column("image_width", int, "px", "The source image's width."),
    Column("image_height", int, "px", "The source image's height."),
)
MEASUREMENTS = (
    Column("root_diameter_um", float, "um", "The mean of the width and height of the root's box."),
    Column("stele_diameter_um", float, "um", "The same, of the stele's box."),
    Column("stele_root_ratio", float, "", "The stele's diameter over the root's."),
    Column("metaxylem_count", int, "vessels", "Late metaxylem vessels in the stele."),
    Column("metaxylem_diameter_um", float, "um", "The mean of the vessels' diameters."),
    Column("status", str, "", "ok, root_cut, stele_cut, no_stele, no_root or unreadable."),
    Column("reason", str, "", "Why the status is not ok."),
    Column("root_diameter_px", float, "px", "The root's diameter in the source image."),
    Column("stele_diameter_px", float, "px", "The stele's diameter in the source image."),
    Column("metaxylem_diameter_px", float, "px", "The vessels' mean diameter in the source image."),
    Column("um_per_px", float, "um/px", "The scale that was set; null without one."),
    *_IMAGE_SIZE,
)
ROOT_SECTIONS = (
    _PATH,
    *MEASUREMENTS,
    Column("overlay", str, "", "The picture with its boxes drawn, relative to `results`."),
)
DETECTIONS = (
    _PATH,
    *_IMAGE_SIZE,
    Column("x_min", float, "px", "The box's left edge."),
    Column("y_min", float, "px", "The box's top edge."),
    Column("x_max", float, "px", "The box's right edge."),
    Column("y_max", float, "px", "The box's bottom edge."),
    Column("score", float, "", "The model's confidence, from 0 to 1."),
    Column("label", str, "", "root, stele or metaxylem."),
)
TABLES = {"root_sections": ROOT_SECTIONS, "detections": DETECTIONS, "dictionary": DICTIONARY}
