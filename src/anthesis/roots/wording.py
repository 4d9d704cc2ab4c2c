"""A section's measurements as people read them, in the report and on the served page."""

from collections.abc import Mapping

_FORMS = {
    "Root diameter": ("root_diameter_{unit}", "{:,.0f} {unit}"),
    "Stele diameter": ("stele_diameter_{unit}", "{:,.1f} {unit}"),
    "Stele to root": ("stele_root_ratio", "{:.3f}"),
    "Metaxylem count": ("metaxylem_count", "{:g}"),
    "Metaxylem diameter": ("metaxylem_diameter_{unit}", "{:,.1f} {unit}"),
}


def in_words(row: Mapping[str, object]) -> list[tuple[str, str]]:
    """Each trait's title and value: in micrometres, or in pixels where there is no scale."""
    suffix, unit = ("um", "µm") if row["um_per_px"] else ("px", "px")
    values = {title: row[column.format(unit=suffix)] for title, (column, _) in _FORMS.items()}
    return [
        (title, "not measured" if value is None else _FORMS[title][1].format(value, unit=unit))
        for title, value in values.items()
    ]
