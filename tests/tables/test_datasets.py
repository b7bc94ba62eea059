import runpy

import pandas as pd
import pytest

from seglab import datasets


def test_the_shoppers_are_what_their_script_draws():
    script = runpy.run_path(str(datasets.bundled_folder("data") / "simulate_shopping.py"))
    pd.testing.assert_frame_equal(script["simulate"](), datasets.load_shopping())


def test_the_real_data_matches_its_published_figures():
    applications = datasets.load_credit_applications()
    assert applications["card"].value_counts().to_dict() == {"yes": 1023, "no": 296}
    assert (applications["age"] < 1).sum() == 7
    log = datasets.load_cdnow()
    assert (len(log), log["customer_id"].nunique()) == (6919, 2357)
    assert log["dollars"].sum() == pytest.approx(244_091.94)


def test_a_path_loads_the_classic_file(shared):
    shoppers = datasets.load_shopping(shared("reference/shopping_data.csv"))
    assert shoppers.columns.equals(datasets.load_shopping().columns)
    assert shoppers["Annual Income (k$)"].sum() == 12_112
    applications = shared("reference/Credit_Card_Applications.csv")
    assert datasets.load_credit_applications(applications).shape == (690, 16)
