"""All that one evaluation found, as tables for the terminal and the page, and as JSON."""

import statistics
from dataclasses import asdict, dataclass, field
from typing import Any

from anthesis import __version__
from anthesis.evaluation.assessment import Assessment, Figures, spelt, title
from anthesis.evaluation.retraining import Round


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]

    @staticmethod
    def of(heading: str, corner: str, rows: list[tuple[str, Figures]]) -> "Table":
        fullest = sorted((figures for _, figures in rows), key=len, reverse=True)
        names = list(dict.fromkeys(name for figures in fullest for name in figures))
        cells = [[label, *(spelt(name, own.get(name)) for name in names)] for label, own in rows]
        return Table(heading, [corner, *map(title, names)], cells)

    def turned(self) -> "Table":
        header, *rows = map(list, zip(self.header, *self.rows, strict=True))
        return Table(self.title, header, rows)

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = [
            "  ".join(["", row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in (self.header, *self.rows)
        ]
        return "\n".join([self.title, *lines])


@dataclass(frozen=True)
class Outcome:
    scored_on: str
    data_notes: list[str]
    models: dict[str, Assessment]  # by name; the first is the one evaluated
    folds: list[Round] = field(default_factory=list)
    learning_curve: list[Round] = field(default_factory=list)

    def notes(self) -> list[str]:
        if len(self.models) == 1:
            return next(iter(self.models.values())).notes
        notes = [f"{name}: {note}" for name, own in self.models.items() for note in own.notes]
        if len({frozenset(own.per_class) for own in self.models.values()}) > 1:
            notes.append("The models are scored on different classes, so compare them by class.")
        return notes

    def tables(self) -> list[Table]:
        overall = [(name, own.figures) for name, own in self.models.items()]
        tables = [Table.of("Figures", "", overall).turned()]
        labels = dict.fromkeys(label for own in self.models.values() for label in own.per_class)
        if len(labels) > 1:
            rows = [
                (f"{label} ({name})" if overall[1:] else label, own.per_class[label])
                for label in labels
                for name, own in self.models.items()
                if label in own.per_class
            ]
            noun = "value" if next(iter(self.models.values())).kind == "regress" else "class"
            tables.append(Table.of(f"By {noun}", noun.capitalize(), rows))
        if self.folds:
            rows = [(r.name, {"images": r.scored_images, **r.figures}) for r in self.folds]
            rows += self._over_folds().items()
            tables.append(Table.of("Cross-validation: a new model for each fold", "Held out", rows))
        if self.learning_curve:
            rows = [(r.name, r.figures) for r in self.learning_curve]
            tables.append(Table.of("Learning curve: a new model for each size", "Trained on", rows))
        return tables

    def as_json(self) -> dict[str, Any]:
        first, *others = (_described(name, own) for name, own in self.models.items())
        folds = {"folds": [asdict(own) for own in self.folds], **self._over_folds()}
        return first | {
            "against": others[0] if others else None,
            "cross_validation": folds if self.folds else None,
            "learning_curve": [asdict(own) for own in self.learning_curve] or None,
            "scored_on": self.scored_on,
            "notes": [*self.data_notes, *self.notes()],
            "version": __version__,
        }

    def _over_folds(self) -> dict[str, Figures]:
        names = dict.fromkeys(name for own in self.folds for name in own.figures)
        values = {
            name: [r.figures[name] for r in self.folds if name in r.figures] for name in names
        }
        return {
            "mean": {name: statistics.mean(own) for name, own in values.items()},
            "sd": {name: statistics.stdev(own) for name, own in values.items() if own[1:]},
        }


def _described(name: str, own: Assessment) -> dict[str, Any]:
    return {
        "model": name,
        "kind": own.kind,
        "images": own.image_count,
        "figures": own.figures,
        "per_class": own.per_class,
        "best_threshold": own.best_threshold,
        "confusion": own.confusion and asdict(own.confusion),
        "worst": [{"path": str(case.path), "caption": case.caption} for case in own.worst],
    }
