import sys
from pathlib import Path

job = snakemake.params.job
sys.path.append(job["package"])

from anthesis.steps.train import run_training

run_training(job["arguments"], Path(job["out"]), Path(snakemake.output[0]), Path(snakemake.log[0]))
