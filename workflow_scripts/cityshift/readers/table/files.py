"""Opening a user's table, whichever of the accepted formats it has."""

from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import pyarrow as pa
from python_calamine import CalamineError

from cityshift.config.table import TableFile
from cityshift.core.errors import InputError
from cityshift.readers.content import check_has_content
from cityshift.readers.table.delimited import read_delimited
from cityshift.readers.table.parquet import SUFFIXES as PARQUET
from cityshift.readers.table.parquet import parquet_parts, read_parquet
from cityshift.readers.table.sheet import Sheet
from cityshift.readers.table.workbook import read_workbook

_READERS = {
    **dict.fromkeys(["", ".csv", ".tsv", ".tab", ".txt", ".gz"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], read_workbook),
    **dict.fromkeys(PARQUET, read_parquet),
}


def read_sheet(file: TableFile, expected: Sequence[str], only_expected: bool = False) -> Sheet:
    """The file's rows that are not empty, below the header that has the `expected` names.

    With `only_expected`, a reader may leave the other columns out.
    """
    path = Path(file.path)
    if not path.exists():
        raise InputError(f"{file.path} does not exist. Correct its path in the config.")
    reader = read_parquet if path.is_dir() else _READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(
            f"{file.path}: {path.suffix} files are not read. Export the table as CSV, xlsx, "
            "Parquet or GeoParquet."
        )
    try:
        for part in parquet_parts(path):
            check_has_content(part)
        return reader(file, expected, only_expected).without_empty_rows()
    except (OSError, pa.ArrowException, CalamineError, BadZipFile) as error:
        raise InputError(
            f"{file.path} cannot be read: it may be truncated, or not of the format that its name "
            f"says. Export or download it again. ({str(error)[:300]})"
        ) from error
