import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_array_equal

from seglab import Agglomerative, Divisive, datasets
from seglab.labs import DendrogramLab
from seglab.plots.style import group_color
from tests.labs.sweep import point, sweep

pytestmark = pytest.mark.filterwarnings("error")


def model_matches_the_picture(lab):
    assert lab.model.labels_.max() + 1 == lab.state
    assert lab.controls["Groups"].value == min(lab.state, 12) or lab.screen.notice
    if lab.state <= 12:
        drawn = {to_hex(line.get_color()): len(line.get_xdata()) for line in lab.plane.lines}
        sizes = np.bincount(lab.model.labels_)
        assert drawn == {to_hex(group_color(group)): size for group, size in enumerate(sizes)}


@pytest.mark.parametrize(
    "table",
    [None, datasets.load_consumers(), [[1.5], [1.5], [4.0]], [[2.5, 3.5]]],
    ids=["shoppers", "mixed columns", "repeats", "one row"],
)
def test_every_control_to_its_ends(table):
    assert sweep(DendrogramLab(table), model_matches_the_picture) == {}


def test_opens_on_the_lessons_tree_and_keeps_the_count_across_linkages():
    lab = DendrogramLab()
    ward = lab.model
    assert_array_equal(ward.labels_, Agglomerative(5).fit_predict(lab.data))
    lab.controls["Linkage"].value = "divisive"
    assert_array_equal(lab.model.labels_, Divisive(5).fit_predict(lab.data))
    assert ward.linkage == "ward" and ward.n_clusters_ == 5


def test_the_cut_follows_the_pointer():
    lab = DendrogramLab()
    for height, n_groups in [(300, 3), (400, 2), (9999, 1), (100, 5)]:
        point(lab, lab.branches, (50, 150), (50, height))
        assert lab.model.n_clusters_ == lab.controls["Groups"].value == n_groups
    assert lab.branches.lines[0].get_ydata()[0] == pytest.approx(100)
    point(lab, lab.branches, (50, 150), (50, -5))
    assert lab.position == 0 and "still alone" in lab.screen.caption
    point(lab, lab.plane, (50, 50))
    assert lab.position == 0
    lab.controls["Cut at the longest gap"].click()
    assert lab.model.n_clusters_ == 5


def test_each_step_is_one_merge():
    lab = DendrogramLab([[0], [1], [5], [7]], linkage="single")
    assert [lab.go_to(frame).model.labels_.tolist() for frame in range(4)] == [
        [0, 1, 2, 3],
        [0, 0, 1, 2],
        [0, 0, 1, 1],
        [0, 0, 0, 0],
    ]
    assert lab.screen.caption == "One group. Last merge at 4."


def test_standardizing_undoes_a_change_of_units():
    X = datasets.load_shopping().iloc[:, -2:]
    lab = DendrogramLab(X * [1000, 1], standardize=True)
    assert_array_equal(lab.model.labels_, Agglomerative(5).fit_predict(X / X.std()))


def test_bad_and_large_tables_are_explained():
    holed = pd.DataFrame({"age": [1.5, np.nan, 3], "town": list("abc")})
    lab = DendrogramLab(holed.assign(empty=np.nan))
    assert lab.data.to_dict() == {"age": {0: 1.5, 2: 3}} and "gap in age: 1." in lab.screen.caption
    assert {name.get_text() for name in lab.branches.get_xticklabels()} == {"0", "2"}
    assert "'town' must be numeric" in DendrogramLab(holed, columns=["town"]).screen.problem
    with pytest.raises(ValueError, match=r"columns names \['income'\]"):
        DendrogramLab(holed, columns=["income"])
    lab = DendrogramLab(np.random.default_rng(0).normal(size=(6000, 2)))
    assert "sample of 5,000" in lab.screen.caption and len(lab.states) == 200
