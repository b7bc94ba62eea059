"""Survey exports, archives, and formats with types of their own."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from seglab import ReadingQuestion, read_table
from seglab.columns.kinds import judge_table
from seglab.tables import sources
from tests.tables.files import read, workbook

TABLE = pd.DataFrame({"id": ["007", "008"], "spent": [1.5, np.nan], "area": ["North", "Süd"]})
CSV = TABLE.to_csv(index=False).encode()
PAPERWORK = {
    "StartDate": ("Start Date", "2024-02-15 10:54:08"),
    "Status": ("Response Type", "IP Address"),
    "Progress": ("Progress", "100"),
    "Duration (in seconds)": ("Duration (in seconds)", "81"),
    "ResponseId": ("Response ID", "R_1pn6"),
    "Q5_Click Count": ("Timing - Click Count", "4"),
    "LocationLatitude": ("Location Latitude", "52.1"),
}


def as_csv(rows):
    return pd.DataFrame(rows).to_csv(index=False, header=False)


def zipped(**files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("n_people", [1, 30])
def test_qualtrics(n_people):
    names = [*PAPERWORK, "Q1", "Q2_1"]
    questions = [*(q for q, _ in PAPERWORK.values()), "How old are you?", "Which,\nif any? - Web"]
    ids = [json.dumps({"ImportId": name}, separators=(",", ":")) for name in names]
    people = [[*(v for _, v in PAPERWORK.values()), 20 + n, "Web"] for n in range(n_people)]
    text = as_csv([names, questions, ids, *people])
    for content in text, zipped(survey=text), workbook(Data=[names, questions, *people]):
        table = read(content, "as the header")
        assert table.columns[-2:].tolist() == ["How old are you?", "Which, if any? - Web"]
        assert table["How old are you?"].tolist() == list(range(20, 20 + n_people))
    assert read(text, "as the header", like=table.attrs["read_table"]).equals(table)


def test_a_surveys_paperwork_is_no_answer():
    rng = np.random.default_rng(0)
    names = [question for question, _ in PAPERWORK.values()]
    table = pd.DataFrame(rng.random((30, 7)), columns=names).drop(columns="Response ID")
    assert {judged.kind for judged in judge_table(table).values()} == {"about the survey"}
    assert judge_table(table[["Progress"]])["Progress"].kind == "number"


@pytest.mark.parametrize("n_people", [1, 30])
def test_surveymonkey(n_people):
    rows = [
        ["Respondent ID", "Which do you use?", "", "", "", "", "Age", "Why?"],
        ["", "Web", "App", "Shop", "Post", "Other", "Response", "Open-Ended Response"],
        *([1100 + 7 * n, "Web", "", "Shop", "", "", "18-29", "cheap"] for n in range(n_people)),
    ]
    for content in as_csv(rows), workbook(Data=rows):
        table = read(content, "as the header")
        assert len(table) == n_people
        assert table.columns[[0, 1, 5, 6, 7]].tolist() == [
            *("Respondent ID", "Which do you use? - Web", "Which do you use? - Other"),
            *("Age", "Why?"),
        ]
        assert read(content, "as the header", like=table.attrs["read_table"]).equals(table)


@pytest.mark.parametrize("join", [";", ", "])
def test_google_forms(join):
    ticks = [["Web", "App"], ["App"], ["Web"], ["App", "Shop"], ["Shop"]] * 10
    rows = [[f"2024/02/15 9:{n:02}:08 PM GMT+5:30", join.join(x)] for n, x in enumerate(ticks)]
    judged = judge_table(read(as_csv([["Timestamp", "Uses"], *rows])))
    assert (judged["Timestamp"].kind, judged["Uses"].levels) == ("date", ("App", "Web", "Shop"))


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CSV),
        zipped(**{"out/a.csv": CSV, "__MACOSX/out/._a.csv": "x"}),
        zipped(
            **{
                "a.xlsx": workbook(
                    Data=[TABLE.columns, *TABLE.astype(object).fillna("").to_numpy()]
                )
            }
        ),
        TABLE.to_parquet(),
        TABLE.set_index("id").to_parquet(),
    ],
    ids=range(5),
)
def test_the_same_table_in_another_format(content):
    pd.testing.assert_frame_equal(read(content), TABLE)


def test_an_archive_of_several_files_asks_which():
    with pytest.raises(ReadingQuestion, match="sheet='b.csv'"):
        read(content := zipped(**{"a.csv": "x\n1\n", "b.csv": CSV}))
    pd.testing.assert_frame_equal(read(content, sheet="b.csv"), TABLE)


def test_limits_apply_after_unpacking(monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 10**5)
    monkeypatch.setattr(sources, "MAX_CELLS", 10**4)
    large = b"x\n" + b"1\n" * 10**5
    for content in (
        gzip.compress(large),
        zipped(a=large),
        pd.read_csv(io.BytesIO(large)).to_parquet(),
    ):
        assert len(content) < 10**5
        with pytest.raises(ValueError, match="larger than the limit"):
            read(content)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels(write, tmp_path):
    codes = {"area": [1, 2, None], "often": [3, 1, 2], "like": [1, 3, 5], "age": [30, 41, 99]}
    labels = {
        "area": {1: "North", 2: "South"},
        "often": {1: "nie", 2: "selten", 3: "oft"},
        "like": {1: "Not at all", 5: "Very much"},
        "age": {99: "Refused"},
    }
    ordinal = {"variable_measure": {"often": "ordinal"}} if write is pyreadstat.write_sav else {}
    write(pd.DataFrame(codes), path := tmp_path / "s", variable_value_labels=labels, **ordinal)
    with pytest.raises(ReadingQuestion, match="'age', 99 stands for 'Refused'"):
        read_table(path)
    table = read_table(path, missing=["Refused"])
    assert read_table(path, missing=[99]).equals(table)
    assert table.iloc[0].tolist() == ["North", "oft", 1, 30]
    assert table.iloc[2].isna().tolist() == [True, False, False, True]
    assert not ordinal or table["often"].cat.categories.tolist() == ["nie", "selten", "oft"]
    assert read_table(path, like=table.attrs["read_table"]).equals(table)
    assert read_table(path, types={"age": "number", "area": "number"}).loc[1, "area"] == 2


def test_a_label_beyond_the_ends_of_a_scale_is_asked_about(tmp_path):
    codes = pd.DataFrame({"like": [1, 2, 3, 5, 9], "visits": [9, 8, 7, 9, 1]})
    labels = {"like": {1: "Low", 5: "High", 9: "Don't know"}}
    pyreadstat.write_sav(codes, path := tmp_path / "s", variable_value_labels=labels)
    with pytest.raises(ReadingQuestion) as asked:
        read_table(path)
    assert read_table(path, **asked.value.choices["it means missing"]).sum().tolist() == [11, 34]


def test_a_workbook_among_other_files_in_an_archive():
    content = zipped(**{"a.xlsx": workbook(Data=[["x", "y"], [1, 5]]), "README.txt": "Hello"})
    table = read(content, sheet="a.xlsx")
    assert table.to_dict("list") == {"x": [1], "y": [5]}
    assert read(content, like=table.attrs["read_table"]).equals(table)
