# The figures, the tables for a paper, and the page that gathers them.

REPORT = f"{OUT}/report.html"
FIGURE = f"{OUT}/summary/figures/{{name}}.{{suffix}}"
EXHIBIT = f"{OUT}/summary/tables/{{name}}.{{suffix}}"
FINDINGS = {
    "tables": [path for path in TABLES if path.endswith(".parquet")],
    "provenance": rules.summarise_run.output.provenance,
}

# Two jobs of similar length, since each pays a second for its imports.
CHARTS = {
    "scores": ["fewshot", "distance", "confusion"] if SCORABLE else ["confusion"],
    "checks": ["harness", "leakage", "shift", "calibration"],
}
MAPS = ["maps"] if SCORABLE or WANTS_MAP else []
EXHIBITS = ["source_cv", "source_confusion", "classes", "harness", "smoothing", "shift", "quality"]
if SCORABLE:
    EXHIBITS += [*expand("fewshot_{split}", split=PROTOCOL.splits), "comparisons", "scorecard"]

declare("summary", "draw_charts")
declare(
    "summary",
    "write_report",
    sorted((SCRIPTS / "cityshift/report/templates").iterdir()),
    predicted_by=RECOMMENDED if WANTS_MAP else None,
)

REPORT_FILES = [
    REPORT,
    *expand(FIGURE, name=sum(CHARTS.values(), MAPS), suffix=["png", "pdf"]),
    *expand(EXHIBIT, name=EXHIBITS, suffix=["md", "tex"]),
    *settings_under("summary"),
]

for family, names in CHARTS.items():

    rule:
        name:
            f"draw_{family}"
        input:
            **FINDINGS,
            settings=settings("summary", "draw_charts"),
        output:
            png=reported(FIGURE, "Figures", names, "png"),
            pdf=reported(FIGURE, "Figures", names, "pdf"),
        log:
            f"{LOGS}/draw_charts/{family}.log",
        benchmark:
            f"{LOGS}/draw_charts/{family}.tsv"
        localrule: True
        conda:
            ENV
        resources:
            mem_mb=memory(400, 10),
            runtime=minutes(0.02),
        script:
            "../workflow_scripts/draw_charts.py"


rule write_report:
    input:
        **FINDINGS,
        charts=expand(FIGURE, name=sum(CHARTS.values(), []), suffix="png"),
        labels=TARGET_LABELS,
        aligned=TARGET_ALIGNED,
        scores=SCORED.get("scores", []),
        shots=SHOTS if WANTS_MAP else [],
        prediction=PREDICTION[1] if WANTS_MAP else [],
        quality=MAP_QUALITY if WANTS_MAP else [],
        settings=settings("summary", "write_report"),
    output:
        page=report(REPORT, category="Report", labels={"name": "report"}),
        maps=reported(FIGURE, "Figures", MAPS, "png", "pdf"),
        markdown=reported(EXHIBIT, "Tables", EXHIBITS, "md"),
        latex=reported(EXHIBIT, "Tables", EXHIBITS, "tex"),
    log:
        f"{LOGS}/write_report.log",
    benchmark:
        f"{LOGS}/write_report.tsv"
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(600, 0.5),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/write_report.py"
