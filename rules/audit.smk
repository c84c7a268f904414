# How much leaky folds flatter a model, and how far apart the two cities are.

from cityshift.workflow import layout


rule audit_fold:
    input:
        LEDGER.inputs(
            "audit_fold",
            source=layout.ALIGNED.of(city="source"),
            labels=layout.LABELS.of(city="source"),
            folds=layout.FOLDS,
        ),
    output:
        confusion=layout.AUDIT,
    log:
        layout.log("audit_fold/{scheme}_{fold}"),
    priority: 15
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(400, 4),
        runtime=minutes(0.1),
    params:
        script=LEDGER.script(
            "audit_fold",
            code=lambda job: job.plan.model_code,
            model=lambda job: job.plan.model,
        ),
    shell:
        RUN_SCRIPT


rule diagnose_shift:
    input:
        LEDGER.inputs(
            "diagnose_shift",
            source=layout.FEATURES.of(city="source"),
            target=layout.FEATURES.of(city="target"),
            source_aligned=layout.ALIGNED.of(city="source"),
            target_aligned=layout.ALIGNED.of(city="target"),
            folds=layout.FOLDS,
        ),
    output:
        shift=layout.SHIFT,
    log:
        layout.log("diagnose_shift"),
    priority: 15
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(500, 3),
        runtime=minutes(0.02),
    params:
        script=LEDGER.script("diagnose_shift"),
    shell:
        RUN_SCRIPT


rule audit_crops:
    input:
        LEDGER.inputs("audit_crops"),
    output:
        tables=expand(layout.CROPS_TABLE, suffix=["csv", "parquet"]),
        figures=expand(layout.CROPS_FIGURE, suffix=["png", "pdf"]),
    log:
        layout.log("audit_crops").of(dataset="crops"),
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(600, 0),
        runtime=minutes(0.02),
    params:
        script=LEDGER.script("audit_crops", crops_per_image=[1, 3, 9], replicates=8),
    shell:
        RUN_SCRIPT
