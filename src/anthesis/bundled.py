"""Where the workflow and the shipped models lie, in a clone and in an installed copy."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_INSTALLED = PACKAGE / "project"
PROJECT = _INSTALLED if _INSTALLED.is_dir() else PACKAGE.parents[1]

SNAKEFILE = PROJECT / "workflow" / "Snakefile"
STARTER_MODEL = PROJECT / "resources" / "flower.onnx"
ROOT_SECTION_MODEL = PROJECT / "resources" / "root_section.onnx"
ROOT_STELE_MODEL = PROJECT / "resources" / "root_stele.onnx"


def model_file(typed: Path) -> Path:
    """Wherever a command takes a model, the word `starter` is the shipped one."""
    return STARTER_MODEL if typed == Path("starter") else typed
