# From each city's files to its features and, apart from them, its labels.

import re
from pathlib import Path

from cityshift.workflow import layout

# How many times its size a file takes while it is read, where that is not about 20.
GROWTH_IN_MEMORY = {".csv": 8, ".tsv": 8, ".gz": 40, ".xlsx": 60, ".zip": 100}

for name, plan in PLANS.items():
    cities = {"city": plan.cities, "allow_missing": True}
    if plan.dataset.format != "landsat":
        endings = {Path(path).suffix.lower() for path in plan.files_of("source", "target")}
        growth = max(GROWTH_IN_MEMORY.get(ending, 20) for ending in endings)

        rule:
            name:
                rule_for(name, "read_cities")
            input:
                LEDGER.inputs(
                    "read_cities", files=lambda job: job.plan.files_of("source", "target")
                ),
            output:
                features=expand(layout.FEATURES, **cities),
                rows=expand(layout.ROWS, **cities),
                labels=expand(layout.LABELS, **cities),
                geometry=expand(layout.GEOMETRY, **cities),
            log:
                layout.log("read_cities"),
            wildcard_constraints:
                dataset=re.escape(name),
            priority: 50
            conda:
                ENV
            threads: fair_share
            resources:
                mem_mb=memory(600, growth),
                runtime=minutes(0.02),
            params:
                script=LEDGER.script(
                    "read_cities",
                    code=lambda job: job.plan.reader_code,
                    reading=lambda job: job.plan.reading,
                ),
            shell:
                RUN_SCRIPT

    rule:
        name:
            rule_for(name, "align_features")
        input:
            LEDGER.inputs(
                "align_features",
                features=lambda job: [layout.FEATURES.of(city=c) for c in job.plan.cities],
                rows=lambda job: [layout.ROWS.of(city=c) for c in job.plan.cities],
                source_labels=lambda job: [layout.LABELS.of(city="source")] * job.plan.has_source,
            ),
        output:
            aligned=expand(layout.ALIGNED, **cities),
        log:
            layout.log("align_features"),
        wildcard_constraints:
            dataset=re.escape(name),
        priority: 50
        conda:
            ENV
        threads: fair_share
        resources:
            mem_mb=memory(400, 6 if plan.dataset.format == "landsat" else 40),
            runtime=minutes(0.02),
        params:
            script=LEDGER.script(
                "align_features",
                scale=CONFIG.alignment.scale,
                neighbours=lambda job: job.plan.neighbours,
            ),
        shell:
            RUN_SCRIPT
