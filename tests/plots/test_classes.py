from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.stats import norm

from seglab import LatentClass, datasets, plots


@pytest.fixture
def ax():
    return Figure().add_subplot()


def labels(ticks):
    return [tick.get_text() for tick in ticks]


def test_profiles_show_the_models_probabilities(ax):
    table = datasets.load_consumers()[["age", "gender", "ownHome", "Segment"]]
    model = LatentClass(2, continuous=["age"], n_init=5).fit(table)
    assert plots.class_profiles(model, ax, names=["$young$", "_old"]) is ax
    lines = labels(ax.get_yticklabels())
    assert lines[:4] == [
        "age above average",
        "gender: Male",
        "ownHome: ownYes",
        "Segment: Moving up",
    ]
    for k, line in enumerate(ax.lines):
        above = norm.sf(
            table.age.mean(), model.means_.loc["age", k], model.variances_.loc["age", k] ** 0.5
        )
        male = model.probabilities_.loc[("gender", "Male"), k]
        assert line.get_xdata()[:2] == pytest.approx([above, male])
    assert [text.split()[0] for text in labels(ax.get_legend().get_texts())] == [
        r"\$young\$",
        "_old",
    ]


def test_profiles_of_continuous_columns_alone(ax):
    model = LatentClass(2, continuous=[0]).fit([[0.0], [1], [10], [11]])
    assert plots.class_profiles(model, ax).lines[0].get_xdata().round(2).tolist() == [0]


def test_a_long_profile_keeps_the_answers_that_differ_most(ax):
    rng = np.random.default_rng(0)
    X = rng.random((400, 50)) < 0.5
    X[:, 45:] = X[:, [45]]
    plots.class_profiles(LatentClass(2, n_init=10).fit(X), ax, most_lines=5)
    assert labels(ax.get_yticklabels()) == [f"{j}: True" for j in range(45, 50)]
    assert "5 lines of 50" in ax.get_xlabel()


def test_summary_is_in_original_units_and_skips_missing_values(ax):
    table = pd.DataFrame(
        {
            "$spend$": pd.array([1000, 3000, None, 8000], "Int64"),
            "plan": ["a", "b", None, None],
            "same": 1.0,
            "empty": np.nan,
            "joined": pd.Timestamp("2020-01-01"),
        },
        index=[7, 7, 3, 1],
    )
    plots.group_summary(table, ["x", "x", "y", "y"], ax)
    assert labels(ax.get_yticklabels()) == [r"\$spend\$", "plan: b", "same"]
    assert labels(ax.get_xticklabels()) == ["x\nn = 2", "y\nn = 2", "All\nn = 4"]
    assert labels(ax.texts) == ["2,000", "8,000", "4,000", "50%", "", "50%", "1", "1", "1"]
    assert np.sign(ax.images[0].get_array()).tolist() == [[-1, 1, 0], [0, 0, 0], [0, 0, 0]]
    ax.figure.draw_without_rendering()


def test_summary_copes_with_ids_and_refuses_what_it_cannot_draw(ax):
    table = pd.DataFrame({"id": [f"c{i}" for i in range(500)], "age": range(500)})
    towns = {f"town {n}": [f"t{i % n}" for i in range(500)] for n in (10, 11, 12, 40)}
    plots.group_summary(table.assign(**towns), table.age > 250, ax)
    assert not any(text.startswith(("id", "town 40")) for text in labels(ax.get_yticklabels()))
    assert ax.get_xlabel().endswith("Not shown: id, town 40")
    assert len(ax.get_yticks()) == 30 and "age" in labels(ax.get_yticklabels())
    with pytest.raises(ValueError, match="50 groups do not fit"):
        plots.group_summary(table, table.age % 50)
    with pytest.raises(ValueError, match="there are 500 rows"):
        plots.group_summary(table, [0, 1])


def test_summary_matches_a_series_of_labels_by_index(ax):
    table = pd.DataFrame({"age": [20, 30, 70]}, index=["Ann", "Bo", "Cy"])
    plots.group_summary(table, pd.Series({"Cy": 1, "Ann": 0, "Bo": 0}), ax)
    assert labels(ax.texts) == ["25.0", "70.0", "40.0"]
    with pytest.raises(ValueError, match="index in another order"):
        plots.group_summary(table.reset_index(drop=True)[::-1], pd.Series([0, 0, 1]), ax)


def test_summary_averages_numbers_held_as_objects_and_leaves_out_text_ids(ax):
    table = pd.DataFrame(
        {
            "customer": [f"C{row:03}" for row in range(40)],
            "spend": [Decimal(10), Decimal(30)] * 20,
            "visits": pd.Series([2, 4] * 20, dtype=object),
        }
    )
    plots.group_summary(table, [0, 1] * 20, ax)
    assert labels(ax.texts) == ["10.0", "30.0", "20.0", "2.0", "4.0", "3.0"]


def test_summary_does_not_colour_a_constant_column(ax):
    plots.group_summary(pd.DataFrame({"rate": [0.1] * 7}), [0, 0, 0, 1, 1, 1, 1], ax)
    assert not ax.images[0].get_array().any()


def test_a_class_without_a_name_is_still_called_a_class(ax):
    model = LatentClass(2, n_init=2).fit([["a"] * 3] * 3 + [["b"] * 3])
    plots.class_profiles(model, ax, names={1: "Rare"})
    assert labels(ax.get_legend().get_texts()) == ["Class 0 (75%)", "Rare (25%)"]
    with pytest.raises(ValueError, match="same columns"):
        plots.class_profiles(model, ax, like=LatentClass(1).fit([["a"], ["b"]]))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.class_profiles(LatentClass()), "not fitted"),
        (lambda: plots.bic_curve([3.0, 2.0]), "number of classes"),
        (lambda: plots.bic_curve({}), "number of classes"),
        (lambda: plots.group_summary([[1], [np.inf]], [0, 1]), "Row 1, column 0 is infinite"),
        (lambda: plots.group_summary(pd.Series([[1], [2]]), [0, 1]), "cannot be categories"),
    ],
)
def test_what_cannot_be_drawn_is_explained(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
