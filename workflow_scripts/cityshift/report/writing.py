"""A summary table on disk."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from cityshift.io.files import atomic
from cityshift.io.spreadsheet import write_csv
from cityshift.report.contents import WITH_TARGET_LABELS


def write_tables(folder: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    """Scores from when the target still had labels are removed, so that none passes for current."""
    for name in set(WITH_TARGET_LABELS) - set(tables):
        for suffix in ("csv", "parquet"):
            (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    for name, table in tables.items():
        write_table(folder, name, table)


def write_table(folder: Path, name: str, table: pd.DataFrame) -> None:
    write_csv(folder / f"{name}.csv", table)
    with atomic(folder / f"{name}.parquet") as partial:
        table.to_parquet(partial, index=False)
