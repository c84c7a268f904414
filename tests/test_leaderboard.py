"""The table and the page that gather several data sets."""

import numpy as np
import pandas as pd
import pytest

from cityshift.leaderboard.page import describe, page
from cityshift.leaderboard.table import leaderboard


def summary(scores, margin, district=True, pinned=False):
    """`scores` by method. The district split is .1 lower, and only `best` needs no labels."""

    def estimate(name, value):
        return {name: value, "low": value - margin, "high": np.minimum(value + margin, 1)}

    splits = {"official": 0, "district": 0.1 if district else np.nan}
    methods = [
        {"method": method, "split": split, "pinned": pinned and method == "best"}
        | estimate("macro_f1", score - loss)
        for method, score in scores.items()
        for split, loss in splits.items()
    ]
    gaps = [
        {"method": one, "other": other, "split": "official", "n": n}
        | estimate("difference", scores[one] - scores[other] + (n == "5"))
        for one in scores
        for other in scores
        for n in ("5", "mean")
        if one != other
    ]
    curve = [
        {"method": "best", "split": "official", "n": n} | estimate("macro_f1", 0.4 + n / 100)
        for n in (0, 5)
    ]
    tables = {"methods": methods, "comparisons": gaps, "fewshot": curve}
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


@pytest.fixture
def table():
    summaries = {
        "public_maipo": summary({"<b>mine": 0.9, "best": 0.99, "frail": 0.5}, 0.03),
        "toy": summary({"<b>mine": 0.67, "best": 0.7, "frail": np.nan}, 0.04, False, True),
    }
    return leaderboard(summaries, "best")


def test_means_and_their_intervals(table):
    rows = table.set_index(["dataset", "method", "split"])
    best = rows.loc["mean", "best", "official"]
    assert best[["macro_f1", "low", "high"]].tolist() == pytest.approx([0.845, 0.82, 0.87])
    assert (best["zero_shot"], best["pinned"]) == (0.4, True)
    assert rows.loc[("mean", "best", "district"), "macro_f1"] == pytest.approx(0.89)
    assert np.isnan(rows.loc[("mean", "frail", "official"), "macro_f1"])


def test_differences_are_from_the_reference(table):
    mine = table[(table["method"] == "<b>mine") & (table["split"] == "official")]
    assert mine["difference"].tolist() == pytest.approx([-0.09, -0.03, -0.06])
    assert mine["verdict"].tolist() == ["worse", "not enough evidence", "worse"]
    assert table.loc[table["method"] == "best", "verdict"].isna().all()


def test_the_page_ranks_marks_and_credits(table):
    html = page(describe(table, [5, 25], 3, simulated=["toy"]))
    assert (
        html.index("<td>best †</td>") < html.index("<td>&lt;b&gt;mine</td>") and "<b>" not in html
    )
    for text in (".845 (.820 to .870)", "−.060 (−.085 to −.035)", "toy (simulated)", "Brenning"):
        assert text in html
