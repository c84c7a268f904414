# The shift harness: strategies and smoothing are judged on the source alone.

CELLS = f"{OUT}/harness/strategies/{{strategy}}/cells.npz"
ALL_CELLS = expand(CELLS, strategy=RUN.strategies)
SMOOTHING_CELLS = f"{OUT}/harness/smoothing.npz"
CHOSEN_STRATEGY = f"{OUT}/summary/chosen_strategy.json"
CHOSEN_SMOOTHING = f"{OUT}/harness/chosen_smoothing.json"
HARNESS = CONFIG.harness.model_dump(include={"repeats", "concentration", "seed"})

for name, strategy in RUN.strategies.items():
    declare(
        f"harness/strategies/{name}",
        "score_harness",
        files_of("strategies", strategy),
        strategy=strategy,
        harness=HARNESS,
    )
declare(
    "harness",
    "choose_smoothing",
    **CONFIG.harness.model_dump(include={"spacings", "alphas"}),
    **HARNESS,
)
declare("summary", "choose_strategy", strategies=list(RUN.strategies.items()))


rule score_harness:
    input:
        regimes=REGIMES,
        settings=settings("harness/strategies/{strategy}", "score_harness"),
    output:
        cells=CELLS,
    log:
        f"{LOGS}/score_harness/{{strategy}}.log",
    benchmark:
        f"{LOGS}/score_harness/{{strategy}}.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(300, 10),
        runtime=minutes(0.2),
    script:
        "../workflow_scripts/score_harness.py"


rule choose_strategy:
    input:
        cells=ALL_CELLS,
        settings=settings("summary", "choose_strategy"),
    output:
        chosen=CHOSEN_STRATEGY,
    log:
        f"{LOGS}/choose_strategy.log",
    benchmark:
        f"{LOGS}/choose_strategy.tsv"
    priority: 30
    localrule: True
    conda:
        ENV
    resources:
        mem_mb=memory(300, 1),
        runtime=minutes(0.02),
    script:
        "../workflow_scripts/choose_strategy.py"


rule choose_smoothing:
    input:
        regimes=REGIMES,
        settings=settings("harness", "choose_smoothing"),
    output:
        cells=SMOOTHING_CELLS,
        chosen=CHOSEN_SMOOTHING,
    log:
        f"{LOGS}/choose_smoothing.log",
    benchmark:
        f"{LOGS}/choose_smoothing.tsv"
    priority: 5
    conda:
        ENV
    resources:
        mem_mb=memory(500, 30),
        runtime=minutes(0.2),
    script:
        "../workflow_scripts/choose_smoothing.py"
