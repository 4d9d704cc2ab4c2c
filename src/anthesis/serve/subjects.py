"""What the page can serve: one model of any kind, or the two models of root anatomy."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from anthesis.arrays import Array
from anthesis.inference.answer import answer, answer_schema
from anthesis.inference.card import NOUNS
from anthesis.inference.pictures import COLOURS
from anthesis.inference.session import Model
from anthesis.limits import LOWEST_SCORE, WORKING_SIZE_PX
from anthesis.roots.catalogue import MEASUREMENTS
from anthesis.roots.decode import decode_section
from anthesis.roots.edges import is_root_cut
from anthesis.roots.find import LABELS, RootModels, find_tissues
from anthesis.roots.measure import measure_section, unmeasured
from anthesis.roots.overlay import overlay
from anthesis.roots.wording import in_words
from anthesis.store.decode import Frame, decode
from anthesis.tables.column import schema_of

Row = dict[str, object]
Facts = list[tuple[str, str]]


@dataclass(frozen=True)
class NumberField:
    """The one number that a person may set on the page."""

    title: str
    lowest: float
    highest: float
    default: float | None
    hint: str


@dataclass(frozen=True)
class Finding:
    rows: list[Row]  # for the CSV file, without `path`
    facts: Facts  # for the eye
    picture: Array
    warning: str | None = None


@dataclass(frozen=True)
class Subject:
    title: str
    description: str
    schema: pl.Schema
    decode: Callable[[bytes], Frame]
    examine: Callable[[Frame, float | None], Finding]
    field: NumberField | None
    legend: dict[str, str]  # each label's colour
    # The rows of an unreadable image, from the reason and the field's value.
    unreadable: Callable[[str, float | None], list[Row]] = lambda reason, number: []


def model_subject(model: Model, path: Path) -> Subject:
    card = model.card
    shown = {
        "detect": "Each box is one find, with its score.",
        "classify": "The brightest parts of each picture count most for its class.",
        "regress": f"The brightest parts of each picture count most for {card.labels[0]}.",
        "segment": "Areas are in the image's own pixels, and shares are of all that is coloured.",
    }
    threshold = NumberField("Threshold", LOWEST_SCORE, 1, card.threshold, "The lowest score shown.")
    coloured = {"detect": card.labels, "segment": card.labels[1:]}
    return Subject(
        title=path.name,
        description=f"A {NOUNS[card.kind]}. {shown[card.kind]}",
        schema=answer_schema(card),
        decode=partial(decode, max_side_px=max(WORKING_SIZE_PX, card.input_size_px)),
        examine=partial(_examine, model),
        field=threshold if card.kind == "detect" else None,
        legend=_legend(coloured.get(card.kind, [])),
    )


def root_subject(models: RootModels, um_per_px: float | None) -> Subject:
    hint = "Without it, diameters are in pixels."
    return Subject(
        title="Root anatomy",
        description="One cross-section an image. A diameter is the mean of a box's two sides.",
        schema=pl.Schema({"path": pl.String(), **schema_of(MEASUREMENTS)}),
        decode=decode_section,
        examine=partial(_examine_section, models),
        field=NumberField("Micrometres per pixel", 0.001, 1000, um_per_px, hint),
        legend=_legend(LABELS),
        unreadable=lambda reason, scale: [{**unmeasured("unreadable", reason, scale)}],
    )


def _examine(model: Model, frame: Frame, threshold: float | None) -> Finding:
    said, labels = answer(model, frame, threshold), model.card.labels
    rows, facts = said.rows, Facts()
    match model.card.kind:
        case "detect":
            counts = Counter(row["label"] for row in rows if row["label"] is not None)
            facts = [(name, f"{counts[name]:,}") for name in labels if counts[name]]
            facts = facts or [(labels[0] if len(labels) == 1 else "Boxes", "0")]
        case "classify":
            facts = [("Class", str(rows[0]["label"])), ("Score", f"{rows[0]['score']:.3f}")]
        case "regress":
            facts = [(name, f"{row['value']:,}") for name, row in zip(labels, rows, strict=True)]
        case "segment":
            for row in rows:
                share = "" if row["share_pct"] is None else f" ({row['share_pct']:.2f}%)"
                facts.append((str(row["label"]), f"{row['area_px']:,.0f} px{share}"))
    return Finding(rows, facts, said.picture())


def _examine_section(models: RootModels, frame: Frame, um_per_px: float | None) -> Finding:
    boxes = find_tissues(models, frame)
    size_px = frame.source_width_px, frame.source_height_px
    row = measure_section(boxes, is_root_cut(frame, boxes), *size_px, um_per_px)
    reason = row["reason"]
    warning = f"{row['status']}: {reason}" if reason else None
    return Finding([{**row}], in_words(row), overlay(frame, boxes), warning)


def _legend(labels: list[str]) -> dict[str, str]:
    colours = [f"#{bytes(colour).hex()}" for colour in COLOURS]
    return {name: colours[number % len(colours)] for number, name in enumerate(labels)}
