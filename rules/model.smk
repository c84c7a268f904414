# Folds on the source, a model for each and one for all rows, and their calibration.

FOLDS = f"{OUT}/folds/folds.npz"
HELD_OUT = f"{OUT}/model/fold={{fold}}.npz"
SOURCE_SCORES = f"{OUT}/model/scores.npz"
PREDICTED = f"{OUT}/model/target.npz"
CALIBRATION = f"{OUT}/model/calibration.npz"
REGIMES = f"{OUT}/harness/regimes.npz"
MODEL_FILES = [f"{OUT}/model/source.txt", PREDICTED, CALIBRATION, REGIMES]
N_FOLDS = CONFIG.harness.folds
MODEL_CODE = (
    [source_file("model.classifier", Reference.parse(CONFIG.model.classifier))]
    if CONFIG.model.classifier
    else []
)

declare(
    "folds",
    "deal_folds",
    n_folds=N_FOLDS,
    block_m=DATASET.block_m,
    buffer_m=DATASET.buffer_m,
    seed=CONFIG.harness.seed,
)
declare("model", "fit_fold", MODEL_CODE, model=RUN.model, strength=CONFIG.harness.strength)
declare("model", "fit_source", MODEL_CODE, model=RUN.model, coral=CONFIG.alignment.coral_rounds)
declare("model", "calibrate_model", scaled=CONFIG.alignment.scale)


rule deal_folds:
    input:
        aligned=SOURCE_ALIGNED,
        labels=SOURCE_LABELS,
        target_rows=TARGET_ROWS,
        settings=settings("folds", "deal_folds"),
    output:
        folds=FOLDS,
    log:
        f"{LOGS}/deal_folds.log",
    benchmark:
        f"{LOGS}/deal_folds.tsv"
    priority: 50
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(400, 0.5),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/deal_folds.py"


rule fit_fold:
    input:
        source=SOURCE_ALIGNED,
        target=TARGET_ALIGNED,
        labels=SOURCE_LABELS,
        folds=FOLDS,
        settings=settings("model", "fit_fold"),
    output:
        model=f"{OUT}/model/fold={{fold}}.txt",
        held_out=HELD_OUT,
    log:
        f"{LOGS}/fit_fold/{{fold}}.log",
    benchmark:
        f"{LOGS}/fit_fold/{{fold}}.tsv"
    priority: 40
    conda:
        ENV
    resources:
        mem_mb=memory(400, 4),
        runtime=minutes(0.1),
    script:
        "../workflow_scripts/fit_fold.py"


rule fit_source:
    input:
        source=SOURCE_ALIGNED,
        target=TARGET_ALIGNED,
        labels=SOURCE_LABELS,
        rows=SOURCE_ROWS,
        folds=FOLDS,
        settings=settings("model", "fit_source"),
    output:
        model=f"{OUT}/model/source.txt",
        scores=SOURCE_SCORES,
    log:
        f"{LOGS}/fit_source.log",
    benchmark:
        f"{LOGS}/fit_source.tsv"
    priority: 41
    conda:
        ENV
    resources:
        mem_mb=memory(400, 4),
        runtime=minutes(0.2),
    script:
        "../workflow_scripts/fit_source.py"


rule calibrate_model:
    input:
        held_out=expand(HELD_OUT, fold=range(N_FOLDS)),
        scores=SOURCE_SCORES,
        aligned=SOURCE_ALIGNED,
        labels=SOURCE_LABELS,
        settings=settings("model", "calibrate_model"),
    output:
        calibration=CALIBRATION,
        predicted=PREDICTED,
        regimes=REGIMES,
    log:
        f"{LOGS}/calibrate_model.log",
    benchmark:
        f"{LOGS}/calibrate_model.tsv"
    priority: 40
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(400, 1),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/calibrate_model.py"
