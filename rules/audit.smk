# How much leaky folds flatter a model, and how far apart the two cities are.

AUDIT = f"{OUT}/audit/{{scheme}}/fold={{fold}}.npz"
AUDIT_FILES = [
    *expand(AUDIT, scheme=["random", "blocks"], fold=range(N_FOLDS)),
    AUDIT.format(scheme="region", fold=0),
]
SHIFT = f"{OUT}/audit/shift.npz"

declare("audit", "audit_fold", MODEL_CODE, model=RUN.model)
declare("audit", "diagnose_shift")
declare("../crops", "audit_crops", crops_per_image=[1, 3, 9], replicates=8)
CROPS_FILES = [*multiext("results/crops/summary", ".csv", ".parquet"), *settings_under("..")]


rule audit_fold:
    input:
        source=SOURCE_ALIGNED,
        labels=SOURCE_LABELS,
        folds=FOLDS,
        settings=settings("audit", "audit_fold"),
    output:
        confusion=AUDIT,
    log:
        f"{LOGS}/audit_fold/{{scheme}}_{{fold}}.log",
    benchmark:
        f"{LOGS}/audit_fold/{{scheme}}_{{fold}}.tsv"
    priority: 15
    conda:
        ENV
    resources:
        mem_mb=memory(400, 4),
        runtime=minutes(0.1),
    script:
        "../workflow_scripts/audit_fold.py"


rule diagnose_shift:
    input:
        source=SOURCE_FEATURES,
        target=TARGET_FEATURES,
        source_aligned=SOURCE_ALIGNED,
        target_aligned=TARGET_ALIGNED,
        folds=FOLDS,
        settings=settings("audit", "diagnose_shift"),
    output:
        shift=SHIFT,
    log:
        f"{LOGS}/diagnose_shift.log",
    benchmark:
        f"{LOGS}/diagnose_shift.tsv"
    priority: 15
    conda:
        ENV
    resources:
        mem_mb=memory(500, 3),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/diagnose_shift.py"


rule audit_crops:
    input:
        settings=settings("../crops", "audit_crops"),
    output:
        tables=multiext("results/crops/summary", ".csv", ".parquet"),
        figures=multiext("results/crops/crops", ".png", ".pdf"),
    log:
        "logs/crops/audit_crops.log",
    benchmark:
        "logs/crops/audit_crops.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(600, 0),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/audit_crops.py"
