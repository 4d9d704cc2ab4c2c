# snakemake --profile slurm

# ---- Your site -----------------------------------------------------------------------------------
# Remove the # from the lines that your cluster needs. Without them, SLURM's defaults apply.
#
# default-resources:
#   slurm_partition: batch
#   slurm_account: my_lab
#
# With `device: cuda`, where the GPUs are:
#
# set-resources:
#   infer:
#     slurm_partition: gpu
#   find_tissues: # for `snakemake root_anatomy`
#     slurm_partition: gpu
#   fit_model: # for `snakemake train`
#     slurm_partition: gpu
# --------------------------------------------------------------------------------------------------

executor: slurm
jobs: 50
# Each job's memory and time follow its work, and grow with every retry.
retries: 2
latency-wait: 60
nolock: true
rerun-incomplete: true
keep-going: true
