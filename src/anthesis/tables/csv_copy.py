"""CSV copies of tables, safe to open in a spreadsheet."""

import polars as pl

_FORMULA_START = r"^(?:[\t\r]|\s*[-+=@\u{FF0D}\u{FF0B}\u{FF1D}\u{FF20}])"
_NEGATIVE_NUMBER = r"^-(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"


def csv_bytes(frame: pl.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, headers too."""
    text = pl.selectors.string(include_categorical=True) | pl.selectors.enum()
    # Written as a row, since two headers may be equal once one of them is marked.
    header = pl.DataFrame([frame.columns], orient="row")
    return b"".join(
        part.with_columns(_kept_as_text(text.cast(pl.String)))
        .write_csv(include_header=False)
        .encode()
        for part in (header, frame)
    )


def as_typed(cell: pl.Expr) -> pl.Expr:
    """Without the apostrophe that `csv_bytes` adds, so that our own files can be read back."""
    bare = cell.str.strip_prefix("'")
    return pl.when(bare.str.contains(_FORMULA_START)).then(bare).otherwise(cell)


def _kept_as_text(cell: pl.Expr) -> pl.Expr:
    is_formula = cell.str.contains(_FORMULA_START) & ~cell.str.contains(_NEGATIVE_NUMBER)
    return pl.when(is_formula).then(cell.str.replace("^", "'")).otherwise(cell)
