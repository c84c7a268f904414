# From each city's file to its features and, apart from them, its labels.

from cityshift.config.landsat import LandsatSettings
from cityshift.config.table import TableInput

FEATURES = f"{OUT}/features/{{city}}.parquet"
ROWS = f"{OUT}/features/{{city}}_rows.parquet"
LABELS = f"{OUT}/labels/{{city}}.parquet"
ALIGNED = f"{OUT}/aligned/{{city}}.npz"
SIMULATED = f"{OUT}/raw/{{city}}.parquet"
SOURCE_FEATURES, TARGET_FEATURES = expand(FEATURES, city=CITIES)
SOURCE_ROWS, TARGET_ROWS = expand(ROWS, city=CITIES)
SOURCE_LABELS, TARGET_LABELS = expand(LABELS, city=CITIES)
SOURCE_ALIGNED, TARGET_ALIGNED = expand(ALIGNED, city=CITIES)

IS_TABLE = DATASET.format == "table"
READER_KEYS = set((TableInput if IS_TABLE else LandsatSettings).model_fields)
READING = DATASET.model_dump(include=READER_KEYS)


if not RUN.simulated and CHECKSUMS["source.path"] == CHECKSUMS["target.path"]:
    sys.exit(
        f"cityshift: the source {DATASET.source.path} and the target {DATASET.target.path} are the "
        "same file, or copies of one. Give each city its own."
    )

# Whether the target has labels decides which jobs exist. The answer is kept, to start quickly.
COVERAGE = (
    "all"
    if RUN.simulated
    else or_stop(FACTS.remember, [CHECKSUMS["target.path"], READING], label_coverage)
)
SCORABLE = COVERAGE != "none"

if RUN.simulated:
    declare("raw", "simulate_city", simulation=DATASET.simulate.model_dump())

    rule simulate_city:
        input:
            settings=settings("raw", "simulate_city"),
        output:
            raw=SIMULATED,
        log:
            f"{LOGS}/simulate_city/{{city}}.log",
        benchmark:
            f"{LOGS}/simulate_city/{{city}}.tsv"
        priority: 50
        conda:
            ENV
        resources:
            mem_mb=lambda _, attempt: int(1000 + 300 * DATASET.simulate.size) << (attempt - 1),
            runtime=lambda _, attempt: int(10 + 3 * DATASET.simulate.size) << (attempt - 1),
        script:
            "../workflow_scripts/simulate_city.py"


if IS_TABLE:
    declare("features", "read_tables", reading=READING, checksums=checksums(*CITIES))

    rule read_tables:
        input:
            raw=users_files(CITIES),
            settings=settings("features", "read_tables"),
        output:
            features=expand(FEATURES, city=CITIES),
            rows=expand(ROWS, city=CITIES),
            labels=expand(LABELS, city=CITIES),
        log:
            f"{LOGS}/read_tables.log",
        benchmark:
            f"{LOGS}/read_tables.tsv"
        priority: 50
        conda:
            ENV
        resources:
            mem_mb=memory(500, 20),
            runtime=minutes(0.02),
        script:
            "../workflow_scripts/read_tables.py"

else:
    for city in CITIES:
        file = getattr(DATASET, city)
        declare(
            f"features/{city}",
            "read_landsat",
            file=file.model_dump() if file else {"path": SIMULATED.format(city=city)},
            reading=READING,
            checksums=checksums(city),
        )

    rule read_landsat:
        input:
            raw=SIMULATED if RUN.simulated else lambda w: users_files(w.city)(w),
            settings=settings("features/{city}", "read_landsat"),
        output:
            features=FEATURES,
            rows=ROWS,
            labels=LABELS,
        log:
            f"{LOGS}/read_landsat/{{city}}.log",
        benchmark:
            f"{LOGS}/read_landsat/{{city}}.tsv"
        priority: 50
        conda:
            ENV
        resources:
            mem_mb=memory(800, 3),
            runtime=minutes(0.02),
        script:
            "../workflow_scripts/read_landsat.py"


declare(
    "aligned",
    "align_features",
    scale=CONFIG.alignment.scale,
    neighbours=CONFIG.alignment.neighbours if IS_TABLE else [],  # Landsat features bring their own
)


rule align_features:
    input:
        features=FEATURES,
        rows=ROWS,
        settings=settings("aligned", "align_features"),
    output:
        aligned=ALIGNED,
    log:
        f"{LOGS}/align_features/{{city}}.log",
    benchmark:
        f"{LOGS}/align_features/{{city}}.tsv"
    priority: 50
    conda:
        ENV
    resources:
        mem_mb=memory(400, 40 if IS_TABLE else 6),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/align_features.py"
