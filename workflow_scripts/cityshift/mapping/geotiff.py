"""Classes and probabilities as Cloud-Optimised GeoTIFFs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio
import rasterio.shutil
from rasterio.io import DatasetWriter

from cityshift.core.arrays import Array, Floats, Ints
from cityshift.io.files import atomic
from cityshift.mapping.grid import Grid
from cityshift.mapping.palette import class_colours, rgb

NO_CLASS = 255


def write_classes(
    path: Path, grid: Grid, crs: str | None, codes: Ints, classes: Sequence[str], ordered: bool
) -> None:
    """One band with a colour table; its tags `class_<value>` name the classes."""
    values = _pixel_values(classes)
    colours = [(*rgb(colour), 255) for colour in class_colours(len(classes), ordered)]
    with _cog(path, grid, crs, 1, "uint8", NO_CLASS) as raster:
        raster.write_colormap(1, dict(zip(values, colours, strict=True)) | {NO_CLASS: (0, 0, 0, 0)})
        _write_band(raster, 1, "label", grid, np.array(values, np.uint8)[codes])
        raster.update_tags(**{f"class_{v}": name for v, name in zip(values, classes, strict=True)})


def write_probabilities(
    path: Path, grid: Grid, crs: str | None, values: Floats, classes: Sequence[str]
) -> None:
    """A band `p_<class>` for each column of (rows, classes) `values`."""
    with _cog(path, grid, crs, len(classes), "float32", np.nan) as raster:
        for column, name in enumerate(classes):
            _write_band(raster, column + 1, f"p_{name}", grid, values[:, column])


def _pixel_values(classes: Sequence[str]) -> list[int]:
    """Classes that are small whole numbers stand for themselves; others count from 1."""
    if set(classes) <= {str(value) for value in range(NO_CLASS)}:
        return [int(name) for name in classes]
    return list(range(1, len(classes) + 1))


def _write_band(raster: DatasetWriter, band: int, name: str, grid: Grid, values: Array) -> None:
    image = np.full(grid.shape, raster.nodata, raster.dtypes[0])
    image.flat[grid.cells] = values
    raster.write(image, band)
    raster.set_band_description(band, name)


@contextmanager
def _cog(
    path: Path, grid: Grid, crs: str | None, bands: int, dtype: str, nodata: float
) -> Iterator[DatasetWriter]:
    # GDAL makes a COG only by copying. A draft on disk keeps one band in memory at a time.
    with atomic(path) as partial, TemporaryDirectory(prefix=".draft-", dir=path.parent) as folder:
        draft = Path(folder) / "draft.tif"
        with rasterio.open(
            draft,
            "w",
            driver="GTiff",
            height=grid.shape[0],
            width=grid.shape[1],
            count=bands,
            dtype=dtype,
            nodata=nodata,
            crs=crs,
            transform=rasterio.Affine(
                grid.cell_width, 0, grid.west, 0, -grid.cell_height, grid.north
            ),
            tiled=True,
            interleave="band",
            compress="packbits",
            bigtiff="if_safer",
        ) as raster:
            yield raster
        rasterio.shutil.copy(draft, partial, driver="COG", compress="deflate", resampling="nearest")
