# From a few labels to a map, the next labels worth getting, and the challenge's submission.

SHOTS = f"{OUT}/predict/shots.npz"
PREDICTION = multiext(f"{OUT}/predict/target", ".csv", ".parquet")
MAP_QUALITY = f"{OUT}/predict/quality.md"
SUGGESTIONS = f"{OUT}/suggest/next.csv"
PRISTINE_SUGGESTIONS = f"{OUT}/suggest/.next.csv"
SUBMISSION = f"{OUT}/predict/submission/target_n={{n}}.csv"
SOURCE_SUBMISSION = f"{OUT}/predict/submission/source.csv"
RECOMMENDED = CONFIG.predict.method
CAN_MAP = RECOMMENDED in RUN.methods
WANTS_MAP = CAN_MAP and (COVERAGE != "all" or bool(DATASET.labels))
NOTICE = {"dataset": RUN.name, "simulated": RUN.simulated}

declare("predict", "read_shots", files=DATASET.labels, checksums=checksums("labels"))
declare("suggest", "suggest_labels", count=CONFIG.suggest.count, seed=PROTOCOL.seed)
if "cityshift" not in RUN.adapters:  # `suggest` is built on its context
    adapter = {"kind": "cityshift"}
    declare("contexts/cityshift", "prepare_context", files_of("adapters", adapter), adapter=adapter)

UPSTREAM = ("raw", "features", "aligned", "folds", "model")
SUGGEST_FILES = [
    SUGGESTIONS,
    CONTEXT.format(adapter="cityshift"),
    *settings_under(*UPSTREAM, "suggest"),
    SETTINGS_OF["predict", "read_shots"],
    SETTINGS_OF["contexts/cityshift", "prepare_context"],
]
SUBMISSION_FILES = []
if "source.test" in RUN.files:
    SUBMISSION_FILES.append(SOURCE_SUBMISSION)
    declare("predict", "submit_source")


MAP_FILES = [*PREDICTION, *SUGGEST_FILES]


rule read_shots:
    input:
        files=users_files("labels"),
        labels=[] if DATASET.labels else TARGET_LABELS,
        classes=SOURCE_LABELS,
        rows=TARGET_ROWS,
        settings=settings("predict", "read_shots"),
    output:
        shots=SHOTS,
    log:
        f"{LOGS}/read_shots.log",
    benchmark:
        f"{LOGS}/read_shots.tsv"
    priority: 90
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(400, 20),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/read_shots.py"


rule suggest_labels:
    input:
        context=CONTEXT.format(adapter="cityshift"),
        shots=SHOTS,
        features=TARGET_FEATURES,
        settings=settings("suggest", "suggest_labels"),
    output:
        suggestions=SUGGESTIONS,
        pristine=PRISTINE_SUGGESTIONS,
    log:
        f"{LOGS}/suggest_labels.log",
    benchmark:
        f"{LOGS}/suggest_labels.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(800, 4),
        runtime=minutes(0.05),
    script:
        "../workflow_scripts/suggest_labels.py"


rule submit_source:
    input:
        scores=SOURCE_SCORES,
        calibration=CALIBRATION,
        rows=SOURCE_ROWS,
        settings=settings("predict", "submit_source"),
    output:
        submission=SOURCE_SUBMISSION,
    log:
        f"{LOGS}/submit_source.log",
    benchmark:
        f"{LOGS}/submit_source.tsv"
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(400, 4),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/submit_source.py"


if CAN_MAP:
    METHOD = RUN.methods[RECOMMENDED]
    ADAPTER = RUN.adapters[METHOD["adapter"]]
    declare(
        "predict",
        "predict_map",
        [*decision_code(RECOMMENDED), *files_of("adapters", ADAPTER)],
        name=RECOMMENDED,
        method=METHOD,
        adapter=ADAPTER,
        **NOTICE,
    )
    MAP_FILES += settings_under("predict")
    if "target.test" in RUN.files and SCORABLE:
        SUBMISSION_FILES += expand(SUBMISSION, n=PROTOCOL.shots)
        declare("predict", "submit_target", decision_code(RECOMMENDED), method=METHOD)

    rule predict_map:
        input:
            **decision_inputs(RECOMMENDED),
            context=CONTEXT.format(adapter=METHOD["adapter"]),
            shots=SHOTS,
            features=TARGET_FEATURES,
            classes=SOURCE_LABELS,
            settings=settings("predict", "predict_map"),
        output:
            tables=PREDICTION,
            quality=MAP_QUALITY,
        log:
            f"{LOGS}/predict_map.log",
        benchmark:
            f"{LOGS}/predict_map.tsv"
        conda:
            ENV
        resources:
            mem_mb=memory(800, 4),
            runtime=minutes(0.1),
        script:
            "../workflow_scripts/predict_map.py"

    rule submit_target:
        input:
            **decision_inputs(RECOMMENDED),
            shard=SHARD.format(adapter=METHOD["adapter"], split="official", n="{n}", repeat=0),
            rows=TARGET_ROWS,
            settings=settings("predict", "submit_target"),
        output:
            submission=SUBMISSION,
        log:
            f"{LOGS}/submit_target/{{n}}.log",
        benchmark:
            f"{LOGS}/submit_target/{{n}}.tsv"
        localrule: True
        conda:
            ENV
        resources:
            mem_mb=memory(400, 1),
            runtime=minutes(0.02),
        script:
            "../workflow_scripts/submit_target.py"
