"""The methods paragraph. Each sentence is there only if the tables show that the run did it."""

from collections.abc import Iterator, Sequence

import polars as pl

from anthesis.inference.card import NOUNS
from anthesis.layouts.notices import counted
from anthesis.quality.coverage import is_excluded
from anthesis.report.run import Run, Tables
from anthesis.timeline.catalogue import counted_labels
from anthesis.timeline.extra_model import ExtraModel

_LIBRARIES = {
    "python": "Python",
    "snakemake": "Snakemake",
    "onnxruntime": "ONNX Runtime",
    "opencv": "OpenCV",
    "numpy": "NumPy",
    "scipy": "SciPy",
    "polars": "Polars",
}
_MASK_METHODS = {"auto": "colour and shape", "otsu": "Otsu's threshold", "model": "a segmenter"}
_CAMERA_SOURCES = {
    "given": "measured beforehand",
    "boxes": "self-calibrated from the boxes",
    "silhouettes": "self-calibrated from the plants' outlines",
}


def methods_paragraph(tables: Tables, run: Run) -> str:
    if tables["views"].is_empty():
        return "No image was analysed."
    parts = (_material, _detection, _counting, _growth, _further_models, _genetics, _corrections)
    return " ".join(sentence for part in parts for sentence in part(tables, run))


def _material(tables: Tables, run: Run) -> Iterator[str]:
    views, days = tables["views"], tables["trajectories"]
    plants = f"{'simulated ' if run.is_demo else ''}plant"
    first, last = views.select(pl.col("day").min(), last=pl.col("day").max()).row(0)
    when = f"day {first}" if first == last else f"days {first} to {last}"
    fewest, most = days.select(pl.col("n_views").min(), most=pl.col("n_views").max()).row(0)
    n_views = counted(most, "view") if fewest == most else f"{fewest} to {most} views"
    yield (
        f"We analysed {counted(views.height, 'image')} of "
        f"{counted(views['plant_id'].n_unique(), plants)} ({n_views} per plant and day) from "
        f"{when} ({run.day_meaning}) with anthesis {run.versions['anthesis']} ({_libraries(run)})."
    )


def _libraries(run: Run) -> str:
    is_used = {"onnxruntime": bool(run.model_sha256 or run.models), "opencv": run.has_pixels}
    found = {
        title: next((v for name, v in run.versions.items() if name.startswith(package)), None)
        for package, title in _LIBRARIES.items()
        if is_used.get(package, True)
    }
    return ", ".join(f"{title} {version}" for title, version in found.items() if version)


def _detection(tables: Tables, run: Run) -> Iterator[str]:
    classes = _classes([name for name in run.labels if name not in counted_labels(run.models)])
    if run.model_sha256:
        model = "the anthesis starter model" if run.is_starter_model else "a custom model"
        yield (
            f"Objects of {classes} were detected in each image by {model} (SHA-256 "
            f"{run.model_sha256[:12]}; input size {run.input_size_px} px), and boxes that scored "
            f"at least {run.threshold:g} were kept."
        )
    else:
        kept = f"those that scored at least {run.threshold:g}" if run.threshold else "all"
        yield f"Boxes of {classes} were supplied from outside the pipeline, and {kept} were kept."


def _counting(tables: Tables, run: Run) -> Iterator[str]:
    days, label = tables["trajectories"], run.label
    sighted = days.filter(pl.col(f"{label}_count_max_view") > 0)
    if sighted.is_empty():
        yield f"No {label} was detected."
        return
    n_in_3d = (sighted[f"{label}_count_method"] == "3d").sum()
    by_view = "the highest count in any one view"
    sources = set(tables["cameras"].filter(pl.col("doubt").is_null())["source"])
    if n_in_3d:
        cameras = _listed([text for name, text in _CAMERA_SOURCES.items() if name in sources], "or")
        yield (
            f"With cameras {cameras}, boxes were matched across views and triangulated, so that "
            f"each {label} counted once, and were linked from day to day."
        )
        if n_in_3d < sighted.height:
            yield (
                f"On {sighted.height - n_in_3d:,} of the {sighted.height:,} plant-days with a box, "
                f"views could not be matched, and the count is {by_view}."
            )
    else:
        yield f"A plant's daily count is {by_view}."
    has_many_views = days.filter(pl.col(f"{label}_count_method") != "3d", pl.col("n_views") > 6)
    more = " (or one for every three views, where views were not matched)"
    yield (
        f"A plant's first {label} was dated to the start of the first run of consecutive imaging "
        f"days that held at least two sightings{more if has_many_views.height else ''}, counting "
        "each view and day, and was recorded as the interval since the last day imaged without it."
    )
    if n_in_3d < sighted.height and sources & {"given", "boxes"}:
        yield "Sightings that a second view could have borne out, but never did, counted half."


def _growth(tables: Tables, run: Run) -> Iterator[str]:
    if not run.has_pixels:
        return
    methods = _listed([_MASK_METHODS[name] for name in run.mask_methods], "or")
    is_metric = tables["views"]["plant_area_mm2"].is_not_null().any()
    yield (
        f"Plants were segmented by {methods}, on copies of at most {run.working_size_px:,} px a "
        f"side, and their area, height and width were measured in pixels"
        f"{' and converted to millimetres where the scale was known' if is_metric else ''}."
    )
    volumes = tables["trajectories"].select(pl.coalesce("hull_volume_px", "hull_volume_mm3"))
    if volumes.to_series().is_not_null().any():
        yield "Volume is that of the visual hull of the masks."
    if tables["curves"]["smooth"].is_not_null().any():
        n_outliers = int(tables["curves"]["is_outlier"].sum())
        outliers = f", leaving out {counted(n_outliers, 'outlying value')}" if n_outliers else ""
        yield f"Each plant's growth was smoothed with a penalised spline{outliers}."
    if tables["fits"]["model"].is_not_null().any():
        yield "Growth parameters come from the better of a logistic and a Gompertz fit."


def _further_models(tables: Tables, run: Run) -> Iterator[str]:
    for model in run.models:
        column = model.leading_columns[0]
        if n_images := tables["views"][column].count():
            yield (
                f"A {NOUNS[model.kind]} ({model.name}; SHA-256 {model.sha256[:12]}) was run on "
                f"{counted(n_images, 'image')}{_use_of(model)}."
            )
    if any(model.onset_labels for model in run.models):
        yield (
            "The first day of a class or symptom was dated to the start of the first run of "
            "consecutive imaging days that held at least two sightings (or one for every three "
            "views), and areas under progress curves were summed by trapezoids."
        )


def _use_of(model: ExtraModel) -> str:
    labels, least = list(model.labels.values()), f"at least {model.threshold or 0:g}"
    if model.kind == "detect":
        return f", and boxes of {_classes(labels)} that scored {least} were counted likewise"
    if model.kind == "regress":
        return f" to estimate {_listed(labels)}, averaged over each day's views"
    if model.kind == "classify":
        sighting = f"a score of {least}" if model.threshold else "a view's highest score"
        return f"; scores were averaged over each day's views, and {sighting} was a sighting"
    if not labels:
        return " to find the plant"
    whole = "all pixels that it labelled" if model.finds_whole_plant else "the plant's mask"
    return (
        f"; severity is the share of {_listed(labels)} in {whole}, averaged over each day's "
        f"views, and a view with {least}% was a sighting"
    )


def _genetics(tables: Tables, run: Run) -> Iterator[str]:
    fits = tables["heritability"].drop_nulls("h2_plant")
    if fits.is_empty():
        return
    within = " within each treatment" if fits["treatment"].n_unique() > 1 else ""
    models = fits["model"].value_counts().sort("count", "model", descending=True)["model"]
    yield (
        f"Genotype values (BLUEs and BLUPs) and broad-sense heritabilities were estimated{within} "
        f"from mixed models, {'most often ' if len(models) > 1 else ''}{models[0]}, by REML."
    )
    if fits["trait"].is_in([f"{event}_day" for event in tables["events"]["event"].unique()]).any():
        yield (
            "The days of events were instead treated as interval-censored, with variances fitted "
            "by expectation propagation, so that plants yet to reach an event stayed in the fit."
        )


def _corrections(tables: Tables, run: Run) -> Iterator[str]:
    counts = {
        ("image", "excluded"): tables["images"].filter(is_excluded()).height,
        ("event date", "set"): tables["corrections"].filter(action="set").height,
    }
    done = [
        f"{counted(n, noun)} {'was' if n == 1 else 'were'} {verb}"
        for (noun, verb), n in counts.items()
        if n
    ]
    if done:
        yield f"Through a sheet of corrections, {_listed(done)}."


def _classes(labels: Sequence[str]) -> str:
    return f"the class{'es' if len(labels) > 1 else ''} {_listed(labels)}"


def _listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
