"""One of the `models`, as a run has understood it, and the columns that it adds to the tables."""

from collections.abc import Iterator

import polars as pl
from pydantic import BaseModel

from anthesis.inference.card import Kind, ModelCard
from anthesis.settings.models import ViewChoice
from anthesis.tables.column import Column


class ExtraModel(BaseModel):
    name: str
    sha256: str
    card: ModelCard
    # By the card's numbers, as in column names. A segmenter's background and plant are left out.
    labels: dict[int, str]
    views: list[ViewChoice] = []
    threshold: float | None = None
    gives_plant_mask: bool = False
    finds_whole_plant: bool = False  # a segmenter that does not is measured against the plant mask
    area_view: str = "side"  # the one that daily areas come from

    @property
    def kind(self) -> Kind:
        return self.card.kind

    def runs_on(self) -> pl.Expr:
        """Over rows with `view` and `angle`."""
        named = [view for view in self.views if isinstance(view, str)]
        angles = [view for view in self.views if not isinstance(view, str)]
        at_angle = (pl.col("view") == "side") & pl.col("angle").cast(pl.Float64).is_in(angles)
        return (
            pl.col("view").is_in(named if self.views else ["side", "top"]) | at_angle
        ).fill_null(False)

    def provenance(self) -> dict[str, object]:
        return {"kind": self.kind} | self.model_dump(include={"name", "sha256", "threshold"})

    def trait(self, label: str) -> str:
        """A label's main column, in `views` and `trajectories`."""
        return _TRAITS[self.kind].name.format(label)

    @property
    def traits(self) -> list[str]:
        return [self.trait(label) for label in self.labels.values()]

    @property
    def leading_columns(self) -> list[str]:
        """Its traits; for a segmenter that finds nothing but the plant, that area."""
        return self.traits or [f"{self.area_labels[0]}_area_px"]

    @property
    def class_column(self) -> str:
        return f"{self.name}_class"

    @property
    def area_labels(self) -> list[str]:
        """A segmenter's areas: the whole plant's first."""
        return [f"{self.name}_plant", *self.labels.values()] if self.kind == "segment" else []

    @property
    def onset_labels(self) -> list[str]:
        """Those with the one event `first_<label>`. A detector's have a flower's events."""
        return list(self.labels.values()) if self.kind in ("classify", "segment") else []

    def columns(self, table: str) -> list[Column]:
        """A detector's are not here: they are those of `{label}` in the catalogue."""
        if self.kind == "detect":
            return []
        of_table = {"views": self._per_view, "trajectories": self._per_day}
        return list((of_table | {"phenotypes": self._per_plant}).get(table, tuple)())

    def _per_view(self) -> Iterator[Column]:
        if self.kind == "classify":
            yield Column(self.class_column, str, "", "The class with the highest score.")
        trait = _TRAITS[self.kind]
        for label in self.labels.values():
            meaning = trait.meaning.format(label=label, model=self.name)
            yield trait._replace(name=self.trait(label), meaning=meaning)
        for number, label in enumerate(self.area_labels):
            what = f"of {label}" if number else f"of the plant, as {self.name} is measured against"
            yield Column(f"{label}_area_px", float, "px^2", f"The area {what}.")
            yield Column(f"{label}_area_mm2", float, "mm^2", f"{label}_area_px to scale.")

    def _per_day(self) -> Iterator[Column]:
        for column in self._per_view():
            views = "views" if column.name in self.traits else f"{self.area_view} views"
            mean = f"The mean of {column.name} over the day's {views}."
            best = "The class with the highest mean score over the day's views."
            yield column._replace(meaning=best if column.kind is str else mean)
        for label in self.onset_labels:
            yield Column(f"{label}_n_views", int, "count", f"The views that show {label}.")

    def _per_plant(self) -> Iterator[Column]:
        for label in self.onset_labels:
            for part, kind, unit, meaning in _ONSET:
                yield Column(f"first_{label}_{part}", kind, unit, meaning.format(label))
            trait, unit = self.trait(label), _TRAITS[self.kind].unit
            progress = f"The area under the progress curve of {trait}, by trapezoids."
            yield Column(f"{label}_audpc", float, f"{unit}*day".lstrip("*"), progress)
            per_day = f"{label}_audpc over the days that it spans, which may differ between plants."
            yield Column(f"{label}_audpc_per_day", float, unit, per_day)
        for column in self._per_view():
            name = column.name
            if column.kind is not str:
                yield column._replace(name=f"max_{name}", meaning=f"The highest daily {name}.")
            if column.kind is str or name in self.traits:
                yield column._replace(name=f"final_{name}", meaning=f"The latest day's {name}.")


_TRAITS: dict[Kind, Column] = {
    "detect": Column("{}_count", int, "count", ""),
    "classify": Column("{}_score", float, "", "The confidence of {model} in {label}, from 0 to 1."),
    "regress": Column("predicted_{}", float, "as trained", "What {model} estimates {label} to be."),
    "segment": Column("{}_severity_percent", float, "%", "The plant's share that is {label}."),
}
_ONSET = (
    ("day", int, "day", "The first day with {} that is borne out."),
    ("after_day", int, "day", "The last day analysed before the first {}."),
    ("status", str, "", "observed, before_first_image or not_yet."),
)
