# The jobs' environment under `snakemake --sdm conda`. Snakemake itself comes from pip.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11
