# The few-shot protocol. Only `draw_shots` and the two scoring rules read the target's labels.

PROTOCOL = CONFIG.protocol
BLOCKS = f"{OUT}/draws/blocks.npz"
DRAWS = f"{OUT}/draws/split={{split}}/n={{n}}/repeats={{first}}-{{last}}.parquet"
CONTEXT = f"{OUT}/contexts/{{adapter}}/context.npz"
SHARD = f"{OUT}/fewshot/{{adapter}}/split={{split}}/n={{n}}/repeat={{repeat}}.parquet"
SCORES = f"{OUT}/scores/{{method}}/split={{split}}.npz"
ZERO_SHOT = f"{OUT}/zero_shot/{{strategy}}/confusion.npz"


# The `starter` draws are one stream, in which each depends on all before it.
STREAM = {"starter_shots": PROTOCOL.shots, "starter_repeats": PROTOCOL.repeats}
declare("draws", "cut_blocks", buffer_m=DATASET.buffer_m)
declare(
    "draws",
    "draw_shots",
    seed=PROTOCOL.seed,
    scheme=PROTOCOL.draws,
    eval_subsample=PROTOCOL.eval_subsample,
    **(STREAM if PROTOCOL.draws == "starter" else {}),
)
for name, adapter in RUN.adapters.items():
    declare(f"contexts/{name}", "prepare_context", files_of("adapters", adapter), adapter=adapter)
    declare(f"fewshot/{name}", "adapt_draws", files_of("adapters", adapter), adapter=adapter)
for name, method in RUN.methods.items():
    # The cells are named because a shorter list of inputs goes unseen without `.snakemake`.
    declare(f"scores/{name}", "score_method", decision_code(name), method=method, cells=STREAM)
for name, strategy in RUN.strategies.items():
    declare(
        f"zero_shot/{name}", "score_zero_shot", files_of("strategies", strategy), strategy=strategy
    )


rule cut_blocks:
    input:
        aligned=TARGET_ALIGNED,
        folds=FOLDS,
        settings=settings("draws", "cut_blocks"),
    output:
        blocks=BLOCKS,
    log:
        f"{LOGS}/cut_blocks.log",
    benchmark:
        f"{LOGS}/cut_blocks.tsv"
    priority: 30
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(300, 0.5),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/cut_blocks.py"


rule draw_shots:
    input:
        labels=TARGET_LABELS,
        blocks=BLOCKS,
        settings=settings("draws", "draw_shots"),
    output:
        draws=DRAWS,
    log:
        f"{LOGS}/draw_shots/{{split}}_{{n}}_{{first}}-{{last}}.log",
    benchmark:
        f"{LOGS}/draw_shots/{{split}}_{{n}}_{{first}}-{{last}}.tsv"
    priority: 30
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(300, 30),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/draw_shots.py"


rule prepare_context:
    input:
        source=SOURCE_FEATURES,
        target=TARGET_FEATURES,
        source_aligned=SOURCE_ALIGNED,
        target_aligned=TARGET_ALIGNED,
        labels=SOURCE_LABELS,
        predicted=PREDICTED,
        settings=settings("contexts/{adapter}", "prepare_context"),
    output:
        context=CONTEXT,
    log:
        f"{LOGS}/prepare_context/{{adapter}}.log",
    benchmark:
        f"{LOGS}/prepare_context/{{adapter}}.tsv"
    priority: 30
    conda:
        ENV
    resources:
        mem_mb=memory(400, 4),
        runtime=minutes(0.05),
    script:
        "../workflow_scripts/prepare_context.py"


for shots, batch in [("0", range(1)), *((r"[1-9]\d*", batch) for batch in PROTOCOL.batches)]:

    rule:
        name:
            "adapt_without_shots" if shots == "0" else f"adapt_draws_{batch[0]}"
        input:
            context=CONTEXT,
            draws=expand(DRAWS, first=batch[0], last=batch[-1], allow_missing=True),
            settings=settings("fewshot/{adapter}", "adapt_draws"),
        output:
            shards=expand(SHARD, repeat=batch, allow_missing=True),
        log:
            f"{LOGS}/adapt_draws/{{adapter}}/{{split}}_{{n}}_{batch[0]}.log",
        benchmark:
            f"{LOGS}/adapt_draws/{{adapter}}/{{split}}_{{n}}_{batch[0]}.tsv"
        wildcard_constraints:
            n=shots,
        priority: 20
        conda:
            ENV
        resources:
            mem_mb=memory(600, 4),
            runtime=minutes(0.02 * len(batch)),
        script:
            "../workflow_scripts/adapt_draws.py"


rule score_method:
    input:
        unpack(lambda w: decision_inputs(w.method)),
        shards=lambda w: shard_files(RUN.methods[w.method]["adapter"], w.split),
        draws=lambda w: draw_files(w.split),
        blocks=BLOCKS,
        labels=TARGET_LABELS,
        settings=settings("scores/{method}", "score_method"),
    output:
        scores=SCORES,
    log:
        f"{LOGS}/score_method/{{method}}/{{split}}.log",
    benchmark:
        f"{LOGS}/score_method/{{method}}/{{split}}.tsv"
    priority: 10
    conda:
        ENV
    resources:
        mem_mb=memory(500, 3),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/score_method.py"


rule score_zero_shot:
    input:
        predicted=PREDICTED,
        regimes=REGIMES,
        labels=TARGET_LABELS,
        settings=settings("zero_shot/{strategy}", "score_zero_shot"),
    output:
        confusion=ZERO_SHOT,
    log:
        f"{LOGS}/score_zero_shot/{{strategy}}.log",
    benchmark:
        f"{LOGS}/score_zero_shot/{{strategy}}.tsv"
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(300, 5),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/score_zero_shot.py"
