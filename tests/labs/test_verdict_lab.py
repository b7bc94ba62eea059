import numpy as np
import pandas as pd
import pytest

from seglab import datasets
from seglab.labs import VerdictLab
from tests.labs.sweep import sweep


def shows_its_model(lab):
    model, trial = lab.model, lab.state.trials[lab.state.k]
    assert model.k == lab.controls["Segments"].value
    assert lab.screen.caption.startswith(model.verdict.capitalize())
    assert model.evidence["separation"].item() == pytest.approx(trial.separation)


def test_every_setting_shows_the_verdict_of_its_model():
    assert not sweep(VerdictLab(), shows_its_model)


def test_sliding_the_groups_together_passes_through_all_three_verdicts():
    lab, verdicts = VerdictLab(), []
    for gap in (8, 6, 3, 0):
        lab.controls["Gap"].value = gap
        verdicts.append(lab.model.verdict)
    assert verdicts == ["natural", "natural", "reproducible", "constructed"]


@pytest.mark.parametrize("n_groups", [2, 5])
def test_the_gap_is_the_distance_between_neighbours(n_groups):
    lab = VerdictLab(k=n_groups, gap=8)
    lab.controls["Planted groups"].value = n_groups
    centers = lab.data.groupby(lab.model.labels).mean().to_numpy()
    assert np.linalg.norm(centers[1:] - centers[0], axis=1).min() == pytest.approx(8, abs=0.5)


def test_a_mixed_table_of_your_own_with_gaps():
    table = datasets.load_consumers().drop(columns="Segment")
    table.loc[::9, "income"] = np.nan
    lab = VerdictLab(table, k=2)
    assert "Gap" not in lab.controls and len(lab.model.labels) == 300
    shows_its_model(lab)


def test_too_few_rows_get_a_message():
    assert "smaller k" in VerdictLab(pd.DataFrame({"age": [20.5, 31.0, 47.0]}), k=5).screen.problem
