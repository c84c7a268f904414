"""Writing a simulated city in the challenge's 48 columns."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cityshift.config.landsat import Simulation
from cityshift.core.arrays import Array, Ints, Mask
from cityshift.features.landsat.bands import BANDS, CELL_M
from cityshift.io.files import PathLike, atomic
from cityshift.simulate.layout import Layout, lay_out, smooth_field
from cityshift.simulate.profiles import AMSTERDAM, MADRID, Profile
from cityshift.simulate.sensor import DATASETS, Image, Scene, observe, schedule
from cityshift.simulate.surface import build_surface

PROFILES = {"source": MADRID, "target": AMSTERDAM}
_GROUP_ROWS = 1 << 19
_WEATHER_SCALES = (30, 30, 60, 60, 120, 120, 240, 240)
"""In cells."""
_OVERLAP_SHARE = 0.15
_NEXT_PATH_DAYS = 7


def write_city(path: PathLike, role: Literal["source", "target"], simulation: Simulation) -> None:
    """Write a city like Madrid (source) or Amsterdam (target). Equal settings give equal files."""
    rng = np.random.default_rng([simulation.seed, list(PROFILES).index(role)])
    years = _yearly_tables(rng, PROFILES[role], simulation)
    pending = [next(years)]
    # Without Arrow's own schema, dictionary columns read back as the plain strings they stand for.
    with (
        atomic(path) as partial,
        pq.ParquetWriter(partial, pending[0].schema, store_schema=False) as writer,
    ):
        for table in years:
            if sum(map(len, pending)) >= _GROUP_ROWS:
                writer.write_table(pa.concat_tables(pending).unify_dictionaries())
                pending.clear()
            pending.append(table)
        writer.write_table(pa.concat_tables(pending).unify_dictionaries())


def _yearly_tables(
    rng: np.random.Generator, profile: Profile, simulation: Simulation
) -> Iterator[pa.Table]:
    layout = lay_out(rng, profile.plan, simulation)
    surface = build_surface(rng, layout, profile.ground, simulation.spatial_structure)
    patterns = np.stack([smooth_field(rng, layout.places, scale) for scale in _WEATHER_SCALES])
    # Where two paths overlap, a slot holds a different scene from the rest of the city's.
    east = layout.places[:, 0]
    overlap = east < np.quantile(east, _OVERLAP_SHARE)
    keys = layout.cells + np.array(profile.plan.corner, np.int32)
    stems = pa.array([f"{profile.name}_{x}_{y}" for x, y in keys.tolist()])

    for scenes in schedule(rng, profile.sky):
        year = scenes[0].year
        look = surface.look(rng, year)
        columns = {
            "pixel_id": pc.binary_join_element_wise(stems, str(year), "_"),
            "city": _choice([profile.name], np.zeros_like(overlap)),
            "year": np.full(len(keys), year, np.int64),
            **_pixel_columns(keys, layout),
        }
        any_valid = np.zeros(len(keys), bool)
        for slot, scene in enumerate(scenes, start=1):
            if not simulation.spatial_structure:
                # Pixels that shared their weather in every year would be recognisable as a group.
                patterns = rng.permuted(patterns, axis=1)
                overlap = rng.permutation(overlap)
            truth = surface.reflectance(rng, look, scene.day)
            image = observe(rng, truth, scene, profile.sky, patterns)
            found = _slot_columns(image, scene, profile.sky.path_row, overlap & (slot == 3))
            columns |= {f"{name}_{slot}": column for name, column in found.items()}
            any_valid |= image.valid
        yield pa.table(columns).filter(any_valid)


def _pixel_columns(keys: Ints, layout: Layout) -> dict[str, Array]:
    x, y = keys.T
    return {
        "px_key": x,
        "py_key": y,
        "pixel_x": (x * CELL_M).astype(np.float32),
        "pixel_y": (y * CELL_M).astype(np.float32),
        "row": y.max() - y,
        "col": x - x.min(),
        "coverage": layout.coverage.astype(np.float32),
        "usable_label": np.ones(len(keys), bool),
        "weighted_mean_year": layout.built.astype(np.float32),
    }


def _slot_columns(
    image: Image, scene: Scene, path_row: str, from_next_path: Mask
) -> dict[str, Array | pa.Array]:
    days = scene.day, scene.day + _NEXT_PATH_DAYS
    processed = f"{max(scene.year + 1, 2020)}0918"
    names = [
        f"{scene.satellite}_L2SP_{int(path_row) + 1000 * step:06d}_"
        f"{date(scene.year, 1, 1) + timedelta(day - 1):%Y%m%d}_{processed}_02_T1"
        for step, day in enumerate(days)
    ]
    return {
        **dict(zip(BANDS, image.dn, strict=True)),
        "QA_PIXEL": image.qa_pixel,
        "QA_RADSAT": image.qa_radsat,
        "doy": np.where(from_next_path, days[1], days[0]).astype(np.int16),
        "scene_id": _choice(names, from_next_path),
        "dataset": _choice([DATASETS[scene.satellite]], np.zeros_like(from_next_path)),
        "qa_valid": image.valid,
    }


def _choice(texts: Sequence[str], second: Mask) -> pa.Array:
    """A column of the first text or, where `second`, the other."""
    return pa.DictionaryArray.from_arrays(second.astype(np.int32), texts)
