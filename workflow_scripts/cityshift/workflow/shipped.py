"""Where the workflow's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
WORKFLOW = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]
"""The folder of the Snakefile: inside an installed wheel, or the root of a clone."""
