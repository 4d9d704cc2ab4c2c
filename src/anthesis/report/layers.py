"""What a plant's page shows of the `models`: their values, and their maps or masks as pictures."""

from collections.abc import Sequence

from anthesis.arrays import Array
from anthesis.report.pictures import shrunk
from anthesis.timeline.extra_model import ExtraModel


def layers_of(model: ExtraModel) -> dict[str, int | None]:
    """Its pictures of an image, by name. A regressor has one for each value, with that number."""
    if model.kind == "regress":
        return {f"{model.name} {number}": number for number in model.labels}
    return {} if model.kind == "detect" else {model.name: None}


def draw_layer(model: ExtraModel, number: int | None, rgb: Array, answer: Sequence[Array]) -> Array:
    """A classifier's map is that of the class which it chose."""
    # These bring in ONNX Runtime, which a run without `models` should not wait for.
    from anthesis.inference.pictures import explained, tinted
    from anthesis.inference.whole_image import Estimate

    values, picture = answer
    if model.kind == "segment":
        return tinted(shrunk(rgb), picture)
    shown = int(values.argmax()) if number is None else number
    return explained(shrunk(rgb), Estimate(values, picture), shown)


def panels(models: Sequence[ExtraModel]) -> list[dict[str, object]]:
    """One for each layer: a chart of some daily columns, and the day's pictures."""
    return [
        {
            "layer": layer,
            "name": model.name,
            "kind": model.kind,
            "classColumn": model.class_column,
            "series": _series(model, number),
            "tints": _tints(model) if model.kind == "segment" else [],
        }
        for model in models
        for layer, number in layers_of(model).items()
    ]


def shown_columns(models: Sequence[ExtraModel]) -> list[str]:
    """Those of `views` and of `trajectories` that the panels need."""
    classes = [model.class_column for model in models if model.kind == "classify"]
    drawn = (model for model in models if layers_of(model))
    return [*classes, *(column for model in drawn for column in model.leading_columns)]


def _series(model: ExtraModel, number: int | None) -> list[str]:
    if number is not None:
        return [model.trait(model.labels[number])]
    return model.leading_columns


def _tints(model: ExtraModel) -> list[tuple[str, str]]:
    from anthesis.inference.pictures import COLOURS

    return [
        (label, f"#{COLOURS[number % len(COLOURS)].tobytes().hex()}")
        for number, label in enumerate(model.card.labels[1:])
    ]
