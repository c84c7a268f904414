"""Which city, pixels and years the files hold, found before anything large is allocated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cityshift.arrays import Ints, Mask
from cityshift.config.landsat import CitySettings, city_key
from cityshift.errors import InputError
from cityshift.features.bands import CELL_M
from cityshift.limits import MAX_GRID_CELLS
from cityshift.readers.landsat_file import Batch, RawFile

KEYS = ("px_key", "py_key", "year")
YEARS = (1972, 2100)
MAX_PIXELS = 2_000_000
MAX_OBSERVATIONS = 300_000_000
"""Pixels × years × slots; each takes 15 bytes."""
_MAX_KEY = 1_000_000
"""30,000 km, beyond any projection's coordinates."""
_STRIDE = 2 * _MAX_KEY + 1


@dataclass(frozen=True)
class Index:
    """The axes of a city's arrays."""

    codes: Ints
    """(pixels,) both keys in one number; ascending, so by `px_key` and then `py_key`."""
    years: Ints
    """(years,) every year from the first to the last."""

    @property
    def cells(self) -> Ints:
        """(pixels, 2) `px_key` and `py_key`."""
        return np.column_stack(np.divmod(self.codes, _STRIDE)) - _MAX_KEY

    def pixels_of(self, batch: Batch) -> Ints:
        return self.codes.searchsorted(_codes(batch))

    def places_of(self, batch: Batch) -> Ints:
        """Each row's position in a flattened (years, pixels) array."""
        year = (batch.whole("year", *YEARS) - self.years[0]).astype(np.intp)
        return year * len(self.codes) + self.pixels_of(batch)


def build_index(files: Sequence[RawFile]) -> tuple[Index, list[Mask]]:
    """The index of all the files' pixels, and which of them each file holds."""
    surveys = [_survey(raw) for raw in files]
    years = np.concatenate([survey.years for survey in surveys])
    index = Index(
        codes=np.unique(np.concatenate([survey.codes for survey in surveys])),
        years=np.arange(years.min(), years.max() + 1),
    )
    where = " with ".join(raw.path for raw in files)
    _check_extent(index.cells, where)
    size = len(index.codes) * len(index.years) * max(len(raw.slots) for raw in files)
    if size > MAX_OBSERVATIONS:
        raise InputError(
            f"{where}: pixels × years × slots comes to {size:,}, more than the limit of "
            f"{MAX_OBSERVATIONS:,}. Use a smaller area or fewer slots."
        )
    return index, [np.isin(index.codes, survey.codes) for survey in surveys]


def find_city(files: Sequence[RawFile], cities: dict[str, CitySettings]) -> CitySettings:
    """The settings of the one city that the files name."""
    files[0].require(["city"], "Add it: the city's name selects the class edges and the CRS.")
    names: dict[str, str] = {}
    for raw in (raw for raw in files if raw.has("city")):
        for batch in raw.batches(["city"]):
            for name in batch.columns["city"].unique().cast(pa.string()).drop_null().to_pylist():
                names.setdefault(city_key(name), name)
            if len(names) > 1:
                first, second, *_ = names.values()
                raise InputError(
                    f"{raw.path}, column 'city': found {second!r} as well as {first!r}. A file, "
                    "and its test file, must hold one city. Split it, or correct the path."
                )
    for name, settings in cities.items():
        if city_key(name) in names:
            return settings
    if not names:
        raise InputError(f"{files[0].path}, column 'city': it is empty. Fill in the city's name.")
    [name] = names.values()
    raise InputError(
        f"{files[0].path}, column 'city': {name!r} is not one of {', '.join(cities)}. Add it to "
        f"the data set, as in `cities: {{{name}: {{edges: [1950, 1984, 2004], crs: EPSG:32631}}}}`."
    )


def _codes(batch: Batch) -> Ints:
    x, y = (batch.whole(key, -_MAX_KEY, _MAX_KEY).astype(np.int64) + _MAX_KEY for key in KEYS[:2])
    return x * _STRIDE + y


def _survey(raw: RawFile) -> Index:
    raw.require(KEYS)
    codes = np.empty(0, np.int64)
    first, last = YEARS[::-1]
    for batch in raw.batches(KEYS):
        years = batch.whole("year", *YEARS)
        first, last = min(first, years.min()), max(last, years.max())
        found = _codes(batch)
        if len(codes):
            found = found[codes.take(codes.searchsorted(found), mode="clip") != found]
        if len(found):
            codes = np.sort(np.concatenate([codes, np.unique(found)]))
        if len(codes) > MAX_PIXELS:
            raise InputError(
                f"{raw.path} has more than the limit of {MAX_PIXELS:,} pixels. Use a smaller area."
            )
    return Index(codes, np.arange(first, last + 1))


def _check_extent(cells: Ints, where: str) -> None:
    width, height = np.ptp(cells, axis=0) + 1
    # The bound on a side catches a stray key in a city that is only a thin strip.
    if width * height <= MAX_GRID_CELLS and max(width, height) <= 2 * MAX_GRID_CELLS**0.5:
        return
    x, y = cells[np.abs(cells - np.median(cells, axis=0)).max(axis=1).argmax()]
    raise InputError(
        f"{where}, columns 'px_key' and 'py_key': the pixels span {width * CELL_M / 1000:,.0f} × "
        f"{height * CELL_M / 1000:,.0f} km, more than the limit of {MAX_GRID_CELLS:,} cells, or "
        f"{2 * MAX_GRID_CELLS**0.5 * CELL_M / 1000:.0f} km a side. The farthest has px_key {x} and "
        f"py_key {y}. Remove stray rows, and check that the keys are metres / {CELL_M:.0f}."
    )
