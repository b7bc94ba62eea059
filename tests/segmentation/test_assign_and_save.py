import io
import json

import numpy as np
import pandas as pd
import pytest

from seglab import load, segment
from tests.segmentation.customers import METHODS, SAVED, customers, groups, reloaded
from tests.segmentation.damaged_files import survives_loading


def test_assign_reproduces_labels_before_and_after_saving(each_method, tmp_path):
    table, again = customers(), reloaded(each_method, tmp_path)
    placed = each_method.assign(table)
    agreement = (placed["segment"] == each_method.labels).mean()
    assert agreement >= (0.99 if each_method.method == "hierarchical" else 1)
    assert placed["customer_id"].equals(table["customer_id"])
    pd.testing.assert_frame_equal(again.assign(table), placed, check_exact=True)
    assert again.model == each_method.model
    assert repr(again) == repr(each_method)
    for row in 0, 5, 9, 100:
        alone = again.assign(table.iloc[[row]])
        pd.testing.assert_frame_equal(alone, placed.iloc[[row]], check_exact=True)


def test_next_months_columns_may_read_as_other_types(each_method):
    table = customers(seed=1).drop(index=9)
    retyped = table.astype({"plan": float, "member": int, "age": object, "spend": str})
    retyped = retyped.rename(columns=str.upper).iloc[:, ::-1].assign(extra=1)
    pd.testing.assert_frame_equal(each_method.assign(retyped), each_method.assign(table))


@pytest.mark.filterwarnings("ignore::seglab.tables.reading.ReadingNote")
def test_a_later_file_is_read_like_the_first(tmp_path):
    table = customers().drop(columns="plan")
    first = table.to_csv(sep=";", decimal=",", date_format="%d/%m/%Y", index=False)
    result = segment(io.StringIO(first), columns=["age", "spend", "joined"], k=3)
    later = "customer_id;age;spend;joined\n123;45;1.200;01/02/2021\n"
    meant = pd.DataFrame(
        {"customer_id": ["123"], "age": 45, "spend": 1200, "joined": pd.Timestamp("2021-02-01")}
    )
    placed = reloaded(result, tmp_path).assign(io.StringIO(later))
    pd.testing.assert_frame_equal(placed, result.assign(meant))


def test_a_new_code_in_a_later_file_is_flagged():
    first = customers()[["age", "spend"]].assign(area=groups() + 1).to_csv(index=False)
    later = io.StringIO("age,spend,area\n25,20,1\n25,20,4b\n")
    assert segment(io.StringIO(first), k=3).assign(later)["unseen"].tolist() == ["", "area: 4b"]


def test_odd_rows_are_placed_and_flagged(each_method):
    new = customers().iloc[[3, 3, 3, 3]].reset_index(drop=True)
    new.loc[1, "plan"], new.loc[2, "spend"], new.loc[3, "age"] = "platinum", 1e9, np.nan
    placed = each_method.assign(new)
    assert placed["segment"].tolist() == [1, 1, 1, 1]
    assert placed["unseen"].tolist() == ["", "plan: platinum", "", ""]
    assert placed["far"].tolist() == [False, False, True, False]
    assert placed["missing"].tolist() == [0, 1, 0, 1]


def test_a_row_between_the_segments_is_far():
    result = segment(customers(), columns=["age", "spend"], k=3)
    assert result.assign(pd.DataFrame({"age": [25], "spend": [450]}))["far"].item()
    assert result.assign(customers(seed=2))["far"].mean() < 0.02


def test_a_missing_column_or_a_word_for_a_number_is_an_error(result):
    with pytest.raises(ValueError, match=r"lacks \['spend'\]"):
        result.assign(customers().drop(columns="spend"))
    with pytest.raises(ValueError, match="'spend' must be numeric, but row 0 holds 'lots'"):
        result.assign(customers().assign(spend="lots"))


@pytest.mark.parametrize("method", METHODS)
def test_the_file_holds_no_customer(method, tmp_path):
    table = customers()
    table.loc[0, ["age", "spend"]] = 85.125, 901.375  # alone in its corner of any map or tree
    result = segment(table, method=method, k=3)
    result.save(tmp_path / "s.json")
    text = (tmp_path / "s.json").read_text(encoding="utf-8")
    assert not any(word in text for word in [*table["customer_id"], "Smith", "Zebedee"])
    points = result.model.preparation.transform(table).to_numpy()[:, :2]
    saved = json.loads(text)
    for center in [s["center"] for s in saved["segments"]] + saved["rule"].get("centers", []):
        assert np.nanmin(np.abs(points - center[:2]).max(axis=1)) > 1e-6
    with pytest.raises(ValueError, match="holds no customers"):
        _ = load(tmp_path / "s.json").labels


def test_a_segment_of_one_is_not_saved(tmp_path):
    result = segment(pd.DataFrame({"x": [1.5, 1.6, 1.7, 9.5]}), k=2)
    with pytest.raises(ValueError, match="one member"):
        result.save(tmp_path / "s.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", METHODS)
def test_files_of_format_1_still_load(method):
    result = load(SAVED / f"{method}.json")
    assert (result.method, result.k, result.verdict) == (method, 3, "natural")
    assert result.assign(customers(120, seed=3))["segment"].tolist() == groups(120).tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (b"\x80\x04\x95 a pickle", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1, 2]", "not a segmentation"),
        (b'{"cells": []}', "not a segmentation"),
        (b'{"format": "seglab-segmentation", "version": 3}', "newer seglab"),
        (b'{"format": "seglab-segmentation", "version": 1}', r"damaged \(method"),
        ((SAVED / "som.json").read_bytes()[:900], "damaged"),
    ],
    ids=range(8),
)
def test_foreign_and_newer_files_are_refused(content, message, tmp_path):
    (tmp_path / "s.json").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        load(tmp_path / "s.json")


def test_a_damaged_file_is_refused_or_still_works(tmp_path):
    outcomes = [survives_loading(seed, tmp_path) for seed in range(200)]
    assert 100 < outcomes.count("refused") < 200


def test_assign_takes_one_customer(result):
    row = customers().iloc[3]
    for one in (row, row.to_dict()):
        placed = result.assign(one)
        assert placed["segment"].tolist() == [result.labels[3]]
        assert placed["customer_id"].tolist() == [row["customer_id"]]


@pytest.mark.parametrize(
    ("written", "returned"),
    [("Customer-ID", "customer_id"), ("customer.id", "customer_id"), ("Client No", "Client No")],
)
def test_assign_keeps_an_id_under_another_name(result, written, returned):
    table = customers().head(2).rename(columns={"customer_id": written})
    assert result.assign(table)[returned].equals(table[written])


def test_assign_returns_an_id_that_was_the_fitted_index():
    table = customers().set_index("customer_id")[["age", "spend"]]
    placed = segment(table, k=3).assign(io.StringIO(table.head(3).to_csv()))
    assert placed["customer_id"].tolist() == table.index[:3].tolist()


@pytest.mark.parametrize("counter", ["column_1", "Unnamed: 0"])
def test_a_named_id_beats_a_row_counter_before_it(counter):
    table = customers().reset_index(names=counter)
    assert segment(table, k=3).assign(table).columns[0] == "customer_id"


def test_arguments_forgive_case_and_rename_needs_a_mapping():
    result = segment(customers(), columns=["Age", "SPEND"], id="Customer ID", k=3)
    assert result.decisions.query("role == 'forms segments'").index.tolist() == ["age", "spend"]
    with pytest.raises(ValueError, match="by segment"):
        result.rename(["Young", "Middle", "Old"])


@pytest.mark.parametrize(
    ("name", "form"), [("Customer Name", "Ann {}"), ("client", "Ann{}"), ("to", "Ann{}@shop.test")]
)
def test_people_who_recur_are_not_saved_as_categories(name, form, tmp_path):
    people = [form.format(row % 20) for row in range(240)]
    result = segment(customers()[["age", "spend"]].assign(**{name: people}), k=3)
    result.save(tmp_path / "segments.json")
    assert "Ann" not in (tmp_path / "segments.json").read_text(encoding="utf-8")
    assert "rfm" in result.notes[-1]


@pytest.mark.parametrize("form", ["${:,.2f}", "{:.1f}%"])
def test_amounts_held_as_text_are_read_as_in_a_file(form):
    table = customers()[["age"]].assign(paid=(customers()["spend"] * 30).map(form.format))
    result, meant = segment(table, k=3), table["paid"].str.replace("[$,%]", "", regex=True)
    assert result.labels.equals(segment(table.assign(paid=meant.astype(float)), k=3).labels)
    assert result.assign(table)["segment"].equals(result.labels)


def test_text_that_may_have_either_decimal_mark_is_refused():
    table = customers()[["age"]].assign(paid=(customers()["spend"] * 30).map("{:,.0f}".format))
    with pytest.raises(ValueError, match="'paid' must be numeric.*decimal or a thousands mark"):
        segment(table, k=3)


def test_dates_held_as_text_are_not_taken_for_ids():
    days = pd.date_range("2020", periods=240).strftime("%Y-%m-%d")
    result = segment(customers()[["age", "spend"]].assign(seen=days), k=(2, 4))
    assert result.decisions.loc["seen", ["role", "treatment"]].tolist() == ["describes", "a date"]
    assert any(reason.startswith("Of 2 or 4 segments") for reason in result.reasons)
