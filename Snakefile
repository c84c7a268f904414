# cityshift: carry a classifier from a labelled city to one with few labels.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

HOME = Path(workflow.basedir)


configfile: HOME / "config.yaml"


if Path("config.yaml").exists() and not Path("config.yaml").samefile(HOME / "config.yaml"):

    configfile: "config.yaml"


include: "rules/common.smk"
include: "rules/settings.smk"
include: "rules/features.smk"
include: "rules/model.smk"
include: "rules/harness.smk"
include: "rules/protocol.smk"
include: "rules/mapping.smk"
include: "rules/audit.smk"
include: "rules/report.smk"
include: "rules/figures.smk"
include: "rules/lifecycle.smk"


# Snakemake overlooks a missing file between two that exist, so targets name those files too.
rule all:
    default_target: True
    input:
        SUMMARY_FILES,
        MAP_FILES if WANTS_MAP else [],
        SUBMISSION_FILES,
        REPORT_FILES,


rule summary:
    input:
        SUMMARY_FILES,


rule predict:
    input:
        predict_files,


rule suggest:
    input:
        SUGGEST_FILES,


rule crops:
    input:
        CROPS_FILES,
