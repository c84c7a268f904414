"""Where the workflow's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow").is_dir() else _PACKAGE.parents[1]
"""The folder of the Snakefile: inside an installed wheel, or the root of a clone."""
