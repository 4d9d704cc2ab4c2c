import os
import sys
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = str(snakemake.threads)
sys.path.append(snakemake.params.places["package"])

from anthesis.steps.sections.job import run_section_job

run_section_job(
    Path(snakemake.params.places["results"]),
    Path(snakemake.output[0]),
    snakemake.threads,
    Path(snakemake.log[0]),
)
