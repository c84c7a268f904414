# cityshift: carry a classifier from a labelled city to one with few labels.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

DEFAULTS = Path(workflow.basedir) / "config.yaml"


configfile: DEFAULTS


if Path("config.yaml").exists() and not Path("config.yaml").samefile(DEFAULTS):

    configfile: "config.yaml"


# What the stages share. They do not depend on one another, or on their order.
include: "rules/common.smk"
include: "rules/public.smk"
include: "rules/reading.smk"
include: "rules/landsat.smk"
include: "rules/scenes.smk"
include: "rules/model.smk"
include: "rules/harness.smk"
include: "rules/audit.smk"
include: "rules/protocol.smk"
include: "rules/mapping.smk"
include: "rules/report.smk"
include: "rules/leaderboard.smk"
include: "rules/lifecycle.smk"


rule all:
    default_target: True
    input:
        target("all"),


rule summary:
    input:
        target("summary"),


rule predict:
    input:
        target("predict"),


rule suggest:
    input:
        target("suggest"),


rule leaderboard:
    input:
        target("leaderboard"),


rule crops:
    input:
        target("crops"),
