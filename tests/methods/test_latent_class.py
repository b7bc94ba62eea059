"""LatentClass's invariants, and its behaviour on awkward input."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.utils import estimator_checks

from seglab import LatentClass
from seglab.columns.checks import as_table
from seglab.fast import people
from seglab.methods.latent_class import NotIdentifiedError

MEASURED = ["x", "y"]


def planted(seed, n=300, shares=(0.5, 0.3, 0.2), gap=2.5, missing=0.05):
    """Five questions and two measurements, with each row's true class."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), n, p=shares)
    table = pd.DataFrame({"x": rng.normal(gap * truth), "y": rng.normal(gap * (truth % 2))})
    for name in "abcde":
        favourite = rng.integers(3, size=len(shares))[truth]
        table[name] = np.where(rng.random(n) < 0.6, favourite, rng.integers(3, size=n))
    return table.mask(rng.random(table.shape) < missing), truth


def fit(table, n_classes=3, weights=None, **settings):
    continuous = [name for name in MEASURED if name in table]
    settings = {"n_init": 10, "continuous": continuous} | settings
    return LatentClass(n_classes, **settings).fit(table, sample_weight=weights)


@pytest.fixture(params=["mixed", "categorical", "continuous"])
def table(request):
    columns = {"mixed": "xyabcde", "categorical": "abcde", "continuous": "xy"}[request.param]
    return planted(0)[0][list(columns)]


@pytest.mark.parametrize("accelerate", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_likelihood_never_falls_and_belongs_to_its_state(seed, accelerate):
    table = planted(seed, n=80, missing=0.2)[0]
    model = LatentClass(
        2 + seed, continuous=MEASURED, n_init=1, accelerate=accelerate, random_state=seed
    )
    states = list(model.steps(table))
    assert [state.iteration for state in states] == list(range(len(states)))
    assert len(states) > 2
    assert (np.diff([state.log_likelihood for state in states]) >= 0).all()
    for state in states[:4] + states[-1:]:
        model.adopt(state)
        assert model.score_samples(table).sum() == pytest.approx(state.log_likelihood)
        assert model.shares_.sum() == pytest.approx(1)
        np.testing.assert_allclose(model.probabilities_.groupby("column").sum(), 1)


def test_stepping_equals_fit(table):
    fitted = fit(table)
    stepped = LatentClass(**fitted.get_params())
    last = list(stepped.steps(table))[-1]
    assert stepped.to_dict() == fitted.to_dict()
    assert last.log_likelihood == stepped.log_likelihood_ == fitted.log_likelihood_
    np.testing.assert_array_equal(stepped.labels_, fitted.labels_)


def test_leaps_save_most_of_the_steps():
    table = planted(3)[0][list("abcde")]
    plain, leaping = (fit(table, n_init=1, accelerate=flag) for flag in (False, True))
    assert 3 * leaping.n_iter_ < plain.n_iter_ / 2
    assert leaping.log_likelihood_ >= plain.log_likelihood_ - 1e-6


def test_given_groups_are_a_start_that_em_improves_on():
    table, truth = planted(0)
    best = fit(table)
    start = next(LatentClass(3, continuous=MEASURED, init=truth).steps(table))
    np.testing.assert_allclose(start.classes.shares, np.bincount(truth) / len(truth))
    assert fit(table, init=truth).bic_ == pytest.approx(best.bic_)
    assert np.isfinite(fit(table, 4, init=truth).bic_)  # the fourth class starts empty


def test_labels_are_predictions_numbered_largest_first(table):
    before = table.copy()
    model = fit(table)
    np.testing.assert_array_equal(model.predict(table), model.labels_)
    np.testing.assert_array_equal(model.predict(table.iloc[:, ::-1].assign(z=1)), model.labels_)
    np.testing.assert_array_equal(model.predict(table.to_numpy()), model.labels_)
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()
    pd.testing.assert_frame_equal(table, before)


def test_weights_equal_repeated_rows(table):
    weights = np.random.default_rng(0).integers(4, size=len(table))
    weighted = fit(table, weights=weights, n_init=1)
    repeated = fit(table.loc[table.index.repeat(weights)], n_init=1)
    assert weighted.bic_ == pytest.approx(repeated.bic_)
    assert weighted.relative_entropy_ == pytest.approx(repeated.relative_entropy_, abs=1e-4)
    np.testing.assert_array_equal(weighted.labels_.repeat(weights), repeated.labels_)


@pytest.mark.parametrize("n_rows", [300, 2000])
def test_a_row_of_weight_zero_adds_no_answer(n_rows):
    table = planted(0, n_rows)[0]
    table.loc[0, ["a", "b", "e", "x"]] = -1, 9, 9, 1e140
    model = fit(table, weights=np.arange(len(table)) > 0)
    without = fit(table[1:])
    assert model.bic_ == pytest.approx(without.bic_)
    residuals = model.bivariate_residuals(), without.bivariate_residuals()
    np.testing.assert_allclose(*residuals, atol=1e-3)


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_column_order_coding_origin_and_units_change_nothing(scale):
    table = planted(1)[0]
    changed = table.assign(a=table.a.map({0: "z", 1: "b", 2: "m"}), x=(table.x + 1e6) * scale)
    model, other = fit(table, n_init=1), fit(changed.iloc[:, ::-1], n_init=1)
    np.testing.assert_array_equal(other.labels_, model.labels_)
    expected = model.log_likelihood_ - table.x.count() * np.log(scale)
    assert other.log_likelihood_ == pytest.approx(expected)


def test_a_large_table_gives_its_planted_classes_on_any_number_of_threads(monkeypatch):
    table, truth = planted(2, n=25_000, gap=5, missing=0)
    table.loc[7, "a"] = 9  # too rare for the samples on which starts compete
    model = fit(table, n_init=20)
    assert adjusted_rand_score(truth, model.labels_) > 0.99
    assert model.probabilities_.loc["a", 9].max() > 1e-5
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert fit(table, n_init=20).to_dict() == model.to_dict()


def test_blocks_of_bundled_columns_take_the_same_steps_as_plain_rows(table, monkeypatch):
    if "a" in table:
        table = table.assign(many=np.arange(300) % 140, blank=None, same=1, flag=table.a > 0)
    plain = fit(table, n_init=1, max_iter=3)
    monkeypatch.setattr(people, "PEOPLE_PER_CALL", 50)
    monkeypatch.setattr(people, "PEOPLE_A_COMBINATION", 1)
    bundled = fit(table, n_init=1, max_iter=3)
    assert bundled.log_likelihood_ == pytest.approx(plain.log_likelihood_, abs=1e-8)
    pd.testing.assert_frame_equal(bundled.probabilities_, plain.probabilities_)
    pd.testing.assert_frame_equal(bundled.variances_, plain.variances_)


@pytest.mark.parametrize("seed", range(3))
def test_a_few_starts_find_many_unequal_classes(seed):
    shares = (0.4, 0.2, 0.15, 0.1, 0.05, 0.04, 0.03, 0.03)
    table, truth = planted(seed, n=800, shares=shares, gap=12, missing=0)
    assert adjusted_rand_score(truth, fit(table[MEASURED], 8).labels_) > 0.99


@pytest.mark.parametrize("coding", [range(4), range(1, 5), ["no", "yes", "maybe", "never"]])
def test_parameters_are_counted_from_each_columns_own_levels(coding):
    model = LatentClass(2).fit(list(product(coding[:2], coding[:3], coding[:4])))
    assert model.n_parameters_ == 13
    assert model.log_likelihood_ == pytest.approx(-76.2733, abs=1e-4)
    assert model.bic_ == pytest.approx(193.861, abs=1e-3)


def test_two_pure_patterns_make_two_classes_and_no_more():
    X = np.repeat([[1, 1, 1], [2, 2, 2]], 10, axis=0)
    model = LatentClass(2).fit(X)
    assert model.log_likelihood_ == pytest.approx(-13.8629, abs=1e-4)
    assert model.bic_ == pytest.approx(48.696, abs=1e-3)
    assert model.relative_entropy_ == pytest.approx(1)
    assert model.labels_.tolist() == [0] * 10 + [1] * 10
    assert model.predict_proba([[1, 1, 2]]).round(6).tolist() == [[1, 0]]
    with pytest.raises(NotIdentifiedError, match="cannot identify 4 classes.*15 parameters"):
        LatentClass(4).fit(X)
    with pytest.raises(NotIdentifiedError, match="only 2 distinct"):
        LatentClass(3).fit(np.hstack([X, X]))
    with pytest.raises(NotIdentifiedError, match="only 2 distinct"):
        LatentClass(3, continuous=[0]).fit(X)


def test_an_unseen_answer_is_named_and_a_blank_row_gets_the_shares():
    table = planted(0)[0]
    model = fit(table)
    with pytest.raises(ValueError, match="Column 'b' holds 'often' in row 5"):
        model.predict(table[5:6].assign(b="often"))
    with pytest.raises(ValueError, match=r"lacks \['b'\]"):
        model.predict(table.drop(columns="b"))
    np.testing.assert_allclose(model.predict_proba(table[:1] * np.nan)[0], model.shares_)
    assert model.predict_proba(table[:1].assign(x=1e150)).sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "dtype", ["Int64", "Float64", "category", object, "string", "int64[pyarrow]", "float32"]
)
def test_every_dtype_gives_the_same_fit(dtype):
    if "pyarrow" in str(dtype):
        pytest.importorskip("pyarrow")
    table = planted(0)[0][list("abcde")]
    odd = table.astype("Int64").astype(dtype).set_axis(["same"] * len(table))
    odd.columns = [("a", 1), 2, 3.5, "d", None]
    assert fit(odd).bic_ == pytest.approx(fit(table).bic_)
    assert fit(odd).predict(odd).tolist() == fit(table).labels_.tolist()


def test_constant_and_empty_columns_and_unused_categories_cost_nothing():
    table = planted(0)[0]
    unused = pd.Categorical(table.a, categories=[2.0, 7.0, 0.0, 1.0])
    model = fit(table.assign(a=unused, same="x", blank=None))
    assert model.bic_ == pytest.approx(fit(table).bic_)
    assert model.probabilities_.loc["a"].index.tolist() == [2, 0, 1]
    assert model.bivariate_residuals()["blank"].isna().all()


def test_one_row_and_one_column():
    assert LatentClass(1).fit([["a", "b"]]).log_likelihood_ == 0
    model = LatentClass(2, continuous="x").fit(pd.Series([0, 1, 2, 100, 101], name="x"))
    assert model.means_.loc["x"].tolist() == pytest.approx([1, 100.5])


def test_two_thousand_columns_do_not_underflow():
    rng = np.random.default_rng(0)
    truth = np.arange(30) >= 20
    X = rng.random((30, 2000)) < np.where(truth, 0.7, 0.3)[:, None]
    assert LatentClass(2, n_init=4).fit_predict(X).tolist() == truth.tolist()


def test_no_class_collapses_onto_a_repeated_value():
    rng = np.random.default_rng(0)
    kids = rng.poisson(1, 400)
    model = LatentClass(4, continuous=[0]).fit(kids[:, None])
    assert model.variances_.min(axis=None) >= 0.09
    assert model.log_likelihood_ < 0
    spend = np.append(np.zeros(100), rng.normal(50, 10, 200))
    model = LatentClass(2, continuous=[0]).fit(spend[:, None])
    assert np.bincount(model.labels_).tolist() == [200, 100]
    assert 0.1 < np.sqrt(model.variances_.loc[0, 1]) < 1


@pytest.mark.parametrize("outlier", [1e3, 1e9, 1e150])
def test_an_outlier_does_not_hide_the_other_classes(outlier):
    x = np.append(np.random.default_rng(0).normal([0] * 120 + [10] * 80), outlier)
    labels = LatentClass(3, continuous=[0], n_init=10).fit_predict(x[:, None])
    assert np.bincount(labels).tolist() == [120, 80, 1]


def test_numbered_answers_keep_their_labels_beside_true_and_false():
    model = LatentClass(1).fit(pd.DataFrame({"owns": [True, False, True], "kids": [0, 1, 2]}))
    assert list(map(str, model.probabilities_.loc["kids"].index)) == ["0", "1", "2"]
    assert model.probabilities_.loc[("owns", True), 0] == pytest.approx(2 / 3)


def test_a_saved_model_predicts_exactly_alike(table):
    model = fit(table)
    saved = json.loads(json.dumps(model.to_dict()))
    loaded = LatentClass.from_dict(saved)
    np.testing.assert_array_equal(loaded.predict_proba(table), model.predict_proba(table))
    pd.testing.assert_frame_equal(loaded.probabilities_, model.probabilities_)
    with pytest.raises(ValueError, match="damaged 'probabilities'"):
        LatentClass.from_dict(saved | {"probabilities": [[0.5]]})


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda t: t[:0], {}, "empty"),
        (lambda t: t[["a", "b"]] * np.nan, {}, "Every value is missing"),
        (lambda t: t.assign(x=np.inf), {}, "Row 0, column 'x' is infinite"),
        (lambda t: t.assign(a=np.inf), {}, "'a' holds an infinite"),
        (lambda t: t.assign(x="ten"), {}, "'x' must be numeric, but row 0 holds 'ten'"),
        (lambda t: t.assign(x=3), {}, "'x' is constant or empty"),
        (lambda t: t.assign(x=np.nan), {}, "'x' is constant or empty"),
        (lambda t: t.assign(a=[[1]] * len(t)), {}, "'a' holds values that cannot be categories"),
        (lambda t: t.rename(columns={"a": "b"}), {}, "More than one column is named 'b'"),
        (lambda t: t, {"continuous": ["x"]}, r"too many for categories.*continuous=\['y'\]"),
        (lambda t: t, {"continuous": ["x", "y", "z"]}, r"continuous names \['z'\]"),
        (lambda t: t, {"n_classes": 0}, "n_classes must be"),
        (lambda t: t, {"n_classes": 301}, "cannot identify 301"),
        (lambda t: t, {"n_init": 1.5}, "n_init must be"),
        (lambda t: t, {"init": [3] * 300}, "each of 300 rows a class from 0 to 2"),
        (lambda t: t, {"tol": -1}, "tol must be"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, settings, message):
    with pytest.raises(ValueError, match=message):
        fit(change(planted(0)[0]), **settings)


def test_a_column_may_have_a_thousand_levels():
    assert LatentClass(1).fit(np.arange(5000)[:, None] % 1000).n_parameters_ == 999
    with pytest.raises(ValueError, match="1,001 different values.*limit is 1,000"):
        LatentClass(1).fit(np.arange(5000)[:, None] % 1001)


@pytest.mark.parametrize("method", ["to_dict", "bivariate_residuals"])
def test_an_unfitted_model_says_so(method):
    with pytest.raises(NotFittedError):
        getattr(LatentClass(), method)()


class AllContinuous(LatentClass):
    """Runs the checks whose made-up data is no use as categories."""

    def steps(self, X, sample_weight=None):
        model = LatentClass(**self.get_params() | {"continuous": as_table(X).columns})
        yield from model.steps(X, sample_weight)
        vars(self).update({k: v for k, v in vars(model).items() if k != "continuous"})


NOT_AS_CATEGORIES = {
    "check_clustering": "its blobs are measurements, with a new value in every row",
    "check_sample_weights_shape": "two columns cannot identify two classes",
    "check_sample_weights_not_overwritten": "two columns cannot identify two classes",
}
EXCEPTIONS = NOT_AS_CATEGORIES | {
    "check_sample_weight_equivalence_on_dense_data": (
        "it predicts answers that were never fitted, and shuffles the rows that starts are drawn "
        "from; test_weights_equal_repeated_rows covers the rule"
    )
}


@pytest.mark.parametrize("name", NOT_AS_CATEGORIES)
def test_the_excepted_conventions_hold_for_continuous_columns(name):
    getattr(estimator_checks, name)("LatentClass", AllContinuous(n_init=20))


@estimator_checks.parametrize_with_checks(
    [LatentClass(n_init=3)], expected_failed_checks=lambda _: EXCEPTIONS
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


TWO_KINDS = pd.DataFrame([[1, 1, 1]] * 6 + [[2, 2, 2]] * 4, columns=["a", "b", "c"])


def test_an_unfinished_run_leaves_the_model_whole_and_its_states_carry_their_columns():
    model = LatentClass(2, n_init=2).fit(TWO_KINDS)
    other = TWO_KINDS.add_prefix("new_")
    state = list(LatentClass(2, n_init=2).steps(other))[-1]
    next(model.steps(other))
    assert model.predict(TWO_KINDS).tolist() == [0] * 6 + [1] * 4
    assert LatentClass(2).adopt(state).predict(other).tolist() == [0] * 6 + [1] * 4


def test_a_saved_model_of_an_array_still_takes_columns_by_position():
    model = LatentClass(2, n_init=2, continuous=None).fit(TWO_KINDS.to_numpy())
    restored = LatentClass.from_dict(json.loads(json.dumps(model.to_dict())))
    assert restored.predict(TWO_KINDS).tolist() == model.labels_.tolist()


def test_score_takes_weights_as_repeated_rows():
    model = LatentClass(2, n_init=2).fit(TWO_KINDS)
    weighted = model.score(TWO_KINDS.iloc[[0, -1]], sample_weight=[6, 4])
    assert weighted == pytest.approx(model.score(TWO_KINDS))


def test_a_model_of_a_named_series_can_predict():
    spend = pd.Series([1.0, 2, 3, 4, 21, 22, 23], name="spend")
    model = LatentClass(2, continuous=["spend"], n_init=4).fit(spend)
    assert model.predict(spend).tolist() == [0] * 4 + [1] * 3


def test_a_bad_seed_is_named():
    with pytest.raises(ValueError, match="random_state"):
        LatentClass(2, random_state="a").fit(TWO_KINDS)
