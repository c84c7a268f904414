# From a city's footprints and the Landsat archive to its file, and from its map back to buildings.

from cityshift.workflow import landsat_jobs, layout

for plan in PLANS.values():
    or_stop(landsat_jobs.prepare, plan)


rule find_pixels:
    input:
        LEDGER.inputs("find_pixels", buildings=landsat_jobs.users_files),
    output:
        pixels=layout.PIXELS,
    log:
        layout.log("find_pixels/{city}"),
    wildcard_constraints:
        dataset=datasets_where(landsat_jobs.builds_a_city),
    priority: 50
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(600, 10),
        runtime=minutes(0.05),
    params:
        script=LEDGER.script("find_pixels", register=landsat_jobs.register),
    shell:
        RUN_SCRIPT


rule read_scenes:
    input:
        LEDGER.inputs("read_scenes", pixels=layout.PIXELS),
    output:
        slots=layout.YEAR_SLOTS,
    log:
        layout.log("read_scenes/{city}/{year}"),
    wildcard_constraints:
        dataset=datasets_where(landsat_jobs.builds_a_city),
        year=r"\d{4}",
    priority: 50
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(600, 30),
        runtime=lambda _, attempt: 60 * attempt,
    params:
        script=LEDGER.script("read_scenes", of_year=landsat_jobs.year_settings),
    shell:
        RUN_SCRIPT


rule join_years:
    input:
        LEDGER.inputs("join_years", pixels=layout.PIXELS, years=landsat_jobs.year_files),
    output:
        raw=layout.RAW,
    log:
        layout.log("join_years/{city}"),
    wildcard_constraints:
        dataset=datasets_where(landsat_jobs.builds_a_city),
    priority: 50
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(800, 1),
        runtime=minutes(0.02),
    params:
        script=LEDGER.script("join_years", city=lambda job: landsat_jobs.city(job).city),
    shell:
        RUN_SCRIPT


rule map_buildings:
    input:
        LEDGER.inputs(
            "map_buildings",
            map=layout.MAP_TABLES["parquet"],
            rows=layout.ROWS.of(city="target"),
            pixels=layout.PIXELS.of(city="target"),
            buildings=landsat_jobs.users_files,
        ),
    output:
        csv=layout.BUILDING_TABLE,
        gpkg=layout.MAP_LAYER,
    log:
        layout.log("map_buildings"),
    wildcard_constraints:
        dataset=datasets_where(lambda plan: plan.maps_buildings),
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(600, 10),
        runtime=minutes(0.05),
    params:
        script=LEDGER.script("map_buildings", register=landsat_jobs.register),
    shell:
        RUN_SCRIPT
