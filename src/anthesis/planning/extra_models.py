"""The `models` of a run: what each is, what its columns are called, and which images it sees."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from anthesis.dictionary import all_tables
from anthesis.errors import UserError, suggest
from anthesis.inference.card import NOUNS, ModelCard
from anthesis.limits import LOWEST_SCORE
from anthesis.planning.detector import read_card
from anthesis.planning.plan import Plan
from anthesis.settings.model import Settings
from anthesis.settings.models import ModelEntry
from anthesis.tables.boxes_table import label_names
from anthesis.tables.source import IS_ANALYSED
from anthesis.tables.user_table import column_name
from anthesis.timeline.extra_model import ExtraModel

_PLANT_LABELS = {
    *("plant", "leaf", "leaves", "foliage", "shoot", "stem", "canopy", "rosette"),
    *("healthy", "healthy_leaf", "healthy_tissue", "tissue", "foreground"),
}
# Under this a leaf counts as healthy in the coffee leaves' scale of severity.
_LEAST_SEVERITY_PERCENT = 0.1
_GIVE_A_NAME = "Give it a `name`, as in `models: [{path: FILE, name: other}]`."


def describe_models(settings: Settings, previous: Plan | None, runs_here: bool) -> list[ExtraModel]:
    if settings.models and not settings.images:
        raise UserError("`models` is set, but they need pixels. Set `images` too, or unset it.")
    models = []
    for entry in settings.models:
        if not entry.path.is_file():
            raise UserError(f"`models` names {entry.path}, which is no file. Check the path.")
        sha256, card = read_card(entry.path, settings, previous, runs_here)
        models.append(_describe(entry, sha256, card))
    return models


def fit_to_experiment(plan: Plan, images: pl.DataFrame) -> None:
    """Refuses models that get in each other's way, and adds what is doubtful to the notices."""
    _check_names(plan)
    cameras = images.filter(IS_ANALYSED).select("view", "angle").unique()
    masks = [model for model in plan.models if model.gives_plant_mask]
    if masks and cameras.select(pl.sum_horizontal(m.runs_on() for m in masks).max()).item() > 1:
        raise UserError(
            f"`models`: {' and '.join(model.name for model in masks)} would each give the plant "
            "mask of one image. Keep one `plant_mask`, or give them different `views`."
        )
    for model in plan.models:
        views = set(cameras.filter(model.runs_on())["view"])
        model.area_view = "top" if views == {"top"} else "side"
        plan.notices += _doubts(model, views, cameras, plan.working_size_px)


def _describe(entry: ModelEntry, sha256: str, card: ModelCard) -> ExtraModel:
    where = f"`models`: {entry.path.name}"
    name = column_name(entry.name or entry.path.stem)
    if not name:
        raise UserError(f"{where} needs a name with a letter or digit in it. {_GIVE_A_NAME}")
    labels = dict(enumerate(label_names(card.labels, entry.path)))
    if len(set(labels.values())) < len(labels):
        raise UserError(
            f"{where} has labels that differ only in case or punctuation, and would share a "
            f"column: {', '.join(card.labels)}. Rename them and train it again."
        )
    if card.kind == "segment":
        sound = _plant_labels(entry, labels, where)
        labels = {number: label for number, label in labels.items() if number not in (0, *sound)}
    elif entry.plant_mask or entry.plant_labels:
        raise UserError(
            f"{where} is a {NOUNS[card.kind]}, but only a segmenter has a `plant_mask` or "
            "`plant_labels`. Remove that, or give a model made by `anthesis train segment`."
        )
    # A class such as 2 or healthy, or a nameless value, means little without the model's name.
    if entry.name or card.kind == "classify" or card.labels == ["value"]:
        labels = {number: f"{name}_{label}" for number, label in labels.items()}
    return ExtraModel(
        name=name,
        sha256=sha256,
        card=card,
        labels=labels,
        views=entry.views,
        threshold=_threshold(entry.threshold, card, where),
        gives_plant_mask=entry.plant_mask,
        finds_whole_plant=card.kind == "segment" and (entry.plant_mask or bool(sound)),
    )


def _plant_labels(entry: ModelEntry, labels: dict[int, str], where: str) -> list[int]:
    numbers = {label: number for number, label in labels.items() if number}
    if entry.plant_labels is None:
        is_only_plant = entry.plant_mask and len(numbers) == 1
        return [n for label, n in numbers.items() if is_only_plant or label in _PLANT_LABELS]
    for typed in (typed for typed in entry.plant_labels if column_name(typed) not in numbers):
        hint = suggest(typed, numbers) or f" It has: {', '.join(numbers)}."
        raise UserError(f"{where} has no label `{typed}`, which `plant_labels` names.{hint}")
    return [numbers[column_name(typed)] for typed in entry.plant_labels]


def _threshold(chosen: float | None, card: ModelCard, where: str) -> float | None:
    if chosen is None:
        return {"detect": card.threshold, "segment": _LEAST_SEVERITY_PERCENT}.get(card.kind)
    if card.kind == "regress":
        raise UserError(f"{where} is a regressor, which has no use for a `threshold`. Remove it.")
    if card.kind != "segment" and not LOWEST_SCORE <= chosen <= 1:
        raise UserError(
            f"{where} is a {NOUNS[card.kind]}, so its `threshold` is a score and cannot be "
            f"{chosen:g}. Choose one from {LOWEST_SCORE} to 1."
        )
    return chosen


def _check_names(plan: Plan) -> None:
    """Models are added one at a time, so that the message names the one that clashes."""
    for count, entry in enumerate(plan.settings.models, start=1):
        so_far = plan.model_copy(update={"models": plan.models[:count]})
        *earlier, model = so_far.models
        where = f"`models`: entry {count}, {entry.path.name},"
        if model.name in [other.name for other in earlier]:
            raise UserError(f"{where} is called {model.name}, as an earlier one is. {_GIVE_A_NAME}")
        for table, columns in all_tables(so_far.labels, plan.growth_traits, so_far.models).items():
            name, times = Counter(column.name for column in columns).most_common(1)[0]
            if times > 1:
                raise UserError(
                    f"{where} would write the column {name} of `{table}`, which anthesis or "
                    f"another model writes already. {_GIVE_A_NAME}"
                )


def _doubts(
    model: ExtraModel, views: set[str], cameras: pl.DataFrame, working_size_px: int
) -> Iterator[str]:
    for view in model.views:
        if cameras.filter(model.model_copy(update={"views": [view]}).runs_on()).is_empty():
            what = f"{view} view" if isinstance(view, str) else f"side view at {view:g} degrees"
            yield f"The `views` of {model.name} name a {what}, but no image is one."
    if len(views) > 1 and not model.views and model.kind != "detect":
        yield (
            f"{model.name} runs on side and top views, and a day's value is the mean over both. "
            "If it learnt from one of them, set its `views`."
        )
    if model.kind == "segment" and len(model.labels) > 1 and not model.finds_whole_plant:
        yield (
            f"No label of {model.name} is named like plant or leaf, so each is measured as a share "
            "of the built-in plant mask. If one is sound tissue, name it in `plant_labels`."
        )
    if (size_px := max(model.card.input_shape_px or [model.card.input_size_px])) > working_size_px:
        yield (
            f"{model.name} can see {size_px:,} px a side, but working copies keep "
            f"{working_size_px:,}. If the images are larger, `store.working_size_px: {size_px}` "
            "gives it their detail, and decodes them all again."
        )
