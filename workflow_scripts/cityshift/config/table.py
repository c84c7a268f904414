"""Settings for reading a data set of the `table` format."""

from typing import Literal

from cityshift.config.base import Section


class TableFile(Section):
    path: str
    crs: str | None = None


class Columns(Section):
    id: str = "id"
    x: str = "x"
    y: str = "y"
    label: str = "label"
    group: str | None = None
    ignore: list[str] = []


class TableInput(Section):
    format: Literal["table"]
    source: TableFile
    target: TableFile
    columns: Columns = Columns()
