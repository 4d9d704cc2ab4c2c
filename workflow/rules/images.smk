# Work on pixels: one job for each shard of plants, on new images only.


rule ingest:
    """Decode new images into working copies in Zarr."""
    output:
        planned.output("ingest"),
    log:
        planned.log("ingest"),
    conda:
        "../../envs/anthesis.yaml"
    threads: planned.plan.threads_per_shard
    resources:
        mem_mb=planned.memory_mb("ingest"),
        runtime=planned.minutes("ingest"),
    params:
        places=planned.places,
    script:
        "../scripts/job.py"


rule infer:
    """Run the detector and the `models` on working copies that they have not seen."""
    input:
        opened=planned.inputs("infer", "ingest"),
    output:
        planned.output("infer"),
    log:
        planned.log("infer"),
    conda:
        "../../envs/cuda.yaml" if planned.needs_gpu else "../../envs/anthesis.yaml"
    threads: planned.plan.threads_per_shard
    resources:
        mem_mb=planned.memory_mb("infer"),
        runtime=planned.minutes("infer"),
        gpu=lambda _: 1 if planned.needs_gpu else None,
    params:
        places=planned.places,
    script:
        "../scripts/job.py"


rule measure:
    """Apply the threshold, find the plant and measure it."""
    input:
        opened=planned.inputs("measure", "ingest"),
        boxes=planned.inputs("measure", "infer"),
    output:
        planned.output("measure"),
    log:
        planned.log("measure"),
    conda:
        "../../envs/anthesis.yaml"
    threads: planned.plan.threads_per_shard
    resources:
        mem_mb=planned.memory_mb("measure"),
        runtime=planned.minutes("measure"),
    params:
        places=planned.places,
    script:
        "../scripts/job.py"
