import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import scale

from seglab.columns.preparation import prepare
from seglab.columns.scaling import choose_scale

rng = np.random.default_rng(0)
SPEND = rng.lognormal(4, 1, 1000)


def test_plain_columns_are_standardised():
    X = rng.random((200, 3)) * [1, 100, 1e6]
    assert np.allclose(prepare(X).transform(X), scale(X))


@pytest.mark.parametrize(
    ("values", "logged", "clumps"),
    [
        (SPEND, True, False),
        (SPEND * (rng.random(1000) < 0.5), True, False),
        (np.where(rng.random(1000) < 0.5, SPEND.round(-1), SPEND), True, False),
        (np.r_[rng.normal(5e4, 1e4, 999), 666_666], False, False),
        (np.r_[rng.normal(5, 1, 900), rng.normal(20, 1, 100)], False, True),
        (rng.lognormal(np.repeat([2, 4, 6], [600, 300, 100]), 0.2), True, True),
        (rng.normal(np.repeat([20, 40], 500), 1.5).round(), False, True),
        (rng.choice(5, 1000, p=[0.45, 0.03, 0.02, 0.05, 0.45]), False, False),
    ],
    ids=["tail", "zeros", "round prices", "typo", "small group", "tiers", "rounded", "ratings"],
)
def test_tails_are_logged_and_groups_are_not(values, logged, clumps):
    how = choose_scale(values)[1]
    assert ("logged" in how, "clumps" in how) == (logged, clumps)


def test_yes_no_items_weigh_less_than_numbers():
    table = pd.DataFrame({"x": SPEND, "half": np.arange(1000) % 2, "rare": np.arange(1000) < 10})
    variances = prepare(table).transform(table).var(ddof=0)
    weight = variances.groupby(lambda name: name.split(":")[0]).sum()
    assert weight.to_dict() == pytest.approx({"x": 1, "half": 0.5, "rare": 0.0198})


def test_each_stated_override_changes_its_decision():
    table = pd.DataFrame({"spend": SPEND, "age": rng.random(1000), "area": rng.choice(3, 1000)})
    before = prepare(table).decisions
    for name, override in before["override"].items():
        after = prepare(table, **eval(f"dict({override})")).decisions
        assert after.loc[name, "treatment"] != before.loc[name, "treatment"]
