"""Writes the files that follow from declarations in the code. `make generated` runs this."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

import yaml
from packaging.requirements import Requirement

from anthesis.dictionary import DESIGN, all_tables
from anthesis.roots.catalogue import DETECTIONS, ROOT_SECTIONS
from anthesis.settings.reading import settings_file_text
from anthesis.timeline.catalogue import PIXEL_GROWTH_TRAITS

ROOT = Path(__file__).resolve().parents[1]
_MAIN_PROCESS_ONLY = ("snakemake", "dask")
_LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}
_INTRODUCTION = """# Columns

Every column of `results/tables`, as the `dictionary` table also lists them. `make generated` writes
this page.

`flower` stands for each class of the detector. Pixels are the source image's. Where every side view
has a scale, curves are fitted to the metric traits, and `phenotypes` has `_mm`, `_mm2` and `_mm3`
in place of `_px`. In an experiment with only a top camera, it stands in for the side views.
The `models` add columns of their own: see [More models](more-models.md)."""


def columns_page() -> Iterator[str]:
    yield _INTRODUCTION
    tables = all_tables(["flower"], PIXEL_GROWTH_TRAITS)
    tables["phenotypes"][1:1] = DESIGN
    tables |= {"root_sections": [*ROOT_SECTIONS], "detections of root sections": [*DETECTIONS]}
    for name, columns in tables.items():
        yield f"\n## {name}\n\n| Column | Unit | Meaning |\n|---|---|---|"
        for column in columns:
            term = f" ({column.ontology_id})" if column.ontology_id else ""
            meaning = column.meaning.replace("<", "\\<").replace("|", "\\|")
            yield f"| `{column.name}` | {column.unit} | {meaning}{term} |"


def environment(extra: str | None) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"].get(extra, [])]
    # Training's job runs the `anthesis` command.
    left_out = _MAIN_PROCESS_ONLY if extra == "train" else (*_MAIN_PROCESS_ONLY, "typer")
    libraries = [
        text.partition(";")[0]
        for text, requirement in zip(wanted, map(Requirement, wanted), strict=True)
        if not requirement.name.startswith(left_out)
        and (requirement.marker is None or requirement.marker.evaluate(_LINUX))
    ]
    content = {
        "channels": ["conda-forge"],
        "dependencies": ["python =3.11", "pip", {"pip": libraries}],
    }
    return (
        "# For `--sdm conda`: the libraries alone, since jobs run the code that planned the run.\n"
        f"# `make generated` writes this file.\n{yaml.safe_dump(content)}"
    )


def generated() -> dict[str, str]:
    return {
        "docs/columns.md": "\n".join(columns_page()) + "\n",
        "config/config.yaml": settings_file_text({}),
        "envs/anthesis.yaml": environment(None),
        "envs/cuda.yaml": environment("gpu"),
        "envs/train.yaml": environment("train"),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        (ROOT / path).write_text(text, "utf-8")
