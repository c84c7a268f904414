# Folds on the source, a model for each and one for all rows, and their calibration.

from cityshift.workflow import layout


rule deal_folds:
    input:
        LEDGER.inputs(
            "deal_folds",
            aligned=layout.ALIGNED.of(city="source"),
            labels=layout.LABELS.of(city="source"),
            target_rows=layout.ROWS.of(city="target"),
        ),
    output:
        folds=layout.FOLDS,
    log:
        layout.log("deal_folds"),
    priority: 50
    localrule: True
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(400, 0.5),
        runtime=minutes(0.02),
    params:
        script=LEDGER.script(
            "deal_folds",
            n_folds=CONFIG.harness.folds,
            block_m=lambda job: job.plan.dataset.block_m,
            buffer_m=lambda job: job.plan.dataset.buffer_m,
            seed=CONFIG.harness.seed,
        ),
    shell:
        RUN_SCRIPT


rule fit_fold:
    input:
        LEDGER.inputs(
            "fit_fold",
            source=layout.ALIGNED.of(city="source"),
            target=layout.ALIGNED.of(city="target"),
            labels=layout.LABELS.of(city="source"),
            folds=layout.FOLDS,
        ),
    output:
        model=layout.FOLD_MODEL,
        held_out=layout.HELD_OUT,
    log:
        layout.log("fit_fold/{fold}"),
    priority: 40
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(400, 4),
        runtime=minutes(0.1),
    params:
        script=LEDGER.script(
            "fit_fold",
            scheme="buffered_blocks",
            code=lambda job: job.plan.model_code,
            model=lambda job: job.plan.model,
            strength=CONFIG.harness.strength,
        ),
    shell:
        RUN_SCRIPT


rule hold_out_city:
    input:
        LEDGER.inputs(
            "hold_out_city",
            source=layout.ALIGNED.of(city="source"),
            target=layout.ALIGNED.of(city="target"),
            labels=layout.LABELS.of(city="source"),
            folds=layout.FOLDS,
        ),
    output:
        model=layout.CITY_MODEL,
        held_out=layout.HELD_OUT_CITY,
    log:
        layout.log("hold_out_city/{fold}"),
    priority: 40
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(400, 4),
        runtime=minutes(0.1),
    params:
        script=LEDGER.script(
            "hold_out_city",
            file="fit_fold",
            scheme="cities",
            code=lambda job: job.plan.model_code,
            model=lambda job: job.plan.model,
            strength=CONFIG.harness.strength,
        ),
    shell:
        RUN_SCRIPT


rule fit_source:
    input:
        LEDGER.inputs(
            "fit_source",
            source=layout.ALIGNED.of(city="source"),
            target=layout.ALIGNED.of(city="target"),
            labels=layout.LABELS.of(city="source"),
            rows=layout.ROWS.of(city="source"),
            folds=layout.FOLDS,
        ),
    output:
        model=layout.SOURCE_MODEL,
        scores=layout.SOURCE_SCORES,
    log:
        layout.log("fit_source"),
    priority: 41
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(400, 4),
        runtime=minutes(0.2),
    params:
        script=LEDGER.script(
            "fit_source",
            code=lambda job: job.plan.model_code,
            model=lambda job: job.plan.model,
            coral_rounds=CONFIG.alignment.coral_rounds,
        ),
    shell:
        RUN_SCRIPT


rule calibrate_model:
    input:
        LEDGER.inputs(
            "calibrate_model",
            held_out=[layout.HELD_OUT.of(fold=k) for k in range(CONFIG.harness.folds)],
            held_out_cities=lambda job: [
                layout.HELD_OUT_CITY.of(fold=k) for k in job.plan.held_out_cities
            ],
            scores=layout.SOURCE_SCORES,
            aligned=layout.ALIGNED.of(city="source"),
            labels=layout.LABELS.of(city="source"),
        ),
    output:
        calibration=layout.CALIBRATION,
        predicted=layout.PREDICTED,
        regimes=layout.REGIMES,
    log:
        layout.log("calibrate_model"),
    priority: 40
    localrule: True
    conda:
        ENV
    threads: fair_share
    resources:
        mem_mb=memory(400, 1),
        runtime=minutes(0.02),
    params:
        script=LEDGER.script("calibrate_model"),
    shell:
        RUN_SCRIPT
