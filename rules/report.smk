# Tables and the report. They take explicit lists, so files of an older config never count.

from cityshift.report.contents import table_names

SUMMARY = f"{OUT}/summary/summary.md"
TABLES = expand(
    f"{OUT}/summary/{{table}}.{{suffix}}", table=table_names(SCORABLE), suffix=["csv", "parquet"]
)
SCORED = (
    {
        "scores": expand(SCORES, method=RUN.methods, split=PROTOCOL.splits),
        "zero_shot": expand(ZERO_SHOT, strategy=RUN.strategies),
    }
    if SCORABLE
    else {}
)

declare(
    "summary",
    "summarise_run",
    run=RUN.describe(),
    checksums=checksums(*CITIES),
    scorable=SCORABLE,
    strategies=list(RUN.strategies),
    methods=list(RUN.methods),
)

SUMMARY_FILES = [
    SUMMARY,
    *TABLES,
    *MODEL_FILES,
    *AUDIT_FILES,
    *ALL_CELLS,
    *settings_under(*UPSTREAM, "harness", "audit", "summary"),
]
if SCORABLE:
    SUMMARY_FILES += settings_under("draws", "contexts", "fewshot", "scores", "zero_shot")
    SUMMARY_FILES += [*SCORED["scores"], *SCORED["zero_shot"]]
    SUMMARY_FILES += [shard_files(a, split) for a in RUN.adapters for split in PROTOCOL.splits]


rule summarise_run:
    input:
        **SCORED,
        cells=ALL_CELLS,
        smoothing=SMOOTHING_CELLS,
        folds=FOLDS,
        audit=AUDIT_FILES,
        calibration=CALIBRATION,
        model_scores=SOURCE_SCORES,
        shift=SHIFT,
        rows=expand(ROWS, city=CITIES),
        labels=expand(LABELS, city=CITIES),
        settings=settings("summary", "summarise_run"),
    output:
        summary=SUMMARY,
        tables=TABLES,
        provenance=f"{OUT}/summary/provenance.json",
    log:
        f"{LOGS}/summarise_run.log",
    benchmark:
        f"{LOGS}/summarise_run.tsv"
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(500, 3),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/summarise_run.py"
