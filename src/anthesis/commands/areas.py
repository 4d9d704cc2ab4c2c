"""`anthesis areas`."""

from typing import Annotated

import typer

from anthesis.commands.predict import Images, Table, write_table


def areas(
    images: Images,
    out: Table,
    mm_per_px: Annotated[
        float | None, typer.Option(min=1e-6, help="The scale, for areas in cm2 instead of pixels.")
    ] = None,
) -> None:
    """Measure plants on a plain background by Otsu's threshold, as labels for a regressor."""
    import cv2
    import polars as pl

    from anthesis.inference.folder import map_folder
    from anthesis.limits import WORKING_SIZE_PX
    from anthesis.store.decode import Frame
    from anthesis.traits.otsu import otsu_mask

    column, per_px = ("area_cm2", (mm_per_px / 10) ** 2) if mm_per_px else ("area_px", 1.0)

    def measure(name: str, frame: Frame) -> list[dict[str, object]]:
        share = cv2.mean(otsu_mask(frame.rgb))[0] / 255
        return [{column: round(share * frame.source_width_px * frame.source_height_px * per_px, 3)}]

    schema = pl.Schema({"path": pl.String(), column: pl.Float64()})
    write_table(out, lambda: map_folder(images, measure, schema, WORKING_SIZE_PX), "the areas of")
