import numpy as np
import pandas as pd
import pytest

from seglab import LatentClass, datasets
from seglab.labs import LatentClassLab
from tests.labs.sweep import point, sweep


@pytest.fixture
def lab():
    return LatentClassLab()


def shows_its_model(lab):
    model = lab.model
    assert len(model.shares_) == lab.controls["Classes"].value
    assert model.score_samples(lab.data).sum() == pytest.approx(lab.state.log_likelihood)
    assert f"BIC {model.bic_:,.1f}" in lab.screen.caption
    drawn = [text.get_text() for text in lab.profiles.texts]
    assert drawn == ["Share", *(f"{share:.0%}" for share in model.shares_)]


def test_every_setting_shows_its_model(lab):
    table = datasets.load_consumers().drop(columns="Segment")
    assert lab.model.to_dict() == LatentClass(3, continuous=["age", "income"]).fit(table).to_dict()
    assert sweep(lab, shows_its_model) == {}


def test_median_splits_give_the_known_bics(lab):
    lab.controls["Split numbers at the median"].value = True
    known = [2336.250, 2269.984, 2298.767, 2329.796]
    assert [lab.bics[k] for k in range(1, 5)] == pytest.approx(known, abs=1e-3)

    lab.controls["Classes"].value = 4
    endings = set()
    for _ in range(12):
        lab.controls["New start"].click()
        endings.add("short of the best" in lab.screen.caption)
    assert endings == {True, False}


def test_clicks_choose_the_classes_and_the_round(lab):
    earlier = lab.model
    point(lab, lab.bic, (2.2, lab.bics[2]), (3.9, lab.bics[2]))
    assert lab.model.n_classes == 4 and len(earlier.shares_) == 3
    point(lab, lab.climb, (2, 10))
    assert lab.model.n_iter_ == 2


def test_classes_keep_their_numbers_through_a_run(lab):
    lab.controls["New start"].click()
    orders = {tuple(lab.model_at(state).order_) for state in lab.states}
    assert len(orders) == 1


def test_own_table_loses_its_ids_and_too_many_classes_get_a_message():
    rng = np.random.default_rng(0)
    answers = rng.random((6000, 3)) < rng.choice([0.1, 0.9], (6000, 1))
    table = pd.DataFrame(answers, columns=["$a$", "<b>", 3]).mask(rng.random((6000, 3)) < 0.1)
    lab = LatentClassLab(table.assign(customer_id=range(6000), seen=pd.Timestamp(0)), 2)
    assert list(lab.data) == ["$a$", "<b>", 3] and "sample of 5,000" in lab.screen.caption
    assert "cannot identify 6 classes" in sweep(lab, shows_its_model)["Classes", 6]


def test_a_wide_table_shows_the_same_lines_in_every_frame():
    rng = np.random.default_rng(0)
    lab = LatentClassLab(rng.random((100, 25)) < rng.choice([0.3, 0.7], (100, 1)), 2)
    lines = [[t.get_text() for t in lab.go_to(at).profiles.get_yticklabels()] for at in (0, -1)]
    assert lines[0] == lines[1] and len(lines[0]) == 16


def test_a_column_that_a_median_cannot_split_in_two_still_shows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(60, 5))).assign(spend=[0] * 40 + [*range(1, 21)])
    lab = LatentClassLab(table, 2)
    lab.controls["Split numbers at the median"].value = True
    assert lab.data["spend"].value_counts().tolist() == [40, 20]
