"""Settings that say which rows to read from a table or a vector file."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Discriminator, Field, Tag

from cityshift.config.base import Section

_SIDECARS = {
    ".shp": (".dbf", ".shx", ".prj", ".cpg"),
    ".gml": (".xsd", ".gfs"),
    ".gpkg": (".gpkg-wal",),  # where edits wait for as long as QGIS has the file open
}


def _in_order(bounds: list[float]) -> list[float]:
    if bounds[0] >= bounds[2] or bounds[1] >= bounds[3]:
        raise ValueError("give [xmin, ymin, xmax, ymax], with each minimum below its maximum")
    return bounds


Bounds = Annotated[list[float], Field(min_length=4, max_length=4), AfterValidator(_in_order)]
"""xmin, ymin, xmax and ymax, in the file's own CRS."""


class VectorFile(Section):
    path: str
    crs: str | None = None
    """The coordinate system, such as EPSG:4326, or `local` for plain metres."""
    layer: str | None = None
    """A layer, or a member of a zip; needed only if there are several."""
    where: str | None = None
    """Keeps the rows that meet this condition, in OGR SQL."""
    bounds: Bounds | None = None
    """Keeps the rows whose centroid lies in this rectangle."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark; needed only if the file's numbers leave it open."""
    encoding: str | None = None
    """The encoding of a text file; needed only if it is not Unicode or Western European."""
    sheet: str | None = None
    """The sheet of a workbook; needed only if several hold a table."""

    def files(self, key: str) -> dict[str, str]:
        """The files that are read, where `key` names this section in the config."""
        return with_sidecars(f"{key}.path", self.path)


PathOrFile = Annotated[
    Annotated[str, Tag("[path]")] | Annotated[VectorFile, Tag("[keys]")],
    Discriminator(lambda given: "[keys]" if isinstance(given, dict | VectorFile) else "[path]"),
]
"""A file's path alone, or with settings for reading it."""


def as_file(entry: str | PathLike[str] | dict[str, Any] | VectorFile) -> VectorFile:
    """A `PathOrFile`, also as `model_dump` leaves it, with all its settings."""
    if isinstance(entry, str | PathLike):
        return VectorFile(path=str(entry))
    return VectorFile.model_validate(entry)


def with_sidecars(key: str, path: str) -> dict[str, str]:
    """`path` by its `key`, and the files beside it that hold part of its content."""
    files, main = {key: path}, Path(path)
    for suffix in _SIDECARS.get(main.suffix.lower(), ()):
        for sidecar in (main.with_suffix(suffix), main.with_suffix(suffix.upper())):
            if sidecar.is_file() and sidecar.stat().st_size:
                files[key + suffix] = str(sidecar)
    return files
