"""Files of labels for the target's rows, such as a filled-in list of suggestions."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from cityshift.config.table import TableFile
from cityshift.core.arrays import Array, Ints
from cityshift.core.city import UNLABELLED, Labels
from cityshift.core.errors import InputError
from cityshift.core.limits import MAX_SHOTS
from cityshift.io.spreadsheet import ID_BACKUP, ID_BACKUP_PREFIX, unescape
from cityshift.readers.refusals import listing
from cityshift.readers.table.cells import matches
from cityshift.readers.table.classes import label_codes, read_label_column
from cityshift.readers.table.files import read_sheet
from cityshift.readers.table.ids import SHORTENED, SHORTENED_REMEDY, id_texts
from cityshift.readers.table.sheet import Sheet

_REMEDY = "A label file needs the columns id and label."


def read_label_files(paths: Sequence[str], ids: Array, classes: tuple[str, ...]) -> Ints:
    """A code for each of the target's `ids`; UNLABELLED where no file gives a label."""
    index = pd.Index(ids, dtype=object)
    entries = []
    for path in paths:
        sheet = _mend_semicolons(read_sheet(TableFile(path=str(path)), ["id", "label"]))
        id_name, label = sheet.require("id", _REMEDY), sheet.require("label", _REMEDY)
        codes = label_codes(read_label_column(sheet, label), Labels(np.zeros(0, int), classes))
        if (known := codes != UNLABELLED).any():
            sheet = sheet.keep(known)
            found = {"row": _target_rows(sheet, id_name, index), "code": codes[known]}
            entries.append(pd.DataFrame(found).assign(path=sheet.path, line=sheet.rows))
    result = np.full(len(ids), UNLABELLED)
    if entries:
        labels = pd.concat(entries).drop_duplicates(["row", "code"])
        _check_no_conflict(labels, ids, classes)
        if len(labels) > MAX_SHOTS:
            raise InputError(
                f"{', '.join(map(str, paths))}: {len(labels):,} labels, more than the limit of "
                f"{MAX_SHOTS:,} shots. Keep a sample of them."
            )
        result[labels["row"]] = labels["code"]
    return result


def _mend_semicolons(sheet: Sheet) -> Sheet:
    """Undo what Spanish or Dutch Excel does to a comma-separated file.

    It shows each line as one cell. A label typed in the next is saved as `a1,3.5,4.5,;2`.
    """
    if sheet.delimiter != "," or not re.fullmatch(r"(?i)label;+(label;*)?", sheet.names[-1]):
        return sheet
    labels = pc.utf8_trim(sheet.table.columns[-1], "; ")
    return replace(sheet, table=sheet.table.set_column(len(sheet.names) - 1, "label", labels))


def _target_rows(sheet: Sheet, name: str, index: pd.Index) -> Ints:
    cells = id_texts(sheet, name)
    written = pd.Series(cells.to_pylist(), dtype="string")
    rows = _positions(index, written)
    if backup := sheet.find(ID_BACKUP):
        copies = pd.Series(id_texts(sheet, backup).to_pylist(), dtype="string")
        copies = copies.str.removeprefix(ID_BACKUP_PREFIX)
        saved = _positions(index, copies)
        altered = written.str.fullmatch(r"\d{16,}").to_numpy(bool) | (
            _as_number(written) == _as_number(copies)
        ).to_numpy(bool)
        sheet.refuse(
            name,
            (rows >= 0) & (saved >= 0) & (rows != saved) & ~altered,
            f"is not the id in the row's {ID_BACKUP}. Correct it, or empty that cell.",
        )
    else:
        saved = np.full(len(rows), -1)
    # A file that has kept any leading zero has not been through a spreadsheet's numbers.
    if not written.str.fullmatch(r"0\d+").any():
        rows = _restore_zeros(sheet, name, index, written.where(saved < 0), rows)
    rows = np.where(saved >= 0, saved, rows)
    sheet.refuse(name, (rows < 0) & matches(cells, SHORTENED), SHORTENED_REMEDY)
    sheet.refuse(
        name,
        rows < 0,
        f"is not an id of the target, whose ids are like {listing(index[:3])}. Correct it, or "
        "delete the row.",
    )
    return rows


def _positions(index: pd.Index, written: pd.Series) -> Ints:
    """Where each id is in `index`, with or without the apostrophe of an escape; or -1."""
    plain = index.get_indexer(unescape(written).to_numpy(object))
    return np.where(plain >= 0, plain, index.get_indexer(written.to_numpy(object)))


def _as_number(ids: pd.Series) -> pd.Series:
    return ids.str.replace(r"^0+(\d+)$", r"\1", regex=True)


def _restore_zeros(
    sheet: Sheet, name: str, index: pd.Index, written: pd.Series, rows: Ints
) -> Ints:
    """`rows`, with those added whose id has lost its leading zeros, or gained a `.0`."""
    written = written.str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
    numbers = _as_number(pd.Series(index, dtype="string"))
    shared = numbers.duplicated(keep=False)
    sheet.refuse(
        name,
        written.isin(numbers[shared]).to_numpy(bool),
        "may have lost leading zeros: several of the target's ids are that number. Add a column "
        f"{ID_BACKUP} that holds the id behind {ID_BACKUP_PREFIX!r}.",
    )
    restored = written.map(pd.Series(numbers.index[~shared], numbers[~shared]))
    return np.where(rows >= 0, rows, restored.fillna(-1).to_numpy(np.int64))


def _check_no_conflict(labels: pd.DataFrame, ids: Array, classes: Sequence[str]) -> None:
    repeated = labels["row"][labels["row"].duplicated()]
    if len(repeated):
        row = repeated.iloc[0]
        claims = [
            f"{classes[entry.code]!r} in {entry.path}, row {entry.line}"
            for entry in labels[labels["row"] == row].itertuples()
        ]
        raise InputError(
            f"The id {ids[row]!r} has conflicting labels: {' and '.join(claims)}. Keep one of them."
        )
