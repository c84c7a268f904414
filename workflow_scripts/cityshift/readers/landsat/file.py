"""Streaming columns of a Landsat Parquet file as arrays, whatever types a re-save gave them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cityshift.core.arrays import Array, Floats, Ints, Mask
from cityshift.core.errors import InputError
from cityshift.features.landsat.bands import BANDS
from cityshift.io.files import PathLike
from cityshift.readers.content import check_has_content

MAX_ROWS = 80_000_000
MAX_SLOTS = 24
_BATCH_ROWS = 1 << 16
_SLOT_COLUMN = re.compile(rf"(?:qa_valid|{'|'.join(BANDS)})_([1-9]\d*)", re.IGNORECASE)


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of a file."""

    path: str
    rows: slice
    """Their positions in the file."""
    columns: dict[str, pa.Array]

    def numbers(self, name: str) -> Floats:
        """float32, NaN for null. It holds the challenge's values exactly."""
        return self._cast(name, pa.float32(), "numbers").to_numpy(zero_copy_only=False)

    def whole(self, name: str, low: int, high: int, missing: int | None = None) -> Ints:
        """Whole numbers from `low` to `high`. A null is an error, unless `missing` stands in."""
        column = self.columns[name]
        if not pa.types.is_integer(column.type):
            column = self._cast(name, pa.float64(), "numbers")
        values = column.to_numpy(zero_copy_only=False)
        remedy = f"is not a whole number from {low:,} to {high:,}. Correct or remove the row."
        if values.dtype.kind == "f":
            if missing is not None:
                values = np.where(np.isnan(values), missing, values)
            self.refuse(name, values != np.rint(values), remedy)
        self.refuse(name, (values < low) | (values > high), remedy)
        return values.astype(np.int32, copy=False)

    def flags(self, name: str, missing: bool = False) -> Mask:
        column = self.columns[name]
        if pa.types.is_floating(column.type):
            return np.nan_to_num(self.numbers(name), nan=missing) != 0
        column = self._cast(name, pa.bool_(), "true or false")
        filled = column.fill_null(missing) if column.null_count else column
        return filled.to_numpy(zero_copy_only=False)

    def refuse(self, name: str, wrong: Array, remedy: str) -> None:
        """Raise for the first row that is `wrong`."""
        if wrong.any():
            row = int(wrong.argmax())
            value = self.columns[name][row].as_py()
            raise InputError(
                f"{self.path}, column {name!r}, row {self.rows.start + row + 1:,}: "
                f"{'an empty cell' if value is None else repr(value)} {remedy}"
            )

    def _cast(self, name: str, kind: pa.DataType, wanted: str) -> pa.Array:
        try:
            return self.columns[name].cast(kind, safe=False)
        except pa.ArrowException as error:
            raise InputError(
                f"{self.path}, column {name!r}: it must hold {wanted}. Convert the column, or use "
                f"the original file. ({str(error)[:200]})"
            ) from error


@dataclass(frozen=True)
class RawFile:
    """A file that has opened. Its columns answer to their names in any letter case."""

    path: str
    n_rows: int
    spellings: dict[str, list[str]]

    def has(self, name: str) -> bool:
        return name.casefold() in self.spellings

    @property
    def slots(self) -> list[int]:
        """The N of the columns `Blue_N`, ..., `qa_valid_N`, ascending."""
        matches = map(_SLOT_COLUMN.fullmatch, self.spellings)
        return sorted({int(match[1]) for match in matches if match}) or [1]

    def require(self, names: Sequence[str], remedy: str = "") -> None:
        if absent := [name for name in names if not self.has(name)]:
            raise InputError(
                f"{self.path} lacks the column{'s' * (len(absent) > 1)} {', '.join(absent)}. "
                + (remedy or "Use a file in the challenge's layout, described in docs/landsat.md.")
            )

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        """Those of the named columns that the file has, a few rows at a time."""
        written = {name: self._spelling(name) for name in names if self.has(name)}
        start = 0
        with _readable(self.path), pq.ParquetFile(self.path, pre_buffer=False) as file:
            wanted = list(written.values())
            for rows in file.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False):
                columns = {name: rows[spelling] for name, spelling in written.items()}
                yield Batch(self.path, slice(start, start + len(rows)), columns)
                start += len(rows)

    def _spelling(self, name: str) -> str:
        spelling, *others = self.spellings[name.casefold()]
        if others:
            raise InputError(f"{self.path} has the column {name!r} more than once. Keep one.")
        return spelling


def open_raw(path: PathLike) -> RawFile:
    """Check what can be checked without reading a row."""
    if not Path(path).is_file():
        raise InputError(f"{path} is not a file. Give the path of one Parquet file in the config.")
    with _readable(path):
        check_has_content(Path(path))
        with pq.ParquetFile(path) as file:
            names, n_rows = file.schema_arrow.names, file.metadata.num_rows

    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(name.strip().casefold(), []).append(name)
    raw = RawFile(str(path), n_rows, spellings)
    if n_rows == 0:
        raise InputError(f"{path} has no rows. Export or download it again.")
    if n_rows > MAX_ROWS:
        raise InputError(
            f"{path} has {n_rows:,} rows, more than the limit of {MAX_ROWS:,}. Use a smaller area."
        )
    if len(raw.slots) > MAX_SLOTS:
        raise InputError(
            f"{path} has {len(raw.slots)} slots a year, more than the limit of {MAX_SLOTS}. "
            "Keep the clearest."
        )
    return raw


@contextmanager
def _readable(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{path} cannot be read as Parquet: it may be truncated, damaged or of another "
            f"format. Download or export it again. ({str(error)[:200]})"
        ) from error
