"""The columns that describe a pixel and not a year: its construction year and its built share."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from cityshift.core.arrays import Floats, Ints
from cityshift.core.city import UNLABELLED, Labels
from cityshift.io.files import PathLike
from cityshift.readers.landsat.file import Batch, RawFile, open_raw
from cityshift.readers.landsat.index import Index

BUILT, USABLE, COVERAGE = "weighted_mean_year", "usable_label", "coverage"
_PLAUSIBLE_YEARS = (100, 2200)


def label_coverage(path: PathLike) -> Literal["none", "some", "all"]:
    """How many of the file's rows have a label, from the label columns alone."""
    raw = open_raw(path)
    if not raw.has(BUILT):
        return "none"
    known = sum(np.count_nonzero(~np.isnan(_built(b))) for b in raw.batches([BUILT, USABLE]))
    return "all" if known == raw.n_rows else "some" if known else "none"


def pixel_labels(raw: RawFile, index: Index, edges: Sequence[float]) -> Labels:
    """Each pixel's class; those that `raw` does not hold or date are UNLABELLED."""
    built = np.full(len(index.cells), np.nan, np.float32)
    if raw.has(BUILT):
        for batch in raw.batches([BUILT, USABLE]):
            pixels, years = index.pixels_of(batch), _built(batch)
            _fill_unknown(built, pixels, years)
            first = built[pixels]
            conflict = np.any([(first > edge) != (years > edge) for edge in edges], axis=0)
            batch.refuse(
                BUILT,
                conflict & ~np.isnan(years),
                "is of another class than the same pixel's other rows. Give each pixel one year.",
            )
    codes = np.where(np.isnan(built), UNLABELLED, np.sum([built > e for e in edges], axis=0))
    return Labels(codes, tuple(str(k + 1) for k in range(len(edges) + 1)), ordered=True)


def read_coverage(files: Sequence[RawFile], index: Index) -> Floats:
    """Each pixel's built share; NaN where no file gives it."""
    coverage = np.full(len(index.cells), np.nan, np.float32)
    for raw in (raw for raw in files if raw.has(COVERAGE)):
        for batch in raw.batches([COVERAGE]):
            _fill_unknown(coverage, index.pixels_of(batch), batch.numbers(COVERAGE))
    return coverage


def _built(batch: Batch) -> Floats:
    years = batch.numbers(BUILT)
    if USABLE in batch.columns:
        years = np.where(batch.flags(USABLE, missing=True), years, np.float32(np.nan))
    low, high = _PLAUSIBLE_YEARS
    batch.refuse(
        BUILT,
        (years < low) | (years > high),
        "is not a year. Correct it, or empty the cell to leave the pixel unlabelled.",
    )
    return years


def _fill_unknown(per_pixel: Floats, pixels: Ints, values: Floats) -> None:
    new = np.isnan(per_pixel[pixels]) & ~np.isnan(values)
    per_pixel[pixels[new]] = values[new]
