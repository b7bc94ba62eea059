"""A seeded slice of tests/benchmarks/bench_verdicts.py, and the measures behind a verdict."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from seglab.analysis.evidence import weigh_evidence
from seglab.analysis.reference import no_cluster_reference
from seglab.analysis.separation import separation
from seglab.analysis.stability import segment_stability
from seglab.analysis.verdict import Trial
from seglab.columns.preparation import prepare
from tests import simulated


@pytest.mark.parametrize("kind", simulated.NO_CLUSTERS)
def test_data_with_no_clusters_is_not_natural(kind):
    table = simulated.NO_CLUSTERS[kind](np.random.default_rng(1), 250, 3)
    assert weigh_evidence(table, range(2, 5), n_resamples=8).verdict != "natural"


@pytest.mark.parametrize(("place", "kind"), list(enumerate(simulated.PLANTED)))
def test_planted_groups_are_natural_with_the_right_k(place, kind):
    rng, k = np.random.default_rng(place), [8, 2, 3, 4, 5, 6, 7, 3][place % 8]
    table = simulated.PLANTED[kind](rng, simulated.memberships(rng, 400, k, unequal=True), 3)
    evidence = weigh_evidence(table, range(2, k + 2), n_resamples=8, n_references=5)
    assert (evidence.k, evidence.verdict) == (k, "natural")


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_filling_gaps_makes_no_group_of_its_own(share):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 5)) + np.repeat([[0], [12]], 100, axis=0))
    evidence = weigh_evidence(table.mask(rng.random(table.shape) < share))
    assert (evidence.k, evidence.verdict) == (2, "natural")
    assert np.ptp(np.sign(evidence.rows.filled), axis=1).mean() < 0.02


def test_a_long_cloud_is_reproducible_and_a_round_one_constructed():
    cloud = np.random.default_rng(0).normal(size=(400, 6))
    assert weigh_evidence(cloud + 2 * cloud[:, :1], k=2).verdict == "reproducible"
    assert weigh_evidence(cloud, k=4).verdict == "constructed"


def test_splitting_a_real_group_is_not_natural_and_disagreement_is_told():
    rng = np.random.default_rng(0)
    centers = np.array([[0, 0], [9, 9], [60, 60], [69, 69]])
    evidence = weigh_evidence(centers.repeat(80, axis=0) + rng.normal(size=(320, 2)))
    assert evidence.k == 4 and "natural" not in evidence.table.loc[5:, "verdict"].tolist()
    assert "silhouette prefers 2" in evidence.reasons[-1]


def test_the_halves_of_a_bell_curve_lie_as_far_apart_as_theory_says():
    x = stats.norm.ppf(np.linspace(0, 1, 20_001)[1:-1])
    expected = 2 * stats.halfnorm.mean() / stats.halfnorm.std()
    assert separation(x[:, None], x > 0).min() == pytest.approx(expected, abs=0.01)


def test_a_category_alone_opens_no_gap():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=400), "sex": ["f", "m"] * 200})
    preparation = prepare(table)
    points, labels = preparation.transform(table), table["sex"] == "f"
    assert (
        separation(points, labels).min() > 10 > 0.5 > separation(points, labels, preparation).min()
    )


def test_stability_ignores_numbering_and_matches_one_to_one():
    labels = np.repeat([0, 1, 2], 4)
    scores = segment_stability(labels, [(labels + 1) % 3, np.minimum(labels, 1)])
    assert scores[0].tolist() == [1, 1, 1] and sorted(scores[1]) == [0, 0.5, 1]


def test_the_reference_keeps_skew_correlation_and_yes_no_columns():
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(3000, 1)) + rng.normal(size=(3000, 3))
    table = pd.DataFrame({"x": np.exp(cloud[:, 0] / 6), "y": cloud[:, 1], "z": cloud[:, 2] > 1})
    real, twin = prepare(table).transform(table), no_cluster_reference(table)
    assert set(twin["z: True"]) == {0, 1}
    assert np.allclose(twin.mean(), real.mean(), atol=0.06)
    assert np.allclose(twin.skew(), real.skew(), atol=0.2) and real["x"].skew() > 0.5
    assert np.allclose(twin.corr(), real.corr(), atol=0.06)


def test_a_close_call_shows_enough_digits_to_tell():
    trial = Trial(np.repeat([0, 1], 50), np.ones((20, 2)), 4.23, np.array([2.6, 2.7]))
    assert "4.23 standard" in trial.reasons[0] and "more than 4.20" in trial.reasons[0]
