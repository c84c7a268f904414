"""cityshift's console, as a logger plugin. Snakemake finds it by this package's name.

It is loaded before the Snakefile has chosen which copy of `cityshift` to use, so it imports none.
"""

from snakemake_logger_plugin_cityshift.console import LogHandler

__all__ = ["LogHandler"]
