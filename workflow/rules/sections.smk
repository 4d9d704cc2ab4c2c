# Root anatomy, from images of cross-sections.


rule find_tissues:
    """Find the root, the stele and the metaxylem in new images."""
    output:
        planned.output("find"),
    log:
        planned.log("find"),
    conda:
        "../../envs/cuda.yaml" if planned.needs_gpu else "../../envs/anthesis.yaml"
    threads: planned.threads
    resources:
        mem_mb=planned.memory_mb,
        runtime=planned.minutes,
        gpu=lambda _: 1 if planned.needs_gpu else None,
    params:
        places=planned.places,
    script:
        "../scripts/section_job.py"


rule publish_sections:
    """Measure the boxes, and replace the tables, the overlays and the report."""
    input:
        boxes=planned.found_outputs,
    output:
        planned.output("publish", 0),
    log:
        planned.log("publish", 0),
    localrule: True
    conda:
        "../../envs/anthesis.yaml"
    params:
        places=planned.places,
    script:
        "../scripts/section_job.py"
