"""Writing the genetics tables and the GWAS files into a folder."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from anthesis.errors import UserError
from anthesis.files import write_whole
from anthesis.genetics.exports import DAILY_FOLDER, HTP_FILE
from anthesis.genetics.formats import FILE_NAMES
from anthesis.genetics.result import Genetics
from anthesis.tables.csv_copy import csv_bytes


def write_folder(
    folder: Path, genetics: Genetics, gwas: Mapping[str, bytes], inputs: Sequence[Path]
) -> None:
    """Write both tables, their CSV copies and the `gwas` files, but never over one of `inputs`."""
    tables = {}
    for name, table in vars(genetics).items():
        parquet = io.BytesIO()
        table.write_parquet(parquet)
        tables[folder / f"{name}.parquet"] = parquet.getvalue()
        tables[folder / "csv" / f"{name}.csv"] = csv_bytes(table)
    at_risk = {path.resolve() for path in [*tables, *_earlier_gwas_files(folder / "gwas")]}
    for path in inputs:
        if path.resolve() in at_risk:
            raise UserError(f"{path} would be replaced by a result. Choose another --out.")
    try:
        for path, content in tables.items():
            write_whole(path, content)
        write_gwas_files(folder / "gwas", gwas)
    except OSError as error:
        raise UserError(
            f"{folder} cannot be written: {error.strerror}. Choose another --out."
        ) from error


def write_gwas_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace an earlier run's files, whose row order may no longer hold. Other files stay."""
    for path in _earlier_gwas_files(folder):
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()
    for name, content in files.items():
        write_whole(folder / name, content)


def _earlier_gwas_files(folder: Path) -> list[Path]:
    ours = [*folder.glob("*/*"), *folder.glob(f"*/{DAILY_FOLDER}/*")]
    return [*folder.glob(HTP_FILE), *(path for path in ours if path.name in FILE_NAMES)]
