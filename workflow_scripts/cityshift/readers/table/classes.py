"""The source's classes, and any column of labels or years as codes for them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cityshift.core.arrays import Floats, Ints
from cityshift.core.city import UNLABELLED
from cityshift.core.errors import InputError
from cityshift.core.limits import MAX_CLASSES
from cityshift.io.spreadsheet import unescape
from cityshift.readers.table.cells import key, tidy_name
from cityshift.readers.table.sheet import Sheet, listing


def all_integers(classes: Sequence[str]) -> bool:
    return all(re.fullmatch(r"-?\d+", name) for name in classes)


def check_class_count(count: int, where: str) -> None:
    if count > MAX_CLASSES:
        raise InputError(
            f"{where}: {count:,} different labels, more than the limit of {MAX_CLASSES} classes. "
            "Merge some; if they are years or amounts, set columns.year and edges."
        )


def find_classes(sheet: Sheet, name: str) -> tuple[str, ...]:
    """Integers in numeric order, or else names in alphabetical order, as most often spelled."""
    texts, positions = sheet.distinct(name)
    where = f"{sheet.path}, column {name!r}"
    if len(texts) > 100 * MAX_CLASSES:
        check_class_count(len(texts), where)
    counts = np.bincount(positions[positions >= 0], minlength=len(texts))
    spellings: dict[str, str] = {}
    for _, text in sorted(zip(-counts, texts, strict=True)):
        spellings.setdefault(key(text), tidy_name(text))
    check_class_count(len(spellings), where)
    if all_integers(list(spellings)):
        return tuple(sorted(spellings, key=int))
    plain = r"-?[\d.]+|true|false"
    return tuple(k if re.fullmatch(plain, k) else spellings[k] for k in sorted(spellings))


def label_codes(sheet: Sheet, name: str, classes: Sequence[str]) -> Ints:
    """Each row's position in `classes`, or UNLABELLED."""
    texts, positions = sheet.distinct(name)
    code_of = {key(text): code for code, text in enumerate(classes)}
    unescaped = unescape(pd.Series(texts, dtype="string"))
    found = [
        code_of.get(key(plain), code_of.get(key(text), UNLABELLED))
        for plain, text in zip(unescaped, texts, strict=True)
    ]
    codes = np.array([*found, UNLABELLED])[positions]
    sheet.refuse(
        name,
        (codes == UNLABELLED) & (positions >= 0),
        f"is not one of the source's classes: {listing(classes, MAX_CLASSES)}. Correct it, or "
        "empty the cell to leave the row unlabelled.",
    )
    return codes


def year_codes(sheet: Sheet, name: str, years: Floats, edges: Sequence[float]) -> Ints:
    """The class of each year, closed on the right; UNLABELLED for NaN."""
    if edges[0] >= 1000 and edges[-1] <= 2200:
        sheet.refuse(
            name,
            (years < 100) | (years > 2200),
            "is not a year. Correct it, empty the cell, or add the value to `no_data`.",
        )
    return np.where(np.isnan(years), UNLABELLED, np.searchsorted(edges, years))
