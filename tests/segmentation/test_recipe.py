"""`assign` reads next month's file as `segment` read the first."""

import io

import numpy as np
import pandas as pd
import pytest

from seglab import datasets, load, read_table, rfm, segment
from tests.segmentation.customers import SAVED, customers, reloaded
from tests.tables.files import workbook

pytestmark = pytest.mark.filterwarnings("ignore::seglab.ReadingNote")
TABLE = customers()[["customer_id", "age", "spend", "member"]].fillna(40)
ROWS = [TABLE.columns, *TABLE.itertuples(index=False)]
LOG = {"customer": "customer_id", "date": "date", "amount": "dollars"}


def csv(table, encoding="utf-8", **options):
    return table.to_csv(index=False, **options).encode(encoding)


@pytest.mark.parametrize(
    ("content", "passed"),
    [
        (
            csv(TABLE.assign(age=TABLE["age"].round().mask(TABLE.index % 3 == 0, 99))),
            {"missing": [99]},
        ),
        (
            csv(TABLE.assign(member=TABLE["member"].map({True: "é", False: "è"})), "cp437"),
            {"encoding": "cp437"},
        ),
        (workbook(Other=[*ROWS[:1], *ROWS[:0:-1]], A=ROWS), {"sheet": "A"}),
        (csv(TABLE, header=False), {"names": list("iabc")}),
        (csv(TABLE), {"names": list("iabc")}),
        (csv(TABLE, sep="~"), {"sep": "~"}),
        (csv(TABLE, sep="\t", float_format="%.3f"), {"decimal": "."}),
        (b"1,2,3,4\n" + csv(TABLE), {"header_row": 2}),
        (csv(TABLE.assign(member=TABLE.index % 2 * 100 + 240115)), {"types": {"member": "%y%m%d"}}),
    ],
    ids=range(9),
)
def test_nobody_moves_when_the_same_file_is_assigned(content, passed, tmp_path):
    table = read_table(io.BytesIO(content), **passed)
    result = segment(table, columns=table.columns[1:], k=3)
    again = reloaded(result, tmp_path)
    assert again.recipe == table.attrs["read_table"]
    pd.testing.assert_frame_equal(again.assign(io.BytesIO(content)), result.assign(table))


def test_given_names_follow_their_columns():
    result = segment(read_table(io.BytesIO(csv(TABLE)), names=list("iabc")), k=3)
    assert result.assign(io.BytesIO(csv(TABLE.iloc[:, ::-1])))["segment"].equals(result.labels)


def test_true_and_false_may_become_yes_and_no():
    result = segment(io.BytesIO(csv(TABLE)), k=3)
    later = TABLE.assign(member=TABLE["member"].map({True: "Yes", False: "No"}))
    assert result.assign(io.BytesIO(csv(later))).equals(result.assign(TABLE))


def test_a_column_that_was_changed_after_reading_is_not_held_to_its_old_type(tmp_path):
    german = csv(customers().drop(columns="plan"), "cp1252", sep=";", decimal=",")
    table = read_table(io.BytesIO(german), missing=[99])
    table["joined"] = (table["joined"] - table["joined"].min()).dt.days.mask(table.index < 9, 99)
    result = reloaded(segment(table, k=3), tmp_path)
    pd.testing.assert_frame_equal(result.assign(io.BytesIO(csv(table))), result.assign(table))


@pytest.mark.parametrize("as_of", [None, "1998-03-31"])
def test_a_later_log_is_summarised_as_the_first_was(as_of, tmp_path):
    log = datasets.load_cdnow()
    first = csv(log[log["date"] < "1998-06-01"], sep=";", decimal=",")
    result = segment(rfm(io.BytesIO(first), **LOG, as_of=as_of), k=3)
    again = reloaded(result, tmp_path)
    assert again.assign(io.BytesIO(first))["segment"].equals(result.labels)
    june = again.assign(rfm(log, **LOG))
    for later in log, io.BytesIO(csv(log.assign(cds=[*range(len(log) - 1), "few"]))):
        pd.testing.assert_frame_equal(again.assign(later), june)
    assert "summed up by customer_id" in again._repr_html_()


def test_a_version_1_file_reads_and_places_as_it_did():
    """Its words and lists were plain categories, and its first file had decimal commas."""
    result, expected = load(SAVED / "file.json"), pd.read_csv(SAVED / "file_placed.csv")
    placed = result.assign(SAVED / "file.csv")
    assert placed["segment"].tolist() == expected["segment"].tolist()
    np.testing.assert_allclose(placed["distance"], expected["distance"], atol=1e-8)
    short = "id;spend;joined;mood;uses;area;member\n9;1.200;01/02/2022;agree;App;SOUTH;True\n"
    assert result.assign(io.StringIO(short))["distance"].item() == pytest.approx(1.375335279)
    assert (result.recipe["decimal"], result.recipe["dayfirst"]) == (",", True)


def test_a_version_2_file_reads_and_places_as_it_did():
    """It has a rating in words and a list of ticks."""
    placed = load(SAVED / "file_v2.json").assign(SAVED / "file.csv")
    expected = pd.read_csv(SAVED / "file_v2_placed.csv")
    assert placed["segment"].tolist() == expected["segment"].tolist()
    np.testing.assert_allclose(placed["distance"], expected["distance"], atol=1e-8)


def test_arguments_from_numpy_can_be_saved(tmp_path):
    file = io.StringIO(customers().to_csv(index=False))
    table = read_table(file, skip=np.array([5, 6]), header_row=np.int64(1), dayfirst=np.True_)
    assert reloaded(segment(table, k=3), tmp_path).recipe["skip"] == [5, 6]
