# Training, where a profile can send it to a GPU node.


rule fit_model:
    """Run `anthesis train`. A retry goes on from its checkpoint."""
    output:
        planned.receipt,
    log:
        planned.log,
    conda:
        "../../envs/train.yaml"
    threads: planned.threads
    resources:
        mem_mb=lambda _, attempt: 8000 * attempt,
        runtime=lambda _, attempt: 120 * attempt,
        gpu=lambda _: 1 if planned.needs_gpu else None,
    params:
        job=lambda _: planned.job,
    script:
        "../scripts/train.py"
