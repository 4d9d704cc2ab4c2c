import os
import sys
from pathlib import Path

# These libraries take their threads from the environment when they are imported.
os.environ["POLARS_MAX_THREADS"] = str(snakemake.threads)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# A conda environment holds the libraries, and the package stays the one that planned the run.
sys.path.append(snakemake.params.places["package"])

from anthesis.memory import reuse_freed_memory, skip_last_collection

reuse_freed_memory()  # before any thread starts
skip_last_collection()

from anthesis.steps.job import run_job

run_job(
    Path(snakemake.params.places["results"]),
    Path(snakemake.output[0]),
    snakemake.threads,
    Path(snakemake.log[0]),
)
