"""Our whole workflow, PlantCV with YOLO11n, and decoding alone, on the same files and cores.

    ANTHESIS_DATA=... python benchmarks/throughput.py [--folder DIR] [--sizes 5] [--formats png]

Prints the tables of docs/speed.md. Needs Linux. The peer is installed into --folder, which also
keeps the frames (8 GB in all) for the next time.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from decoders import OURS, decoding_seconds
from frames import CHAMBERS, Frames, write_frames
from printed_table import hardware, print_table
from timed_run import TimedRun, apart, timed_command, timed_run

PEER = Path(__file__).resolve().with_name("peer")
# By megapixels: our PNG files and JPEG files, and how many each core of the peer takes.
COUNTS = {0.4: (640, 640, 18), 5: (960, 480, 9), 29: (240, 160, 3)}
HEADLINE = (5, "png")  # also run on one core
NIGHT_IMAGES, CLUSTER_CORES = 6720, 16
STORED = {
    "Working copies": "store/images.zarr",
    "Masks": "store/masks.zarr",
    "Caches": "store/cache",
    "Report": "report",
    "All results": ".",
}


@dataclass(frozen=True)
class Peer:
    cpu_ms: dict[str, float]  # an image, by stage
    images_per_s: float
    peak_mb: float
    kb: float


@dataclass(frozen=True)
class Case:
    frames: Frames
    ours: TimedRun
    kb: dict[str, float]  # an image
    peers: dict[str, Peer]  # by how the frames are given to PlantCV
    decoding_ms: dict[str, float]

    @property
    def cpu_ms(self) -> float:
        return 1000 * self.ours.cpu_s / self.frames.count

    @property
    def images_per_s(self) -> float:
        return self.frames.count / self.ours.wall_s


def size_kb(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e3


def install_peer(folder: Path) -> None:
    if not (folder / "bin/pip").exists():
        timed_command([sys.executable, "-m", "venv", folder], folder.parent)
    timed_command([folder / "bin/pip", "install", "-r", PEER / "requirements.txt"], folder)


def run_ours(frames: Frames, folder: Path, cores: int) -> tuple[TimedRun, dict[str, float]]:
    """With the kilobytes stored for each image."""
    export, everywhere = frames.export(folder / "frames"), os.sched_getaffinity(0)
    for path in frames.paths(folder / "frames"):
        path.read_bytes()  # into the file system's cache
    os.sched_setaffinity(0, sorted(everywhere)[:cores])
    with tempfile.TemporaryDirectory(dir=folder) as name:
        run = timed_run(Path(name), "--cores", cores, images=export, device="cpu")
        kb = {title: size_kb(Path(name, "results", place)) for title, place in STORED.items()}
        kb |= {"Store": size_kb(Path(name, "results/store")), "Source": size_kb(export)}
    os.sched_setaffinity(0, everywhere)
    done = [run.record[f"images_{work}"] for work in ("decoded", "detected", "measured")]
    if done != [frames.count] * 3:
        sys.exit(f"Not all {frames.count} images were analysed:\n{run.output}")
    return run, {title: size / frames.count for title, size in kb.items()}


def run_peer(shares: list[list[Path]], folder: Path) -> dict[str, Peer]:
    """A process for each core."""
    out = folder / "peer-results"
    variables = {"PYTHONPATH": "", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    variables |= {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(folder)}
    command = [folder / "peer/bin/python", PEER / "workflow.py", out]
    with ThreadPoolExecutor(len(shares)) as pool:
        runs = list(pool.map(lambda own: timed_command(command + own, folder, **variables), shares))
    kb = size_kb(out) / sum(map(len, shares))
    shutil.rmtree(out)
    printed = [json.loads(run.output.splitlines()[-1]) for run in runs]
    return {
        way: Peer(
            {
                stage: 1000 * fmean(p[way]["cpu_s"][stage] for p in printed)
                for stage in own["cpu_s"]
            },
            sum(1 / p[way]["wall_s"] for p in printed),
            max(run.peak_mb for run in runs),
            kb,
        )
        for way, own in printed[0].items()
    }


def run_decoders(shares: list[list[Path]]) -> tuple[dict[str, float], float]:
    """CPU milliseconds by decoder, and the images a second of ours."""
    with ProcessPoolExecutor(len(shares)) as pool:
        runs = list(pool.map(decoding_seconds, shares))
    cpu_ms = {name: 1000 * fmean(run[name][0] for run in runs) for name in runs[0]}
    return cpu_ms, sum(1 / run[OURS][1] for run in runs)


def shared_out(frames: Frames, folder: Path, cores: int, each: int) -> list[list[Path]]:
    paths = frames.paths(folder / "frames")
    each = min(each, len(paths) // cores)
    return [paths[core * each : (core + 1) * each] for core in range(cores)]


def measure(frames: Frames, folder: Path, cores: int, peer_images: int) -> Case:
    ours, kb = run_ours(frames, folder, cores)
    peers = run_peer(shared_out(frames, folder, cores, peer_images), folder)
    decoding_ms, _ = run_decoders(shared_out(frames, folder, cores, 2 * peer_images))
    case = Case(frames, ours, kb, peers, decoding_ms)
    print(f"{frames.title}: {case.cpu_ms:.0f} ms of CPU an image", file=sys.stderr, flush=True)
    return case


def print_scaling(case: Case, folder: Path, cores: int) -> None:
    """Decoding shows what the machine itself gains: virtual cores often share a real one."""
    frames = case.frames
    alone, _ = run_ours(frames, folder, 1)
    speeds = {
        "anthesis": (frames.count / alone.wall_s, case.images_per_s),
        "Decoding alone": [run_decoders(shared_out(frames, folder, n, 30))[1] for n in (1, cores)],
    }
    rows = [
        {frames.title: name, "1 core": one, f"{cores} cores": every, "Gain": every / one}
        for name, (one, every) in speeds.items()
    ]
    cpu_ms = 1000 * alone.cpu_s / frames.count
    print_table(f"Images a second. On one core anthesis takes {cpu_ms:.0f} ms of CPU:", rows)


def against_peer(case: Case) -> dict[str, object]:
    row = {"Images": case.frames.count, "anthesis, CPU ms": case.cpu_ms}
    row["anthesis, images a second"] = case.images_per_s
    for way, peer in case.peers.items():
        row[f"Peer, {way}, CPU ms"] = sum(peer.cpu_ms.values())
        row[f"Times its throughput, {way}"] = case.images_per_s / peer.images_per_s
    return row


def against_decoding(case: Case) -> dict[str, object]:
    return {name: f"{ms:.1f} ({case.cpu_ms / ms:.1f})" for name, ms in case.decoding_ms.items()}


def by_stage(case: Case, key: str, total: float) -> dict[str, float]:
    seconds = dict(case.ours.record[key])
    seconds["Snakemake and the rest"] = total - sum(seconds.values())
    return {stage: 1000 * value / case.frames.count for stage, value in seconds.items()}


def peer_by_stage(case: Case) -> dict[str, object]:
    peer = case.peers["cropped"]
    return peer.cpu_ms | {"Peak MB": peer.peak_mb, "kB stored": peer.kb}


def stored(case: Case) -> dict[str, object]:
    sizes = {title: case.kb[title] for title in ("Source", *STORED)}
    return sizes | {"Store, of the sources": f"{case.kb['Store'] / case.kb['Source']:.0%}"}


def night(case: Case, cores: int) -> dict[str, object]:
    minutes = NIGHT_IMAGES / case.images_per_s / 60
    return {
        "Core-minutes": NIGHT_IMAGES * case.cpu_ms / 60_000,
        f"Minutes on {cores} cores": minutes,
        f"Minutes on {CLUSTER_CORES} cores": minutes * cores / CLUSTER_CORES,
        "Sources, GB": NIGHT_IMAGES * case.kb["Source"] / 1e6,
        "Results, GB": NIGHT_IMAGES * case.kb["All results"] / 1e6,
    }


def print_tables(cases: list[Case], cores: int) -> None:
    tables = {
        "Against the peer:": against_peer,
        "CPU ms to decode alone, and our whole chain as a multiple of that:": against_decoding,
        "CPU ms an image:": lambda case: by_stage(case, "cpu_seconds", case.ours.cpu_s),
        "Wall ms an image inside the jobs, summed over them:": lambda case: {
            stage: 1000 * seconds / case.frames.count
            for stage, seconds in case.ours.record["seconds"].items()
        },
        "Peak MB of a job:": lambda case: (
            case.ours.record["peak_memory_mb"] | {"Any process": case.ours.peak_mb}
        ),
        "kB an image:": stored,
        "The peer on cropped frames, CPU ms an image:": peer_by_stage,
        f"A night of {NIGHT_IMAGES:,} images, extrapolated:": lambda case: night(case, cores),
    }
    for title, row_of in tables.items():
        print_table(title, [{"Frames": case.frames.title} | row_of(case) for case in cases])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--folder", type=Path, default=Path("build/speed"), help="default: %(default)s")
    add("--sizes", type=float, nargs="+", choices=COUNTS, default=list(COUNTS), help="megapixels")
    add("--formats", nargs="+", choices=["png", "jpg"], default=["png", "jpg"])
    add("--chamber", choices=CHAMBERS, default="unl-sorghum")
    add("--images", type=int, help="for anthesis, a multiple of 20")
    add("--peer-images", type=int, help="for each core of the peer")
    add("--cores", type=int, default=2)
    add("--prepare", action="store_true", help="only write the frames and install the peer")
    arguments = parser.parse_args()
    folder, cores, allowed = arguments.folder.resolve(), arguments.cores, os.sched_getaffinity(0)
    if "ANTHESIS_DATA" not in os.environ:
        parser.error("set ANTHESIS_DATA to the folder that holds chambers/")
    if (arguments.images or 0) % 20 or not 1 <= cores <= len(allowed):
        parser.error(f"--images is a multiple of 20, and --cores at most {len(allowed)}")
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    wanted = [
        Frames(arguments.chamber, size, suffix, arguments.images or COUNTS[size][suffix == "jpg"])
        for size in arguments.sizes
        for suffix in arguments.formats
    ]
    install_peer(folder / "peer")
    for frames in wanted:
        apart(write_frames, frames, folder / "frames")
    if arguments.prepare:
        return
    os.sync()
    print(hardware())
    cases = []
    try:
        for frames in wanted:
            peer_images = arguments.peer_images or COUNTS[frames.megapixels][2]
            cases.append(measure(frames, folder, cores, peer_images))
    finally:
        print_tables(cases, cores)
    for case in cases:
        if (case.frames.megapixels, case.frames.suffix) == HEADLINE and cores > 1:
            print_scaling(case, folder, cores)


if __name__ == "__main__":
    main()
