# Landsat files, real or simulated, to features and labels. Each city is a job of its own.

from cityshift.config.landsat import LandsatSettings
from cityshift.workflow import layout


def landsat_file(job):
    """The settings of one city's file."""
    simulated = {"path": layout.RAW.of(dataset=job.plan.name, city=job.city)}
    return job.plan.reading[job.city] or simulated


rule simulate_city:
    input:
        LEDGER.inputs("simulate_city"),
    output:
        raw=layout.RAW,
    log:
        layout.log("simulate_city/{city}"),
    wildcard_constraints:
        dataset=datasets_where(lambda plan: plan.simulated),
    priority: 50
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=lambda w: int(1300 + 300 * PLANS[w.dataset].dataset.simulate.size),
        runtime=lambda w: int(10 + 3 * PLANS[w.dataset].dataset.simulate.size),
    params:
        script=LEDGER.script("simulate_city", simulation=lambda job: job.plan.dataset.simulate),
    shell:
        RUN_SCRIPT


rule read_landsat:
    input:
        LEDGER.inputs("read_landsat", files=lambda job: job.plan.files_of(job.city) or [layout.RAW]),
    output:
        features=layout.FEATURES,
        rows=layout.ROWS,
        labels=layout.LABELS,
        geometry=layout.GEOMETRY,
    log:
        layout.log("read_landsat/{city}"),
    wildcard_constraints:
        dataset=datasets_where(lambda plan: plan.dataset.format == "landsat"),
    priority: 50
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(800, 3),
        runtime=minutes(0.02),
    params:
        script=LEDGER.script(
            "read_landsat",
            city=landsat_file,
            reading=lambda job: job.plan.dataset.model_dump(
                include=set(LandsatSettings.model_fields)
            ),
        ),
    shell:
        RUN_SCRIPT
