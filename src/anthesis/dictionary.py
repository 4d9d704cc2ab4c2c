"""Every table with its columns. The `dictionary` table and docs/columns.md are made from this."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime

import polars as pl

from anthesis.genetics import catalogue as genetics
from anthesis.quality.catalogue import QUALITY
from anthesis.tables.column import Column, schema_of
from anthesis.tables.corrections import CORRECTIONS
from anthesis.timeline.catalogue import ANGLE, DAY, IMAGE_ID, PLANT_ID, SETTING, VIEW, plant_tables
from anthesis.timeline.extra_model import ExtraModel

_TIMESTAMP = Column("timestamp", datetime, "", "The time on the greenhouse's clock.")
_DAY_BASIS = Column(
    "day_basis", str, "", "What days count from: sowing_date, file_names, first_image or undated."
)
IMAGES = (
    IMAGE_ID,
    Column("path", str, "", "The file, relative to the export."),
    PLANT_ID,
    _TIMESTAMP,
    DAY,
    _DAY_BASIS,
    Column("modality", str, "", "vis for colour, or nir, fluo, ir, hyp or the export's own word."),
    VIEW,
    ANGLE,
    SETTING,
    Column("width", int, "px", "The source image's width."),
    Column("height", int, "px", "The source image's height."),
    Column("status", str, "", "ok, unreadable, missing, unmatched, skipped or archived."),
    Column("reason", str, "", "Why the status is not ok."),
)
WATERING = (
    PLANT_ID,
    _TIMESTAMP,
    DAY,
    Column("weight_before_g", float, "g", "The pot's weight before watering."),
    Column("weight_after_g", float, "g", "The pot's weight after watering."),
    Column("water_ml", float, "ml", "The water given."),
)
CAMERAS = (
    Column("scale_epoch", int, "", "The number of one camera setting over one stretch of days."),
    VIEW,
    SETTING,
    Column("width", int, "px", "The frame's width."),
    Column("height", int, "px", "The frame's height."),
    Column("first_day", int, "day", "The first day of the stretch."),
    Column("hidden_zoom", float, "", "The change of scale that began it, if the names hide one."),
    Column("mm_per_px", float, "mm/px", "The scale; null where sizes stay in pixels."),
    Column(
        "source", str, "", "What the camera was learnt from: given, boxes, silhouettes or none."
    ),
    Column("doubt", str, "", "Why organs are not counted in 3D with it."),
    Column("axis_x_px", float, "px", "The column of the turntable's axis."),
    Column("focal_px", float, "px", "The focal length; null if no perspective was seen."),
    Column("turn", str, "", "How the plant turns as the angle rises, seen from above, if known."),
)
DESIGN = (
    Column("genotype", str, "", "The genotype, from the plant sheet."),
    Column("treatment", str, "", "The treatment, from the plant sheet."),
    Column("replicate", int, "", "The plant's number within its genotype, from the plant sheet."),
    Column("block", str, "", "The block, from the plant sheet."),
    Column("sowing_date", date, "", "The date of sowing, from the plant sheet."),
    Column("row", int, "", "The pot's row in the greenhouse, from the plant sheet."),
    Column("column", int, "", "The pot's column in the greenhouse, from the plant sheet."),
)
_N_CORRECTED = Column("n_corrected", int, "plants", "Plants that a correction bears on.")
DICTIONARY = (
    Column("table", str, "", "The table."),
    Column("column", str, "", "The column."),
    Column("type", str, "", "The column's type."),
    Column("unit", str, "", "The unit; `none` for text, a flag or a ratio."),
    Column("description", str, "", "The meaning."),
    Column("ontology_id", str, "", "The Trait Ontology's term, where one fits."),
    Column("variable_id", str, "", "MIAPPE's Variable ID; null for a column that is no trait."),
    Column("trait", str, "", "MIAPPE's Trait. Its accession number is ontology_id."),
    Column("method", str, "", "MIAPPE's Method. Its description is description."),
    Column("scale", str, "", "MIAPPE's Scale."),
)
_OBSERVATIONS = {
    "views": "anthesis: analysis of one image",
    "organs": "anthesis: triangulation of boxes across views",
    "trajectories": "anthesis: analysis of one day's views",
    "phenotypes": "anthesis: analysis of an image series",
}
_NO_TRAITS = {"day", "angle", "n_views", "n_snapshots", "n_days", "scale_epoch", "organ_id"}


def all_tables(
    labels: Sequence[str], growth_traits: Sequence[str], models: Sequence[ExtraModel] = ()
) -> dict[str, list[Column]]:
    """`phenotypes` also gets the plant sheet's columns, after plant_id."""
    of_plants = plant_tables(labels, growth_traits, models)
    return {
        "images": list(IMAGES),
        **of_plants,
        "phenotypes": [*of_plants["phenotypes"], _DAY_BASIS],
        "genotypes": [*genetics.GENOTYPES, _N_CORRECTED],
        "heritability": [*genetics.HERITABILITY, _N_CORRECTED],
        "watering": list(WATERING),
        "cameras": list(CAMERAS),
        "corrections": list(CORRECTIONS),
        "quality": list(QUALITY),
        "dictionary": list(DICTIONARY),
    }


def dictionary_table(
    tables: Mapping[str, pl.DataFrame], declared: Mapping[str, Sequence[Column]]
) -> pl.DataFrame:
    rows = []
    for table, frame in {**tables, "dictionary": schema_of(DICTIONARY).to_frame()}.items():
        own = {column.name: column for column in declared[table]}
        known = {column.name: column for column in DESIGN} | own
        for name, kind in frame.schema.items():
            column = known.get(name, Column(name, str, "", "Carried over from the plant sheet."))
            unit = column.unit or "none"
            is_trait = table in _OBSERVATIONS and name in own and name not in _NO_TRAITS
            miappe = (f"{table}.{name}", _trait_name(name), _OBSERVATIONS.get(table), unit)
            rows.append(
                (
                    *(table, name, str(kind.base_type()), unit, column.meaning, column.ontology_id),
                    *(miappe if is_trait and kind.is_numeric() else [None] * len(miappe)),
                )
            )
    return pl.DataFrame(rows, schema_of(DICTIONARY), orient="row")


def _trait_name(column: str) -> str:
    units = {"px", "mm", "mm2", "mm3", "ml", "deg"}
    return " ".join(word for word in column.split("_") if word not in units)
