"""A summary table on disk."""

from pathlib import Path

import pandas as pd

from cityshift.spreadsheet import write_csv
from cityshift.store import atomic


def write_table(folder: Path, name: str, table: pd.DataFrame) -> None:
    write_csv(folder / f"{name}.csv", table)
    with atomic(folder / f"{name}.parquet") as partial:
        table.to_parquet(partial, index=False)
