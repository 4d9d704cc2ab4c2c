"""The report on root sections: one page, without scripts."""

from collections.abc import Iterator
from pathlib import Path

import jinja2
import polars as pl

from anthesis import __version__
from anthesis.planning.sections.plan import SectionPlan
from anthesis.roots.wording import in_words

_HERE = Path(__file__).parent


def section_report_files(sections: pl.DataFrame, plan: SectionPlan) -> Iterator[tuple[str, bytes]]:
    """Each file's place in the report's folder, and its content."""
    for name in ("page.css", "icon.svg"):
        yield f"static/{name}", (_HERE / "static" / name).read_bytes()
    numbers = sections.select(pl.selectors.numeric())
    spread = (numbers.median(), numbers.min(), numbers.max())
    loader = jinja2.FileSystemLoader(_HERE / "templates")
    template = jinja2.Environment(loader=loader, autoescape=True).get_template("sections.html")
    is_ok = pl.col("status") == "ok"
    page = template.render(
        plan=plan,
        version=__version__,
        in_words=in_words,
        traits=zip(*(in_words(row.row(0, named=True)) for row in spread), strict=True),
        doubtful=sections.filter(~is_ok).to_dicts(),
        measured=sections.filter(is_ok).to_dicts(),
    )
    yield "index.html", page.encode(errors="replace")
