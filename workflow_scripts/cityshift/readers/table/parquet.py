"""Parquet and GeoParquet files, and folders of them."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds

from cityshift.config.table import TableFile
from cityshift.core.errors import InputError
from cityshift.readers.table.cells import name_key
from cityshift.readers.table.sheet import Sheet, check_size, listing

SUFFIXES = (".parquet", ".geoparquet", ".parq", ".pq")


def parquet_parts(path: Path) -> list[Path]:
    """The Parquet files in a folder, without Spark's and others' bookkeeping; or the one file."""
    if not path.is_dir():
        return [path]
    parts = [
        part
        for part in sorted(path.rglob("*"))
        if part.is_file()
        and part.suffix.lower() in SUFFIXES
        and not any(name.startswith((".", "_")) for name in part.relative_to(path).parts)
    ]
    if not parts:
        raise InputError(f"{path} is a folder without Parquet files. Give the path of the table.")
    return parts


def read_parquet(file: TableFile, expected: Sequence[str], only_expected: bool) -> Sheet:
    dataset = _open(Path(file.path))
    names = dataset.schema.names
    check_size(file.path, dataset.count_rows(), len(names))
    keys = {name_key(name) for name in expected}
    found = [name for name in names if name_key(name) in keys]
    wanted = found if only_expected and found else None
    table = _with_range_index(dataset.to_table(wanted, use_threads=False), dataset.schema)
    plain = [_plain(column) for column in table.columns]
    try:
        geo = json.loads((dataset.schema.metadata or {}).get(b"geo", "{}"))
    except ValueError as error:
        raise InputError(
            f"{file.path}: its GeoParquet metadata is damaged. Export it again."
        ) from error
    rows = np.arange(1, len(table) + 1)
    return Sheet(file.path, pa.table(plain, table.column_names), rows, geo=geo)


def _open(path: Path) -> ds.Dataset:
    parts = [str(part) for part in parquet_parts(path)]
    options = {"partitioning": "hive", "partition_base_dir": str(path)} if path.is_dir() else {}
    dataset = ds.dataset(parts, format="parquet", **options)
    schemas = [fragment.physical_schema for fragment in dataset.get_fragments()]
    for part, schema in zip(parts, schemas, strict=True):
        # Arrow would fill an absent column with nulls, and drop an extra one.
        if odd := set(schema.names) ^ set(schemas[0].names):
            raise InputError(
                f"{part} and {parts[0]} differ in the columns {listing(sorted(odd))}. "
                "Keep only the parts of one table in the folder."
            )
    if len(parts) == 1:
        return dataset
    schema = pa.unify_schemas([dataset.schema, *schemas], promote_options="permissive")
    return ds.dataset(parts, schema, format="parquet", **options)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        return column.cast(column.type.value_type)
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def _with_range_index(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """pandas stores a named index of consecutive ids as a note, not as a column."""
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"]:
            ids = range(index["start"], index["stop"], index["step"])
            if len(ids) == len(table) and index["name"] not in schema.names:
                table = table.append_column(str(index["name"]), pa.array(ids))
    return table
