"""A table's cells as its file holds them, with what is needed to point the user at one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from cityshift.core.arrays import Ints, Mask
from cityshift.core.errors import InputError
from cityshift.core.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from cityshift.readers.table.cells import blank, distinct, name_key, tidy_name

HEADER_SEARCH_ROWS = 100


@dataclass(frozen=True)
class Sheet:
    """The rows below a header."""

    path: str
    table: pa.Table
    rows: Ints
    """(rows,) the number of each row as the user sees it."""
    delimiter: str | None = None
    geo: dict[str, Any] = field(default_factory=dict)
    """A GeoParquet file's description of its geometry."""

    @cached_property
    def names(self) -> list[str]:
        return [tidy_name(name) for name in self.table.column_names]

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.names:
            spellings.setdefault(name_key(name), []).append(name)
        return spellings

    def find(self, name: str) -> str | None:
        """How this file spells the column `name`. Letter case matters only to break a tie."""
        found = self._spellings.get(name_key(name), [])
        found = [spelling for spelling in found if spelling == tidy_name(name)] or found
        if len(found) > 1:
            raise InputError(
                f"{self.path}: {len(found)} columns are named {name!r}. Rename the others."
            )
        return found[0] if found else None

    def require(self, name: str, remedy: str) -> str:
        if found := self.find(name):
            return found
        raise InputError(
            f"{self.path}: there is no column {name!r}; the columns are "
            f"{listing(self.names, 20)}. {remedy}"
        )

    def cells(self, name: str) -> pa.ChunkedArray:
        """The column that `find` spelled `name`."""
        return self.table.column(self.names.index(name))

    def distinct(self, name: str) -> tuple[list[str], Ints]:
        """A column's different texts, and each row's position among them, or -1 where missing."""
        try:
            return distinct(self.cells(name))
        except pa.ArrowException as error:
            raise InputError(
                f"{self.path}, column {name!r} holds {self.cells(name).type}. Make it plain text "
                "or numbers."
            ) from error

    def error(self, name: str, faulty: Mask, problem: str) -> InputError:
        """An error that shows the first of a column's `faulty` cells, and then `problem`."""
        first, others = int(np.argmax(faulty)), int(faulty.sum()) - 1
        value = self.cells(name)[first].as_py()
        shown = "the empty cell" if value in (None, "") else listing([value])
        more = f" (and {others:,} more)" if others else ""
        return InputError(
            f"{self.path}, column {name!r}, row {self.rows[first]}{more}: {shown} {problem}"
        )

    def refuse(self, name: str, faulty: Mask, problem: str) -> None:
        if faulty.any():
            raise self.error(name, faulty, problem)

    def keep(self, wanted: Mask) -> "Sheet":
        table = self.table.filter(wanted)
        return Sheet(self.path, table, self.rows[wanted], self.delimiter, self.geo)

    def without_empty_rows(self) -> "Sheet":
        empty = np.ones(len(self.rows), bool)
        for column in self.table.columns:
            empty &= blank(column)
            if not empty.any():
                return self
        return self.keep(~empty)


def listing(values: Iterable[Any], most: int = 10) -> str:
    """Values quoted for a message, cut short where they are long or many."""
    texts = [str(value) for value in values]
    shown = [repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most]]
    return ", ".join(shown) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def find_header(rows: Sequence[Sequence[Any]], expected: Sequence[str]) -> tuple[int, int]:
    """The position of the row that holds most of the `expected` names, and how many it holds.

    Without any, it is the first of the fullest rows, which lets a message list the columns.
    """
    wanted = {name_key(name) for name in expected}
    filled = [[name_key(str(cell)) for cell in row[:MAX_COLUMNS] if cell != ""] for row in rows]
    merits = [(len(wanted.intersection(row)), len(row)) for row in filled]
    best = merits.index(max(merits))
    return best, merits[best][0]


def check_size(path: str, rows: int, columns: int) -> None:
    for size, limit, unit, remedy in (
        (rows, MAX_ROWS, "rows", "Take a sample or a smaller area"),
        (columns, MAX_COLUMNS, "columns", "Keep fewer features"),
        (rows * columns, MAX_CELLS, "cells", "Keep fewer rows or columns"),
    ):
        if size > limit:
            raise InputError(f"{path} has more than the limit of {limit:,} {unit}. {remedy}.")
