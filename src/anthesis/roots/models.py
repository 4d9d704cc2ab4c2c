"""Opens the two models of root anatomy."""

from pathlib import Path

from anthesis.bundled import ROOT_SECTION_MODEL, ROOT_STELE_MODEL
from anthesis.errors import UserError
from anthesis.inference.session import Model, open_model
from anthesis.roots.find import LABELS, METAXYLEM, RootModels
from anthesis.settings.targets import RootSettings


def model_paths(settings: RootSettings) -> dict[str, Path]:
    """By the name of the setting."""
    return {
        "section_model": settings.section_model or ROOT_SECTION_MODEL,
        "stele_model": settings.stele_model or ROOT_STELE_MODEL,
    }


def open_root_models(settings: RootSettings, device: str) -> RootModels:
    section, stele = model_paths(settings).items()
    return RootModels(
        _open(*section, LABELS[:METAXYLEM], device), _open(*stele, LABELS[METAXYLEM:], device)
    )


def _open(setting: str, path: Path, labels: list[str], device: str) -> Model:
    remedy = f"Check `roots.{setting}`, or leave it unset for the shipped model."
    if not path.is_file():
        raise UserError(f"The model {path} does not exist. {remedy}")
    model = open_model(path, device, "detect")
    if not set(labels) <= set(model.card.labels):
        raise UserError(
            f"The model {path} finds {', '.join(model.card.labels)}, but must find "
            f"{' and '.join(labels)}. {remedy}"
        )
    return model
