"""Which of a set's images are scored."""

from dataclasses import replace
from pathlib import Path

from anthesis.datasets.choices import DataChoices
from anthesis.datasets.collection import Collection, collect
from anthesis.datasets.findings import NoSuchLabelsError
from anthesis.datasets.reading import split
from anthesis.datasets.splits import Examples
from anthesis.errors import UserError
from anthesis.inference.card import NOUNS, ModelCard

_SEEN = "If the model was trained on them, these figures flatter it."


def collect_for(card: ModelCard, data: Path, choices: DataChoices) -> Collection:
    """The labels of the model's kind. Failing that, the model may be the wrong one."""
    try:
        return collect(data, card.kind, replace(choices, expected_labels=tuple(card.labels)))
    except NoSuchLabelsError as error:
        raise UserError(
            f"The model is a {NOUNS[card.kind]}. Is it the wrong kind for these labels? {error}"
        ) from error


def select(found: Collection, part: str | None, held_out: tuple[str, ...]) -> tuple[Examples, str]:
    """The images, and a sentence that says which they are."""
    parts = found.parts
    if part is None:
        part = "test" if held_out else "val" if parts["val"] else "test" if parts["test"] else "all"
    if part == "all":
        examples = [e for own in parts.values() for e in own]
        which = f"all of {found.data}. {_SEEN} In that case, give --split val."
    elif part == "test":
        examples, which = (
            parts["test"],
            f"{', '.join(held_out) or 'the test part'} of {found.data}.",
        )
    else:
        training, validation, how = split(found)
        examples = training if part == "train" else validation
        name, remark = ("training", _SEEN) if part == "train" else ("validation", how)
        which = f"the {name} part of {found.data}. {remark}"
    if not examples:
        raise found.findings.refusal(
            f"{found.data} has no images in its {part} part. Choose another with --split."
        )
    return examples, f"Scored on {len(examples):,} images: {which}"
