"""The tables and maps that users open in other programs."""

import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import rasterio
import shapely

from cityshift.core.city import City
from cityshift.core.probabilities import Probabilities
from cityshift.io.spreadsheet import escape, unescape, write_csv
from cityshift.mapping.export import write_prediction, write_suggestions
from cityshift.mapping.grid import find_grid
from cityshift.mapping.palette import class_colours, rgb

CELLS = np.array([(i, j) for i in range(8) for j in range(5) if (i, j) != (3, 3)])
PIXELS = CELLS * 30.0 + (440_015, 4_474_015)
POINTS = np.random.default_rng(0).uniform(0, 900, PIXELS.shape) + PIXELS[0]


def city_at(xy, crs="EPSG:25830"):
    return City(np.array([f"r{n}" for n in range(len(xy))], object), xy, xy[:, :0], (), crs)


def predict(folder, city, classes=("1", "4")):
    """Only row 1 is of the second class."""
    codes = (np.arange(len(city.ids)) == 1).astype(int)
    p = Probabilities(np.array([[0.75, 0.25], [0.125, 0.875]])[codes], np.full(2, 0.5), classes)
    return [path.name for path in write_prediction(folder, city, p, codes, ordered=True)]


def test_a_known_pixel_is_at_its_known_coordinates(tmp_path):
    predict(tmp_path, city_at(PIXELS))
    places = [(440_015, 4_474_045), (440_015, 4_474_015), (440_105, 4_474_105)]
    with rasterio.open(tmp_path / "target.tif") as raster:
        assert [value[0] for value in raster.sample(places)] == [4, 1, raster.nodata]
        assert tuple(raster.bounds) == (440_000, 4_474_000, 440_240, 4_474_150)
        assert raster.crs.to_epsg() == 25830
        assert raster.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert raster.colormap(1)[4] == (*rgb(class_colours(2, True)[1]), 255)
    with rasterio.open(tmp_path / "target_probabilities.tif") as raster:
        assert raster.descriptions == ("p_1", "p_4")
        expected = [[0.125, 0.875], [0.75, 0.25], [np.nan, np.nan]]
        np.testing.assert_array_equal(list(raster.sample(places)), expected)


def test_tables_and_named_classes_without_a_crs(tmp_path):
    predict(tmp_path, city_at(PIXELS, None), ("old", "años 60"))
    row = {"id": "r1", "label": "años 60", "p_old": 0.125, "p_años 60": 0.875}
    assert pd.read_csv(tmp_path / "target.csv").iloc[1].to_dict() == row
    assert pd.read_parquet(tmp_path / "target.parquet").iloc[1].to_dict() == row
    with rasterio.open(tmp_path / "target.tif") as raster:
        assert (raster.crs, raster.tags()["class_2"]) == (None, "años 60")


@pytest.mark.parametrize("crs, code", [("EPSG:25830", 25830), (None, None)])
def test_points_replace_a_stale_raster(tmp_path, crs, code):
    predict(tmp_path, city_at(PIXELS))
    written = predict(tmp_path, city_at(POINTS, crs))
    assert written == ["target.csv", "target.parquet", "target.geo.parquet"]
    assert {path.name for path in tmp_path.iterdir()} == set(written)
    table = pq.read_table(tmp_path / written[-1])
    stated = json.loads(table.schema.metadata[b"geo"])["columns"]["geometry"]["crs"]
    assert (stated and stated["id"]["code"]) == code
    points = shapely.from_wkb(table["geometry"].to_pylist())
    np.testing.assert_array_equal(shapely.get_coordinates(points), POINTS)


@pytest.mark.parametrize(
    "xy",
    [
        np.vstack([PIXELS, PIXELS[0] + 3e6]),
        np.vstack([PIXELS, PIXELS[0]]),
        np.vstack([PIXELS, PIXELS[0] + 11]),
        POINTS.round(),
        PIXELS[:1],
    ],
    ids=["stray", "shared cell", "off the grid", "whole metres", "one row"],
)
def test_what_is_no_grid(xy):
    assert find_grid(xy) is None


def test_a_grid_survives_rounding_and_oblong_cells():
    grid = find_grid(CELLS * (20, 30) + np.random.default_rng(0).uniform(-0.1, 0.1, CELLS.shape))
    assert (grid.cell_width, grid.cell_height) == pytest.approx((20, 30), abs=0.05)
    assert list(grid.cells) == list((4 - CELLS[:, 1]) * 8 + CELLS[:, 0])


def test_suggestions(tmp_path):
    xy, path = np.array([[1.0, 2.0], [500_000, 0]]), tmp_path / "next.csv"
    write_suggestions(path, city_at(xy, "EPSG:32630"), np.array([1]))
    assert path.read_text() == "id,x,y,longitude,latitude,label\nr1,500000.0,0.0,-3.0,0.0,\n"
    write_suggestions(path, city_at(xy, None), np.array([], int))
    assert path.read_text() == "id,x,y,label\n"


def test_text_stays_text_and_ordinary_values_are_unchanged(tmp_path):
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "'=1"]
    plain = ["007", "-3", "-3_-4", "1945-1960", "'s-Gravenhage", "a,b"]
    frame = pd.DataFrame({"=name": [*risky, *plain, "a;=1"], "value": -1.5})
    write_csv(tmp_path / "t.csv", frame)
    found = pd.read_csv(tmp_path / "t.csv", dtype=str)
    assert list(found["'=name"]) == [*(f"'{text}" for text in risky), *plain, "a;'=1"]
    assert set(found["value"]) == {"-1.5"}
    assert list(unescape(escape(frame["=name"]))) == list(frame["=name"])
    assert list(frame.columns) == ["=name", "value"]


@pytest.mark.parametrize("count", [2, 8, 50])
def test_colours_differ_and_ordered_ones_lighten(count):
    assert len(set(class_colours(count, False))) == count
    lightness = np.array([*map(rgb, class_colours(count, True))]) @ (0.21, 0.72, 0.07)
    assert (np.diff(lightness) > 0).all()
