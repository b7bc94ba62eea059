"""LatentClass against numbers from elsewhere: poLCA, scikit-learn, SciPy and direct formulas."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats
from sklearn.mixture import GaussianMixture

from seglab import LatentClass, datasets


@pytest.fixture(scope="module")
def consumers():
    table = datasets.load_consumers().drop(columns="Segment")
    return table.assign(**{c: table[c] < table[c].median() for c in ["age", "income", "kids"]})


@pytest.mark.parametrize(
    ("n_classes", "log_likelihood", "bic", "n_parameters"),
    [
        (1, -1151.014, 2336.250, 6),
        (2, -1097.918, 2269.984, 13),
        (3, -1092.345, 2298.767, 20),
        (4, -1087.897, 2329.796, 27),
    ],
)
def test_consumers_match_polca_for_any_seed(
    consumers, n_classes, log_likelihood, bic, n_parameters
):
    for seed in range(5):
        model = LatentClass(n_classes, random_state=seed).fit(consumers)
        assert model.log_likelihood_ == pytest.approx(log_likelihood, abs=1e-3)
        assert model.bic_ == pytest.approx(bic, abs=1e-3)
        assert model.aic_ == pytest.approx(2 * n_parameters - 2 * log_likelihood, abs=2e-3)
        assert model.n_parameters_ == n_parameters


@pytest.mark.parametrize(
    ("file", "n_columns", "n_classes", "log_likelihood", "bic", "n_parameters", "g_squared"),
    [
        ("reference/carcinoma.csv", 7, 2, -317.2568, 706.0739, 15, 62.3654),
        ("reference/carcinoma.csv", 7, 3, -293.7050, 697.1357, 23, 15.2617),
        ("reference/carcinoma.csv", 7, 4, -289.2858, 726.4629, 31, 6.4235),
        ("reference/values.csv", 4, 2, -504.4677, 1057.3128, 9, 2.7199),
        ("reference/gss82.csv", 4, 3, -2754.5454, 5650.9257, 20, 21.8920),
        ("reference/election.csv", 12, 3, -21311.5357, 43446.6604, 110, None),
        ("samples/mcdonalds.csv", 11, 4, -7111.1081, 14564.4414, 47, None),
    ],
)
def test_published_examples_match_polca_for_any_seed(
    shared, file, n_columns, n_classes, log_likelihood, bic, n_parameters, g_squared
):
    table = pd.read_csv(shared(file)).iloc[:, :n_columns]
    for seed in range(3):
        model = LatentClass(n_classes, random_state=seed).fit(table)
        assert model.log_likelihood_ == pytest.approx(log_likelihood, abs=2e-4)
        assert model.bic_ == pytest.approx(bic, abs=2e-4)
        assert model.n_parameters_ == n_parameters
        if g_squared is not None:
            assert model.g_squared_ == pytest.approx(g_squared, abs=2e-4)


def test_continuous_columns_match_scikit_learns_diagonal_mixture():
    rng = np.random.default_rng(0)
    centers = np.array([[0, 0], [4, 1], [1, 5]])
    X = (centers[rng.choice(3, 600, p=[0.5, 0.3, 0.2])] + rng.normal(size=(600, 2))) * [1, 1000]
    peer = GaussianMixture(
        3, covariance_type="diag", tol=1e-12, reg_covar=0, max_iter=5000, n_init=5, random_state=0
    ).fit(X)
    order = np.argsort(-peer.weights_)
    model = LatentClass(3, continuous=[0, 1]).fit(X)
    assert model.bic_ == pytest.approx(peer.bic(X), abs=1e-4)
    np.testing.assert_allclose(model.means_.T, peer.means_[order], rtol=1e-3)
    np.testing.assert_allclose(model.variances_.T, peer.covariances_[order], rtol=1e-3)
    np.testing.assert_allclose(model.predict_proba(X), peer.predict_proba(X)[:, order], atol=1e-4)
    np.testing.assert_allclose(model.score_samples(X), peer.score_samples(X), atol=1e-3)


def test_mixed_incomplete_weighted_rows_match_a_general_optimiser():
    rng = np.random.default_rng(1)
    group = rng.integers(2, size=300)
    X = np.column_stack([rng.random((300, 3)) < 0.25 + 0.5 * group[:, None], rng.normal(2 * group)])
    X[rng.random(X.shape) < 0.15] = np.nan
    weights = rng.uniform(0.5, 2, 300)

    def minus_log_likelihood(free):
        shares = special.softmax([0, free[0]])
        total = 0
        for share, part in zip(shares, free[1:].reshape(2, 5), strict=True):
            items = stats.bernoulli.pmf(X[:, :3], special.expit(part[:3]))
            density = stats.norm.pdf(X[:, 3], part[3], np.exp(part[4]))
            total = total + share * np.nanprod(np.column_stack([items, density]), axis=1)
        return -weights @ np.log(total)

    best = optimize.minimize(minus_log_likelihood, [0, -1, -1, -1, 0, 0, 1, 1, 1, 2, 0])
    model = LatentClass(2, continuous=[3]).fit(X, sample_weight=weights)
    assert model.log_likelihood_ == pytest.approx(-best.fun, abs=1e-5)
    assert model.log_likelihood_ == pytest.approx(weights @ model.score_samples(X))
    assert model.n_parameters_ == len(best.x)
    assert np.isnan(model.g_squared_)


def test_a_plain_step_is_bayes_rule_and_weighted_averages(consumers):
    model = LatentClass(3, n_init=1, accelerate=False, max_iter=1)
    start, after = model.steps(consumers)
    membership = model.adopt(start).predict_proba(consumers)
    model.adopt(after)
    order = np.argsort(membership.mean(axis=0))[model.shares_.to_numpy().argsort().argsort()]
    membership = membership[:, order]
    np.testing.assert_allclose(model.shares_, membership.mean(axis=0))
    for (column, answer), probabilities in model.probabilities_.iterrows():
        expected = (consumers[column] == answer) @ membership / membership.sum(axis=0)
        np.testing.assert_allclose(probabilities, expected)


def test_one_class_statistics_are_the_tests_of_independence():
    counts = np.array([[30, 10, 5], [8, 20, 27]])
    cells = pd.DataFrame(product("ab", "xyz"), columns=["row", "column"])
    model = LatentClass(1).fit(cells, sample_weight=counts.ravel())
    pearson = stats.chi2_contingency(counts)
    residuals = model.bivariate_residuals()
    assert residuals.loc["row", "column"] == pytest.approx(pearson.statistic / pearson.dof)
    assert residuals.loc["column", "row"] == residuals.loc["row", "column"]
    ratio_test = stats.chi2_contingency(counts, lambda_="log-likelihood")
    assert model.g_squared_ == pytest.approx(ratio_test.statistic)


def test_residuals_point_at_the_pair_that_classes_do_not_explain():
    rng = np.random.default_rng(2)
    table = pd.DataFrame(rng.random((2000, 7)) < rng.choice([0.1, 0.9], (2000, 1)))
    table[1] = table[0].where(rng.random(2000) < 0.7, table[1])
    residuals = LatentClass(2).fit(table).bivariate_residuals()
    assert (
        residuals.loc[0, 1] == residuals.max(axis=None) > 4 > residuals.loc[2:, 2:].max(axis=None)
    )


def test_relative_entropy_matches_its_definition(consumers):
    model = LatentClass(3).fit(consumers)
    doubt = stats.entropy(model.predict_proba(consumers), base=3, axis=1).mean()
    assert model.relative_entropy_ == pytest.approx(1 - doubt)
