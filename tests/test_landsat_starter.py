"""The starter features equal a plain pandas computation of the organisers' recipe."""

import numpy as np
import pandas as pd
import pytest

from landsat_files import brighten, frame, pixel, read, rows

BANDS = ["Blue", "Green", "Red", "NIR", "SWIR1", "SWIR2"]


def with_pandas(table):
    candidates = [
        table.loc[table[f"qa_valid_{n}"], ["px_key", "py_key", "year"]].assign(
            **{band: table[f"{band}_{n}"].astype(float) for band in BANDS}
        )
        for n in (1, 2, 3)
        if table[f"qa_valid_{n}"].any()
    ]
    clean = pd.concat(candidates).drop_duplicates(["px_key", "py_key", "year"])
    clean = clean[clean.Blue <= 15_000]
    years = range(clean.year.min(), clean.year.max() + 1)

    def difference(a, b):
        return (a - b) / (a + b + 1e-6)

    features = {}
    for (x, y), seen in clean.groupby(["px_key", "py_key"]):
        s = seen.set_index("year")[BANDS].reindex(years).interpolate(limit_direction="both")
        indices = {
            "NDVI": difference(s.NIR, s.Red),
            "NDBI": difference(s.SWIR1, s.NIR),
            "UI": difference(s.SWIR2, s.NIR),
            "MNDWI": difference(s.Green, s.SWIR1),
            "BSI": difference(s.SWIR1 + s.Red, s.NIR + s.Blue),
        }
        early, late = s.loc[:2003].add_suffix("_early"), s.loc[2004:].add_suffix("_late")
        row = {}
        for group in (s, pd.DataFrame(indices), early, late, s.diff().add_prefix("d_")):
            row |= {**group.mean().add_suffix("_mean"), **group.std().add_suffix("_std")}
        row["has_early_data"] = float(seen.year.min() <= 2003)
        row["has_late_data"] = float(seen.year.max() >= 2004)
        features[f"{x}_{y}"] = row
    return pd.DataFrame.from_dict(features, orient="index")


@pytest.mark.parametrize("years", [range(1984, 2026), range(2003, 2010), range(2010, 2020)])
def test_equal_to_pandas_with_gaps_haze_and_shuffled_rows(tmp_path, years):
    rng = np.random.default_rng(1)
    table = rows(side=4, years=years)
    table["px_key"] -= 4002  # 9999 sorts before 10000 only as a number
    for n in (1, 2, 3):
        table[f"qa_valid_{n}"] = rng.random(len(table)) < 0.7
    brighten(table, rng.random(len(table)) < 0.1, 7000, slots=[1])
    brighten(table, (table.px_key == 9999) & (table.year >= max(2004, years[4])), 7000)
    table.loc[3, ["Blue_1", "qa_valid_1"]] = 15_000, True
    table.loc[5, ["Green_1", "Red_1", "qa_valid_1"]] = 0, 64_388, True
    table = table[table.year != years[2]].sample(frac=0.9, random_state=0)

    found, expected = frame(read(tmp_path, table, features="starter")), with_pandas(table)

    assert found.shape == (16, 60)
    pd.testing.assert_frame_equal(found, expected, rtol=1e-10, atol=1e-10, check_index_type=False)


def test_a_pixel_that_loses_every_year_keeps_its_row(tmp_path):
    table = rows(side=3)
    brighten(table, pixel(table, 0, 0), 7000)
    brighten(table, pixel(table, 0, 1) & (table.year >= 2004), 7000)
    reading = read(tmp_path, table, features="starter")

    assert np.isnan(reading.city.features[0, :58]).all()
    assert reading.city.features[:3, 58:].tolist() == [[0, 0], [1, 0], [1, 1]]
    assert reading.quality["observations dropped: Blue above 15,000"] == 42 + 22
    assert reading.quality["observations"] == 9 * 42 * 3
    assert reading.quality["pixels without features of their own"] == 1
    assert reading.city.reach_m == 0
