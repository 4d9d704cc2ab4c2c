"""What the Snakefile calls. The only code that looks inside Snakemake's `workflow` object."""

import atexit
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from anthesis.errors import UserError, explain_os_error
from anthesis.memory import skip_last_collection
from anthesis.planning.plan import Plan, read_plan
from anthesis.planning.rules import Rules
from anthesis.planning.sections.plan import SectionPlan, SectionStore, read_section_plan
from anthesis.planning.shards import Machine
from anthesis.planning.training_run import TrainingRun
from anthesis.settings.model import Settings
from anthesis.settings.reading import parse_settings, read_settings_file
from anthesis.settings.section import Section
from anthesis.store.lock import take_lock
from anthesis.store.paths import Store

# Snakemake parses the Snakefile before it acts on these, and keeps no record of them that we can
# read. None of them runs a job, so none may change anything.
_ONLY_LOOKS = (
    *("--lint", "--dag", "--rulegraph", "--filegraph", "--d3dag", "--list", "-l", "--lt", "--lc"),
    *("--summary", "-S", "--detailed-summary", "-D", "--unlock", "--report", "--print-compilation"),
    *("--containerize", "--conda-create-envs-only", "--conda-cleanup", "--cleanup", "--delete"),
    *("--archive", "--touch", "--export-cwl"),
)
# The rules by which a command line asks for each target. A job's command line names its own.
_RULES_OF_TARGETS = {
    "root_anatomy": ("root_anatomy", "find_tissues", "publish_sections"),
    "train": ("train", "fit_model"),
    "results": ("results", "all"),
}
_ALONE = (
    "anthesis: `results`, `root_anatomy` and `train` each run by name, in a command of its own."
)
# A module's Snakefile is parsed once for each `use rule`.
_launched: dict[tuple[str, Path], Rules | SectionPlan | TrainingRun] = {}


def chosen_target(workflow: Any) -> str:
    """Only one target is planned, and Snakemake tells a Snakefile nothing of what was asked for."""
    targets = {
        workflow.modifier.modify_rulename(rule): target
        for target, rules in _RULES_OF_TARGETS.items()
        for rule in rules
    }
    if targets.keys().isdisjoint(sys.argv):
        return "results"
    from snakemake.cli import get_argument_parser

    # The word may also be an option's value, such as a folder called train.
    asked, _ = get_argument_parser().parse_known_args(sys.argv[1:])
    names = [*asked.targets, *(asked.forcerun or ()), *(asked.until or ())]
    chosen = {targets[name] for name in [*names, *(asked.allowed_rules or ())] if name in targets}
    if len(chosen) > 1:
        sys.exit(_ALONE)
    return chosen.pop() if chosen else "results"


def not_planned(wildcards: Any) -> NoReturn:
    """The input of a target that was not chosen, in case a lab's rule leads to it."""
    sys.exit(_ALONE)


def launch(
    workflow: Any, config: Mapping[str, Any], target: str
) -> Rules | SectionPlan | TrainingRun:
    """Plan the run in the main process. A job's process reads that plan."""
    try:
        config = _as_typed(workflow, config)
        location = parse_settings({"results": config.get("results")}).results
        if (target, location) not in _launched:
            _launched[target, location] = _planned(workflow, config, target, Store(location))
        return _launched[target, location]
    except UserError as error:
        sys.exit(f"anthesis: {error}")
    except OSError as error:
        sys.exit(f"anthesis: {explain_os_error(error)}")


def _planned(
    workflow: Any, config: Mapping[str, Any], target: str, store: Store
) -> Rules | SectionPlan | TrainingRun:
    skip_last_collection()
    is_main = workflow.is_main_process
    if target == "train":
        settings = parse_settings(config)
        return _plan_training(workflow, settings) if is_main else TrainingRun(settings)
    if target == "root_anatomy":
        if is_main:
            return _plan_sections(workflow, parse_settings(config))
        return read_section_plan(SectionStore(store.results))
    plan = _plan_experiment(workflow, parse_settings(config)) if is_main else read_plan(store)
    return Rules(plan, Path(config.get("results") or "results"))


def _as_typed(workflow: Any, config: Mapping[str, Any]) -> dict[str, Any]:
    """Snakemake turns the id 007 into 7, and the pattern {plant_id} into a mapping."""
    typed: dict[str, Any] = {}
    for path in (*workflow.configfiles, *workflow.config_settings.configfiles):
        typed |= read_settings_file(Path(path))
    typed |= dict(pair.split("=", 1) for pair in workflow.config_settings.config_args or ())
    fields = Settings.model_fields
    mended = dict(config)
    for key, value in config.items():
        if value is None or isinstance(value, str | Path):
            continue
        if (key in fields and isinstance(fields[key].default, Section)) or isinstance(value, list):
            mended[key] = typed[key] if isinstance(typed.get(key), list) else value
        else:
            mended[key] = typed.get(key, str(value))
    return mended


def _only_looks(workflow: Any) -> bool:
    flags = [word.partition("=")[0] for word in sys.argv[1:] if word.startswith("-")]
    return workflow.output_settings.dryrun or any(flag.startswith(_ONLY_LOOKS) for flag in flags)


def _machine(workflow: Any) -> Machine:
    resources = workflow.resource_settings
    return Machine(resources.cores or os.cpu_count() or 1, resources.nodes is not None)


def _hold_lock(store: Store) -> None:
    atexit.register(take_lock(store).close)


def _plan_experiment(workflow: Any, settings: Settings) -> Plan:
    # Jobs parse the Snakefile too, and should not pay for these imports.
    from anthesis.planning import guards, summary
    from anthesis.planning.commit import commit
    from anthesis.planning.planner import make_plan, outline_plan
    from anthesis.store.marker import read_marker

    started, store, is_demo = datetime.now(), Store(settings.results), settings.is_demo
    only_looks = _only_looks(workflow)
    if settings.um_per_px:  # said at once, since sections seldom get past the search for a layout
        summary.say("Note: `um_per_px` is for root sections, which need `snakemake root_anatomy`.")
    guards.check_places(settings, read_marker(store))
    if not only_looks:
        _hold_lock(store)
    if SectionStore(store.results).plan.exists():
        raise UserError(
            f"{store.results} holds root sections, whose tables this run would replace. Run "
            "`snakemake root_anatomy` for those, or choose another `results` folder."
        )
    if is_demo:
        folder = store.results / "demo"
        if not folder.exists():
            if only_looks:
                summary.say("anthesis: `images` is unset, so a run renders the simulated demo.")
                return outline_plan(settings)
            _render_demo(folder)
        plants = settings.plants or folder / "plants.csv"
        settings = settings.model_copy(update={"images": folder / "export", "plants": plants})

    machine, planning_started = _machine(workflow), time.monotonic()
    planned = make_plan(settings, machine, read_marker(store), is_demo)
    plan = planned.plan
    summary.say(summary.pending_line(plan))
    if not only_looks:
        commit(planned)
        # Unlike `onsuccess`, this also runs when there is nothing to do, and inside a module.
        atexit.register(summary.finish, plan, started, time.monotonic() - planning_started)
        if not machine.is_cluster:
            threading.Thread(target=summary.show_progress, args=[plan], daemon=True).start()
    return plan


def _plan_sections(workflow: Any, settings: Settings) -> SectionPlan:
    from anthesis.planning.sections import planner, summary

    started, only_looks = datetime.now(), _only_looks(workflow)
    planner.check_section_places(settings)
    if not only_looks:
        _hold_lock(Store(settings.results))
    plan, tables = planner.plan_sections(settings, _machine(workflow))
    summary.announce(plan)
    if not only_looks:
        planner.commit_sections(plan, tables)
        atexit.register(summary.finish, plan, started, (datetime.now() - started).total_seconds())
    return plan


def _plan_training(workflow: Any, settings: Settings) -> TrainingRun:
    from anthesis.planning.training_need import check_training, plan_training

    check_training(settings.training)
    if not _only_looks(workflow):
        _hold_lock(Store(TrainingRun(settings).folder))
    return plan_training(settings, _machine(workflow))


def _render_demo(folder: Path) -> None:
    """In a process of its own, since it forks and Snakemake's has threads."""
    print(f"anthesis: rendering a simulated experiment into {folder}", file=sys.stderr, flush=True)
    if subprocess.run([sys.executable, "-m", "anthesis.simulate.demo", folder]).returncode:
        raise UserError("The demo could not be rendered. The lines above say why.")
