"""The files in which stages hand cities, labels and records to one another."""

from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from cityshift.core.arrays import Array, Floats, Ints
from cityshift.core.city import City, Labels, Reading
from cityshift.core.errors import InputError
from cityshift.core.probabilities import Probabilities
from cityshift.core.transfer import Transfer
from cityshift.io.files import (
    PathLike,
    read_array,
    read_arrays,
    read_columns,
    read_matrix,
    write_arrays,
    write_columns,
)
from cityshift.spatial.folds import Fold, FoldPlan

Record = TypeVar("Record")


def write_reading(reading: Reading, features: PathLike, rows: PathLike, labels: PathLike) -> None:
    """Labels go to a file of their own, which is how they stay out of the models' reach."""
    city, known = reading.city, reading.labels
    columns = {"id": city.ids, "x": city.xy[:, 0], "y": city.xy[:, 1]}
    columns |= dict(zip(city.names, np.ascontiguousarray(city.features.T), strict=True))
    write_columns(features, columns, crs=city.crs, reach_m=city.reach_m)
    optional = {"group": city.groups, "hidden": reading.hidden}
    extras = {name: values for name, values in optional.items() if values is not None}
    write_columns(rows, {"id": city.ids, **extras}, quality=reading.quality, classes=known.classes)
    write_columns(labels, {"code": known.codes}, classes=known.classes, ordered=known.ordered)


def read_city(path: PathLike, rows: PathLike | None = None, *, features: bool = True) -> City:
    """With `rows` it has its groups; without `features` only ids and coordinates are read."""
    groups = read_columns(rows)[0].get("group") if rows else None
    columns, notes = read_columns(path, ["id", "x", "y"])
    ids, xy = columns["id"], np.column_stack([columns["x"], columns["y"]])
    values, names = read_matrix(path, list(columns)) if features else (np.zeros((len(ids), 0)), ())
    return City(ids, xy, values, names, notes["crs"], groups, notes["reach_m"])


def read_labels(path: PathLike) -> Labels:
    columns, notes = read_columns(path)
    return Labels(columns["code"], tuple(notes["classes"]), notes["ordered"])


def check_same_classes(labels: Labels, target_rows: PathLike) -> None:
    """Landsat cities are read apart, so only a later stage sees that their edges disagree."""
    theirs = read_columns(target_rows, [])[1]["classes"]
    if tuple(theirs) != labels.classes:
        raise InputError(
            f"The source has {len(labels.classes)} classes and the target {len(theirs)}. Give both "
            "the same number of `edges` under `cities`."
        )


def write_aligned(path: PathLike, city: City) -> None:
    """Uncompressed and row by row, because every fit reads it."""
    arrays = {"features": np.ascontiguousarray(city.features), "names": city.names, "xy": city.xy}
    groups = np.zeros(0, int) if city.groups is None else city.groups
    write_arrays(path, arrays | {"groups": groups, "reach_m": city.reach_m})


def read_sites(aligned: PathLike) -> tuple[Floats, Ints | None, float]:
    """Coordinates, groups and the features' reach."""
    xy, groups, reach_m = (read_array(aligned, name) for name in ("xy", "groups", "reach_m"))
    return xy, groups if len(groups) else None, float(reach_m)


def read_training(aligned: PathLike, labels: PathLike) -> tuple[Floats, Ints, int]:
    """The labelled rows, their labels and the number of classes."""
    given = read_labels(labels)
    rows = given.labelled
    return read_array(aligned, "features")[rows], given.codes[rows], len(given.classes)


def read_transfer(
    source: PathLike,
    target: PathLike,
    source_aligned: PathLike,
    target_aligned: PathLike,
    source_labels: PathLike,
    predicted: PathLike,
) -> Transfer:
    x, codes, _ = read_training(source_aligned, source_labels)
    return Transfer(
        source=read_city(source).take(read_labels(source_labels).labelled),
        target=read_city(target),
        source_aligned=x,
        target_aligned=read_array(target_aligned, "features"),
        source_labels=codes,
        predicted=read_record(Probabilities, predicted),
        importance=read_array(predicted, "importance"),
    )


def write_plan(path: PathLike, plan: FoldPlan) -> None:
    masks = {name: [(f.train, f.test) for f in folds] for name, folds in plan.schemes.items()}
    sizes = {"block_m": plan.block_m, "buffer_m": plan.buffer_m, "range_m": plan.range_m}
    write_arrays(path, {**masks, **sizes})


def read_fold(path: PathLike, scheme: str, index: int) -> Fold:
    return Fold(*read_array(path, scheme)[index])


def write_record(path: PathLike, record: Any, **more: Any) -> None:
    """Write a dataclass of arrays, numbers and tuples of text."""
    write_arrays(path, {**vars(record), **more})


def read_record(kind: type[Record], path: PathLike) -> Record:
    arrays = read_arrays(path)

    def restore(array: Array, annotation: Any) -> Any:
        if annotation == tuple[str, ...]:
            return tuple(array.tolist())
        return array if array.ndim else array.item()

    return kind(**{f.name: restore(arrays[f.name], f.type) for f in fields(kind)})  # type: ignore[arg-type]
