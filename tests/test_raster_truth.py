"""The labels of pixels, and legends."""

import numpy as np
import pytest
from pydantic import ValidationError

from cityshift.config.legend import Legend
from cityshift.core.errors import InputError
from cityshift.readers.legend import apply_legend
from raster_files import HALVES, RAMP, grid, label_image, read, read_target, tif


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_legend_merges_and_leaves_out_any_spelling():
    legend = Legend(merge={"built": [1, "Road"]}, leave_out=0)
    texts, positions = apply_legend(["0.0", "1.0", "water", "ROAD"], np.arange(-1, 4), legend)
    assert (texts, list(positions)) == (["built", "water"], [-1, -1, 0, 1, 0])
    with pytest.raises(ValidationError, match="name 1 twice"):
        Legend(merge={"built": [1, 2]}, leave_out=[1])


def test_a_coarser_truth_that_covers_a_part():
    coarse = grid(20)
    truth = tif("truth.tif", np.array([[10, 0]], np.uint8), transform=coarse)
    target = read_target(tif("t.tif", RAMP), truth)
    assert label_image(target).tolist() == [["10", "10", "0", "0", "", ""]] * 2 + [[""] * 6] * 2
    assert (target.labels.ordered, target.city.groups) == (False, None)


def test_a_zero_that_may_mean_unlabelled_is_asked_about():
    path, truth = tif("t.tif", RAMP), tif("truth.tif", HALVES * (RAMP < 6))
    with pytest.raises(InputError, match=r"truth.tif: 75% .* `leave_out: \[0\]`"):
        read_target(path, truth)
    assert read_target(path, truth, {"leave_out": [0]}).labels.known.sum() == 6
    assert read_target(path, truth, {"classes": [0, 1, 2]}).labels.known.all()


def test_a_class_of_the_target_alone_and_both_remedies():
    cities = {
        "source": {"path": tif("s.tif", RAMP), "truth": tif("s_truth.tif", HALVES)},
        "target": {"path": tif("t.tif", -RAMP), "truth": tif("t_truth.tif", HALVES + 1)},
    }
    with pytest.raises(InputError, match=r"t_truth.tif: the label '3' .*leave_out.*merge"):
        read(**cities)
    assert list(label_image(read(**cities, leave_out=[3])[1])[0]) == ["2"] * 3 + [""] * 3
    merged = read(**cities, merge={"green": [2, 3]})[1]
    assert merged.labels.classes == ("1", "green") and (merged.labels.codes == 1).all()


def test_years_are_cut_at_the_edges():
    years = np.tile(np.array([0, 1945, 1946, 1984, 1985, 9999], np.int16), (4, 1))
    target = read_target(tif("t.tif", RAMP), tif("years.tif", years), {"edges": [1945, 1984]})
    assert list(label_image(target)[0]) == ["", "1", "2", "2", "3", ""]
    assert target.labels.ordered and target.labels.titles[1] == "1946-1984"


def test_drawn_patches_are_groups_and_a_full_map_has_none():
    classes = np.arange(25).reshape(5, 5) % 2 + 1
    drawn = np.kron(classes, [[1, 1, 0], [1, 1, 0], [0, 0, 0]]).astype(np.uint8)
    path, truth = tif("t.tif", drawn * 1.5), tif("drawn.tif", drawn, nodata=0)
    target = read_target(path, truth)
    sizes = np.bincount(target.city.groups)[target.city.groups]
    np.testing.assert_array_equal(sizes, np.where(target.labels.known, 4, 1))
    assert read_target(path, {"path": truth, "patches": False}).city.groups is None
    full = tif("full.tif", np.kron(classes, np.ones((3, 3))))
    assert read_target(path, full).city.groups is None


def test_a_truth_that_lies_elsewhere():
    truth = tif("truth.tif", HALVES, transform=grid(east=900))
    with pytest.raises(InputError, match=r"truth\.tif labels no pixel of t\.tif"):
        read_target(tif("t.tif", RAMP), truth)
