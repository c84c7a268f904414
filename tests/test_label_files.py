"""Label files, also after a spreadsheet has had them."""

import numpy as np
import pandas as pd
import pytest

from cityshift.core.city import City
from cityshift.core.errors import InputError
from cityshift.mapping.export import write_suggestions
from cityshift.readers.label_files import read_label_files

IDS = ["a", "b", "007", "12", "=1+1", "1234567890123456789"]


def read(folder, *texts, ids=IDS, classes=("1", "2")):
    paths = [folder / f"labels{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode("cp1252"))
    return list(read_label_files([str(path) for path in paths], np.array(ids, object), classes))


def suggestions(folder, ids):
    xy = np.full((len(ids), 2), 1000.5)
    city = City(np.array(ids, object), xy, xy[:, :0], ())
    write_suggestions(folder / "next.csv", city, np.arange(len(ids)))
    return pd.read_csv(folder / "next.csv", dtype=str)


def test_files_add_up_and_empty_labels_are_skipped(tmp_path):
    first = "id,label,note\nb,2,x\na,,y\nunknown,NA,z\n"
    second = "Survey\n\nLabel; ID\n1,0;12.0\n2;b\n"
    assert read(tmp_path, first, second, "id,label") == [-1, 1, -1, 0, -1, -1]


def test_names_booleans_and_escapes(tmp_path):
    text = "id;label\na;AÑOS 60\nb;'=old\n'=1+1;WAAR\n"
    assert read(tmp_path, text, classes=("=old", "años 60", "true")) == [1, 0, -1, -1, 2, -1]


def test_a_workbook_that_dropped_leading_zeros(tmp_path):
    pd.DataFrame({"id": [7, "a"], "label": [2, 1]}).to_excel(tmp_path / "l.xlsx", index=False)
    codes = read_label_files([str(tmp_path / "l.xlsx")], np.array(IDS, object), ("1", "2"))
    assert list(codes) == [0, -1, 1, -1, -1, -1]


def test_suggestions_read_back_after_excel_altered_their_ids(tmp_path):
    ids = [*IDS, "7"]
    filled = suggestions(tmp_path, ids).assign(label=[1, 2, 1, 2, 1, 2, 2])
    expected = [0, 1, 0, 1, 0, 1, 1]
    assert read(tmp_path, filled.to_csv(index=False), ids=ids) == expected
    altered = filled.replace({"id": {"007": "7", IDS[-1]: "1,23457E+18"}})
    assert read(tmp_path, altered.to_csv(index=False, sep=";"), ids=ids) == expected


def test_labels_typed_beside_lines_that_excel_did_not_split(tmp_path):
    assert read(tmp_path, "id,x,y,label;\na,1.5,2.5,;2\nb,1.5,2.5,;\n")[:2] == [1, -1]


@pytest.mark.parametrize(
    "texts, message",
    [
        (["id,label\na,1\nzz,2\n"], r"labels0\.csv, column 'id', row 3: 'zz' is not an id"),
        (["id,label\na,3\n"], "row 2: '3' is not one of the source's classes: '1', '2'"),
        (["id,label\na,1\n", "id,label\nb,1\na,2\n"], r"'a' has conflicting.*1\.csv, row 3"),
        (["id,label\na,1\na,2\n"], "conflicting"),
        (["id;label\n1,23E+18;1\n"], "is a long id"),
        (["id,class\na,1\n"], "no column 'label'"),
        (["id,id_backup,label\na,id:b,1\n"], "not the id in the row's id_backup"),
        ([""], "is empty"),
    ],
)
def test_refusals(tmp_path, texts, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, *texts)


def test_a_number_that_may_be_either_of_two_ids(tmp_path):
    with pytest.raises(InputError, match="may have lost leading zeros"):
        read(tmp_path, "id,label\n7,1\n", ids=["7", "07"])
    assert read(tmp_path, "id,label\n7,1\n07,2\n", ids=["7", "07"]) == [0, 1]


def test_the_limit_on_shots(tmp_path, monkeypatch):
    monkeypatch.setattr("cityshift.readers.label_files.MAX_SHOTS", 1)
    with pytest.raises(InputError, match="2 labels, more than the limit"):
        read(tmp_path, "id,label\na,1\nb,2\n")
