import numpy as np
import pandas as pd
import pytest

from seglab import datasets, rank_unusual
from seglab.labs import UnusualLab
from tests.labs.sweep import point, sweep


@pytest.fixture
def lab():
    return UnusualLab()


def test_it_flags_the_top_of_rank_unusual(lab):
    applications = datasets.load_credit_applications().drop(columns=["expenditure", "share"])
    top = rank_unusual(applications, ignore=["card"]).head(40)
    assert lab.flagged["reasons"].equals(top["reasons"])
    assert lab.flagged.drop(columns="reasons").to_dict() == applications.loc[top.index].to_dict()
    assert [name.get_text() for name in lab.map.get_legend().texts] == ["Approved", "Refused"]
    assert not any(name.startswith(("card", "CustomerID")) for name in lab.data)


def test_every_setting_flags_the_highest_scores(lab):
    def check(lab):
        som, flags = lab.model, lab.state
        assert flags.sum() >= round(13.19 * lab.controls["Flag the top (%)"].value)
        scores = {"mid": som.u_matrix().ravel()[som.labels_], "distance": som.distances(lab.data)}
        if (score := scores.get(lab.controls["Rank by"].value)) is not None:
            assert score[flags].min() > score[~flags].max()

    assert not sweep(lab, check)
    lab.controls["Flag the top (%)"].value = 0
    assert lab.flagged.empty


def test_a_click_lists_the_cell(lab):
    for cell in (lab.model.hit_counts().argmax(), lab.model.hit_counts().argmin()):
        point(lab, lab.map, lab.model.positions_.reshape(-1, 2)[cell] + 0.3)
        assert sorted(lab.selected.index) == np.flatnonzero(lab.model.labels_ == cell).tolist()
        ids = [int(row[1]) for row in lab.screen.table[1:]]
        assert ids == lab.selected["CustomerID"].tolist()
    assert lab.screen.caption.endswith("which is empty.")


def test_a_new_map_says_how_many_flags_survive():
    lab = UnusualLab(rank_by="mid")
    before = set(lab.flagged.index)
    assert len(before) > 40 and "with ties" in lab.screen.caption
    lab.controls["New map"].click()
    assert f"{len(before & set(lab.flagged.index))} of the {len(before)}" in lab.screen.notice


def test_a_mixed_table_with_gaps_and_an_odd_index():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "score": pd.array([*rng.integers(10, size=98), None, 900], dtype="Int64"),
            7: rng.choice(["a", "b", "c", None], 100),
            "joined": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(99, size=100), "D"),
            "reasons": pd.array(rng.random(100) < 0.5, dtype="boolean"),
            "empty": np.nan,
        },
        index=["same"] * 99 + ["odd"],
    )
    lab = UnusualLab(table, top=2)
    assert "odd" in lab.flagged.index and lab.screen.table[0][:2] == ["", "row"]
    assert lab.data.min().min() == 0 and lab.data.max().max() == pytest.approx(1)


def test_a_label_must_be_a_column_with_few_values():
    applications = datasets.load_credit_applications()
    with pytest.raises(ValueError, match=r"names \['fraud'\]"):
        UnusualLab(applications, "fraud")
    assert "different values" in UnusualLab(applications, "age").screen.problem


def test_the_classic_file(shared):
    table = datasets.load_credit_applications(shared("reference/Credit_Card_Applications.csv"))
    lab = UnusualLab(table, "Class", top=5)
    sources = dict.fromkeys(name.split(":")[0] for name in lab.data)  # codes are spelt out
    assert len(lab.flagged) == 34 and list(sources) == [f"A{n}" for n in range(1, 15)]
