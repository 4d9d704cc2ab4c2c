"""Which of a model's classes is which of the labels'. They go by name, never by number."""

from collections.abc import Sequence

from anthesis.datasets.entries import name_key
from anthesis.errors import UserError
from anthesis.inference.card import NOUNS, ModelCard
from anthesis.tables.user_table import column_name


def match_classes(card: ModelCard, labels: Sequence[str]) -> tuple[dict[int, int], list[str]]:
    """The model's number for each label that it knows, and notes on the others."""
    first = int(card.kind == "segment")  # the background is the same in both
    # A boxes table spells its labels as column names, and a table of values has no others.
    key_of = column_name if _differ_as_columns(card.labels, labels) else name_key
    known = {key_of(name): n for n, name in enumerate(card.labels) if n >= first}
    keys = {number: key_of(name) for number, name in enumerate(labels) if number >= first}
    shared = {number: known[key] for number, key in keys.items() if key in known}
    if not shared and len(known) == len(keys) == 1 and card.kind != "classify":
        note = (
            f"The model's `{card.labels[first]}` is scored against the labels' `{labels[first]}`."
        )
        return {first: first}, [note]
    if not shared:
        remedy = "--rename OLD=NEW gives a label the model's name"
        if card.kind in ("classify", "regress"):
            remedy += ", and --column chooses a table's column"
        raise UserError(
            f"This {NOUNS[card.kind]} knows {_listed(card.labels[first:])}, but the labels have "
            f"{_listed(labels[first:])}. Check that they belong together. {remedy}."
        )
    notes = []
    if unknown := [labels[number] for number in keys if number not in shared]:
        fate = "count as wrong" if card.kind == "classify" else "are not scored"
        notes.append(
            f"Labels that the model does not know {fate}: {_listed(unknown)}. --rename OLD=NEW "
            "gives a label the model's name."
        )
    if unchecked := [card.labels[n] for n in known.values() if n not in shared.values()]:
        notes.append(f"The labels say nothing of the model's {_listed(unchecked)}.")
    return shared, notes


def _differ_as_columns(*listings: Sequence[str]) -> bool:
    return all(len(set(map(column_name, names)) - {""}) == len(names) for names in listings)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:20]) + ", ..." * (len(names) > 20)
