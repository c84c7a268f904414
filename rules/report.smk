# The summary tables, the figures and the page that gathers them.
# Inputs are explicit lists, so files of an earlier config never count.

import re

from cityshift.report.contents import table_names
from cityshift.workflow.identity import SCRIPTS
from cityshift.workflow import layout


def scores(job):
    splits = CONFIG.protocol.splits if job.plan.scorable else []
    return [layout.SCORES.of(method=m, split=split) for m in job.plan.methods for split in splits]


def summary_inputs(job):
    folds = [(scheme, k) for scheme in ("random", "blocks") for k in range(CONFIG.harness.folds)]
    scored = job.plan.strategies if job.plan.scorable else []
    return {
        "scores": scores,
        "zero_shot": [layout.ZERO_SHOT.of(strategy=name) for name in scored],
        "trials": [layout.STRATEGY_TRIALS.of(strategy=name) for name in job.plan.strategies],
        "smoothing": layout.SMOOTHING_TRIALS,
        "folds": layout.FOLDS,
        "audit": [layout.AUDIT.of(scheme=s, fold=k) for s, k in [*folds, ("region", 0)]],
        "calibration": layout.CALIBRATION,
        "model_scores": layout.SOURCE_SCORES,
        "shift": layout.SHIFT,
        "rows": [layout.ROWS.of(city=city) for city in job.plan.cities],
        "labels": [layout.LABELS.of(city=city) for city in job.plan.cities],
        "provenance": layout.PROVENANCE,
    }


def findings(job):
    tables = [
        layout.TABLE.of(name=name, suffix="parquet") for name in table_names(job.plan.scorable)
    ]
    return {"tables": tables, "provenance": layout.PROVENANCE}


def charts(plan):
    """Two families of similar cost, since each job pays for importing matplotlib."""
    return {
        "scores": ["fewshot", "distance", "confusion"] if plan.scorable else ["confusion"],
        "checks": ["harness", "leakage", "shift", "calibration"],
    }


def report_inputs(job):
    names = sum(charts(job.plan).values(), [])
    mapped = {
        "shots": layout.SHOTS,
        "prediction": layout.MAP_TABLES["parquet"],
        "quality": layout.MAP_QUALITY,
    }
    return {
        "charts": [layout.FIGURE.of(name=name, suffix="png") for name in names],
        **(mapped if job.plan.wants_map else {}),
    }


def exhibits(plan):
    names = ["source_cv", "source_confusion", "classes", "harness", "smoothing", "shift", "quality"]
    scored = [*(f"fewshot_{split}" for split in CONFIG.protocol.splits), "comparisons", "scorecard"]
    return names + scored * plan.scorable


def reported(pattern, category, names, *suffixes):
    """Outputs that `snakemake --report` shows."""
    keys = [{"dataset": "{dataset}", "name": n, "suffix": s} for n in names for s in suffixes]
    return [report(pattern.of(**key), category=category, labels=key) for key in keys]


rule record_provenance:
    input:
        LEDGER.inputs(
            "record_provenance",
            chosen=lambda job: [layout.CHOSEN_STRATEGY] * job.plan.follows_harness,
        ),
    output:
        provenance=layout.PROVENANCE,
    log:
        layout.log("record_provenance"),
    localrule: True
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(100, 0),
        runtime=minutes(0.02),
    params:
        script=LEDGER.script(
            "record_provenance",
            run=lambda job: job.plan.describe(),
            checksums=lambda job: job.plan.city_checksums,
        ),
    shell:
        RUN_SCRIPT


for dataset, plan in PLANS.items():

    rule:
        name:
            rule_for(dataset, "summarise_run")
        input:
            LEDGER.inputs("summarise_run", summary_inputs),
        output:
            summary=layout.SUMMARY,
            tables=[
                layout.TABLE.of(name=name, suffix=suffix)
                for name in table_names(plan.scorable)
                for suffix in ("csv", "parquet")
            ],
        log:
            layout.log("summarise_run"),
        wildcard_constraints:
            dataset=re.escape(dataset),
        localrule: True
        conda:
            ENV
        threads: fair_share
        resources:
            mem_mb=memory(500, 3),
            runtime=minutes(0.02),
        params:
            script=LEDGER.script("summarise_run"),
        shell:
            RUN_SCRIPT

    for family, names in charts(plan).items():

        rule:
            name:
                rule_for(dataset, f"draw_{family}")
            input:
                LEDGER.inputs(f"draw_{family}", findings),
            output:
                png=reported(layout.FIGURE, "Figures", names, "png"),
                pdf=reported(layout.FIGURE, "Figures", names, "pdf"),
            log:
                layout.log(f"draw_charts/{family}"),
            wildcard_constraints:
                dataset=re.escape(dataset),
            localrule: True
            conda:
                ENV
            threads: fair_share
            resources:
                mem_mb=memory(400, 10),
                runtime=minutes(0.02),
            params:
                script=LEDGER.script(f"draw_{family}", file="draw_charts"),
            shell:
                RUN_SCRIPT

    rule:
        name:
            rule_for(dataset, "write_report")
        input:
            LEDGER.inputs(
                "write_report",
                findings,
                report_inputs,
                labels=layout.LABELS.of(city="target"),
                aligned=layout.ALIGNED.of(city="target"),
                scores=scores,
            ),
        output:
            page=report(layout.REPORT, category="Report", labels={"dataset": "{dataset}"}),
            maps=reported(
                layout.FIGURE,
                "Figures",
                ["maps"] * (plan.scorable or plan.wants_map),
                "png",
                "pdf",
            ),
            markdown=reported(layout.EXHIBIT, "Tables", exhibits(plan), "md"),
            latex=reported(layout.EXHIBIT, "Tables", exhibits(plan), "tex"),
        log:
            layout.log("write_report"),
        wildcard_constraints:
            dataset=re.escape(dataset),
        localrule: True
        conda:
            ENV
        threads: fair_share
        resources:
            mem_mb=memory(600, 0.5),
            runtime=minutes(0.02),
        params:
            script=LEDGER.script(
                "write_report",
                code=sorted((SCRIPTS / "cityshift/report/templates").iterdir()),
                predicted_by=lambda job: CONFIG.predict.method if job.plan.wants_map else None,
            ),
        shell:
            RUN_SCRIPT
