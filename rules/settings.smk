# The small files that give jobs their identity; see `declare`.


rule write_settings:
    output:
        "results/{folder}/.settings/{script}-{hash,[0-9a-f]+}.json",
    log:
        "logs/{folder}/.settings/{script}-{hash}.log",
    priority: 100
    localrule: True
    conda:
        ENV
    params:
        text=lambda _, output: SETTINGS[output[0]],
        stem=lambda _, output: output[0].rpartition("-")[0],
    shell:
        "(rm -f {params.stem:q}-*.json && printf '%s\\n' {params.text:q} >{params.stem:q}.partial"
        " && mv {params.stem:q}.partial {output:q}) 2>{log:q}"
