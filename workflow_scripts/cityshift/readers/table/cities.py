"""Reading the source and target of a data set of the `table` format."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from cityshift.config.table import Columns, TableFile, TableInput
from cityshift.core.arrays import Floats, Ints
from cityshift.core.city import UNLABELLED, City, Labels, Reading
from cityshift.core.errors import InputError
from cityshift.readers.table.cells import key, name_key
from cityshift.readers.table.classes import (
    all_integers,
    check_class_count,
    find_classes,
    label_codes,
    year_codes,
)
from cityshift.readers.table.coordinates import read_coordinates
from cityshift.readers.table.features import (
    Feature,
    feature_names,
    find_features,
    measurements,
    read_features,
)
from cityshift.readers.table.files import read_sheet
from cityshift.readers.table.give_away import gives_away
from cityshift.readers.table.ids import group_codes, read_ids
from cityshift.readers.table.numbers import decimal_mark, read_numbers
from cityshift.readers.table.sheet import Sheet, listing

_NAME_THE_ID = "Name the column of unique row ids in columns.id."


def read_tables(settings: TableInput) -> tuple[Reading, Reading]:
    """The source and the target, with the source's features and classes, each sorted by id."""
    source, features = _read_source(settings)
    sheet = _open(settings.target, settings.columns)
    target, _ = _read_city(sheet, settings.target, settings, features, source.labels.classes)
    one, other = source.city, target.city
    if np.array_equal(one.xy, other.xy) and np.array_equal(one.features, other.features, True):
        raise InputError(
            f"The source {settings.source.path} and the target {settings.target.path} are the "
            "same file, or copies of one. Give each city its own."
        )
    return source, target


def label_coverage(settings: TableInput) -> Literal["none", "some", "all"]:
    """How many of the target's rows have a label, without reading its features."""
    columns = settings.columns
    sheet = _open(settings.target, columns, only_roles=True)
    if year := _year_column(sheet, columns):
        # Telling a year from no data takes no decimal mark, which these columns may leave open.
        texts, positions = sheet.distinct(year)
        no_data = {key(str(value)) for value in (*settings.no_data, np.inf, -np.inf)}
        known = np.array([*(key(text) not in no_data for text in texts), False])[positions]
    elif label := sheet.find(columns.label):
        known = sheet.distinct(label)[1] >= 0
    else:
        return "none"
    return "all" if known.all() else "some" if known.any() else "none"


def _open(file: TableFile, columns: Columns, only_roles: bool = False) -> Sheet:
    roles = [columns.id, columns.x, columns.y, columns.label, columns.year]
    sheet = read_sheet(file, [name for name in roles if name], only_roles)
    if not len(sheet.rows):
        raise InputError(f"{file.path} has no rows below its header. Export it again.")
    return sheet


def _read_source(settings: TableInput) -> tuple[Reading, list[Feature]]:
    columns = settings.columns
    sheet = _open(settings.source, columns)
    sheet.require(columns.id, _NAME_THE_ID)
    label = sheet.require(
        columns.year or columns.label,
        "Name the labels in columns.label, or set columns.year and edges.",
    )
    if columns.group:
        sheet.require(columns.group, "Correct columns.group.")
    classes = _classes(sheet, label, settings)
    features = find_features(sheet, columns)
    source, blocks = _read_city(sheet, settings.source, settings, features, classes)
    _check_classes_occur(source.labels, f"{sheet.path}, column {label!r}")
    allowed = {name_key(name) for name in columns.allow}
    suspects = [
        feature.column
        for feature, block in zip(features, blocks, strict=True)
        if name_key(feature.column) not in allowed
        and gives_away(feature.column, block, source.labels.codes)
    ]
    if suspects:
        raise InputError(
            f"{sheet.path}: the label can be read off the column {listing(suspects)}, which would "
            "make every score meaningless. Add it to columns.ignore or, if it is truly known for "
            "rows without a label, to columns.allow."
        )
    return source, features


def _classes(sheet: Sheet, label: str, settings: TableInput) -> tuple[str, ...]:
    edges = settings.source.edges or settings.edges
    if not (settings.classes or edges):
        return find_classes(sheet, label)
    classes = settings.classes or [str(number + 1) for number in range(len(edges or ()) + 1)]
    check_class_count(len(classes), "classes" if settings.classes else "edges")
    return tuple(classes)


def _check_classes_occur(labels: Labels, where: str) -> None:
    if len(labels.classes) < 2:
        raise InputError(
            f"{where}: the source needs at least two classes, but has "
            f"{listing(labels.classes) or 'no labels'}. Label more rows, or correct columns.label."
        )
    counts = np.bincount(labels.codes[labels.known], minlength=len(labels.classes))
    if absent := [name for name, count in zip(labels.classes, counts, strict=True) if not count]:
        raise InputError(
            f"{where}: no row of the source is of class {listing(absent)}, so it cannot be "
            "learnt. Correct `classes` or `edges`."
        )


def _read_city(
    sheet: Sheet,
    file: TableFile,
    settings: TableInput,
    features: Sequence[Feature],
    classes: tuple[str, ...],
) -> tuple[Reading, list[Floats]]:
    """The city, and its features apart, a block for each."""
    columns = settings.columns
    ids, order = read_ids(sheet, sheet.require(columns.id, _NAME_THE_ID))
    numeric = [columns.x, columns.y, columns.year]
    numeric += [feature.column for feature in features if feature.categories is None]
    found = [spelling for name in numeric if name and (spelling := sheet.find(name))]
    mark = file.decimal or decimal_mark(sheet, found)
    xy, crs = read_coordinates(sheet, file, columns, mark)
    codes = _codes(sheet, file, settings, mark, classes)[order]
    blocks, counts = read_features(sheet, features, mark, settings.no_data)
    blocks = [block[order] for block in blocks]
    group = columns.group and sheet.find(columns.group)
    groups = group_codes(sheet, group, order) if group else None

    city = City(ids, xy[order], np.hstack(blocks), feature_names(features), crs, groups)
    by_default = bool(columns.year or settings.classes) or all_integers(classes)
    labels = Labels(codes, classes, by_default if settings.ordered is None else settings.ordered)
    places = pd.unique(xy[:, 0] + 1j * xy[:, 1])
    quality = {
        "rows": len(ids),
        "rows without a label": int((~labels.known).sum()),
        "rows at the same place as another": len(ids) - len(places),
        **counts,
    }
    return Reading(city, labels, quality), blocks


def _year_column(sheet: Sheet, columns: Columns) -> str | None:
    return sheet.find(columns.year) if columns.year else None


def _codes(
    sheet: Sheet, file: TableFile, settings: TableInput, mark: str, classes: Sequence[str]
) -> Ints:
    edges = file.edges or settings.edges
    if edges and (year := _year_column(sheet, settings.columns)):
        years = measurements(read_numbers(sheet, year, mark), settings.no_data)
        return year_codes(sheet, year, years, edges)
    if label := sheet.find(settings.columns.label):
        return label_codes(sheet, label, classes)
    return np.full(len(sheet.rows), UNLABELLED)
