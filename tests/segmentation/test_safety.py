"""No file is lost, and nobody can be found in a report or a saved segmentation."""

import os
import stat

import numpy as np
import openpyxl
import pandas as pd
import pytest

from seglab import read_table, segment
from tests.segmentation.customers import customers
from tests.tables.files import workbook

EXPORTS = ["save", "to_html", "to_excel"]
NUMBERS = customers(200)[["age", "spend"]].fillna(40)


def published(result, folder):
    result.save(folder / "s.json")
    result.to_html(folder / "s.html")
    return "".join(path.read_text(encoding="utf-8") for path in folder.iterdir()) + repr(result)


@pytest.mark.parametrize("name", ["Name", "Billing Name", "Buyer", "Tel", "x"])
@pytest.mark.parametrize("columns", [None, ["age", "spend"]])
def test_names_stay_out_until_they_are_asked_for(name, columns, tmp_path):
    table = NUMBERS.assign(**{name: [f"Zebedee {x}" for x in "abcdefghijklmnopqrst"] * 10})
    result = segment(table, columns=columns, k=3)
    assert "Zebedee" not in published(result, tmp_path)
    assert result.notes[0].endswith(f"leaving out {name}.")
    assert f"{name}: Zebedee a" in segment(table, treat={name: "category"}, k=3).profile().index


@pytest.mark.parametrize("n_gifts", [1, 9, 150])
def test_nobodys_own_value_is_published(n_gifts, tmp_path):
    gifts = np.r_[(12345.67 * 1.03 ** np.arange(n_gifts)).round(2), np.zeros(200 - n_gifts)]
    born = pd.Timestamp("1950-03-07") + pd.to_timedelta(np.arange(200) * 83, "D")
    table = NUMBERS.assign(gift=gifts, born=born)
    text = published(segment(table, columns=list(table), treat={"gift": "log"}, k=3), tmp_path)
    assert not any(f"{gift}," in text for gift in gifts[:n_gifts])
    assert not any(day in text for day in born.strftime("%Y-%m-%d") if not day.endswith("01-01"))
    assert ("gift" in segment(table, k=3).profile().index) == (n_gifts > 1)


@pytest.mark.parametrize("export", EXPORTS)
def test_only_seglabs_own_files_are_replaced(export, result, tmp_path):
    content = workbook(A=[NUMBERS.columns, *NUMBERS.to_numpy()], B=[["precious"]])
    (path := tmp_path / "c.xlsx").write_bytes(content)
    with pytest.raises(ValueError, match="would be lost"):
        getattr(segment(read_table(path, sheet="A"), k=2), export)(path)
    assert path.read_bytes() == content

    getattr(result, export)(path := tmp_path / "own")
    before = path.read_bytes()
    getattr(result.rename({0: "New"}), export)(path)
    assert path.read_bytes() != before and len(list(tmp_path.iterdir())) == 2


def test_a_workbook_that_somebody_has_worked_in_is_kept(result, tmp_path):
    result.to_excel(path := tmp_path / "s.xlsx")
    book = openpyxl.load_workbook(path)
    book.create_sheet("My notes")
    book.save(path)
    with pytest.raises(ValueError, match="would be lost"):
        result.to_excel(path)


def test_a_workbook_that_is_open_gets_a_plain_message(result, tmp_path, monkeypatch):
    result.to_excel(path := tmp_path / "s.xlsx")
    (lock := tmp_path / "~$s.xlsx").touch()
    with pytest.raises(ValueError, match="open in Excel"):
        result.to_excel(path)
    lock.unlink()

    def as_on_windows(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(PermissionError, match="open in Excel"):
        result.to_excel(path)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("export", EXPORTS)
def test_a_new_file_is_made_in_its_own_folder_like_any_other(export, result, tmp_path, monkeypatch):
    """On Windows a file keeps the permissions of the folder that it was made in."""
    made_in, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda a, b: (made_in.append(a.parent), replace(a, b)))
    getattr(result, export)(tmp_path / "new")
    (tmp_path / "plain").touch()
    assert made_in == [tmp_path.resolve()]
    assert len({stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}) == 1
