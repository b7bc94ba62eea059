import numpy as np
import pandas as pd
import pytest

from seglab import SOM, datasets
from seglab.labs import ColorMapLab
from tests.labs.sweep import point, sweep


def test_it_opens_on_the_map_that_fit_gives():
    fitted = SOM((40, 40), init="random").fit(datasets.load_colors())
    np.testing.assert_array_equal(ColorMapLab().model.weights_, fitted.weights_)


def test_every_setting_reaches_the_model():
    def check(lab):
        som, value = lab.model, lambda label: lab.controls[label].value
        assert som.weights_.shape == (value("Cells a side"), value("Cells a side"), 3)
        assert (som.sigma, som.learning_rate) == (value("Starting radius"), value("Learning rate"))
        assert (som.topology, som.mode) == (value("Grid"), value("Learning"))
        assert -1e-9 <= som.weights_.min() <= som.weights_.max() <= 1 + 1e-9

    assert not sweep(ColorMapLab(side=10), check)


def test_colours_can_be_left_out_and_added():
    lab = ColorMapLab(side=10)
    for swatch in range(8):
        point(lab, lab.palette, (swatch, 0))
    assert lab.data.index.tolist() == ["purple"] and "at least one" in lab.screen.notice
    lab.controls["New colour"].value = "#ff00ff"
    for _ in range(9):
        lab.controls["Add colour"].click()
    assert "room for 16" in lab.screen.notice
    assert lab.model.quantization_error([[1, 0, 1]]) < 0.01


def test_a_click_beside_the_swatches_changes_nothing():
    lab = ColorMapLab(side=4)
    for spot in [(7.499, 1.499), (3, 1)]:
        point(lab, lab.palette, spot)
    assert len(lab.data) == 8


@pytest.mark.parametrize("shape", [(1, 3), (5, 1), (300, 2), (2500, 6)])
def test_any_numeric_table_is_mapped_in_its_own_units(shape):
    table = pd.DataFrame(np.random.default_rng(0).normal(500, 20, shape)).add_prefix("$x$")
    lab = ColorMapLab(table, side=6)
    assert "Red shows $x$0." in lab.screen.caption
    assert ("sample" in lab.screen.caption) == (len(table) > 2000)
    assert lab.model.quantization_error(table) < 40
