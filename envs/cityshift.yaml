# The jobs' environment under `snakemake --sdm conda`. Snakemake itself comes from pip.
# The bounds are those of pyproject.toml, and a test keeps the two in step.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - annotated-types >=0.7
  - charset-normalizer >=3.4
  - jinja2 >=3.1
  - lightgbm >=4.6
  - matplotlib-base >=3.9
  - numpy >=2.0
  - pandas >=2.2
  - pyarrow >=18
  - pydantic >=2.9
  - pyproj >=3.6
  - pyyaml >=6
  - rasterio >=1.4
  - scikit-learn >=1.6
  - scipy >=1.14
  - shapely >=2.0
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - pip
  - pip:
      - python-calamine >=0.12  # conda-forge's build can be older
