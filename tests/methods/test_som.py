import numpy as np
import pandas as pd
import pytest
from minisom import MiniSom
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.preprocessing import minmax_scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from seglab import SOM
from seglab.columns.checks import numeric_matrix
from seglab.fast.rows import Rows
from seglab.methods.grid import Grid
from seglab.methods.som import learn_batch, learn_online

WINE = minmax_scale(load_wine().data)
TOPOLOGIES = ["rectangular", "hexagonal"]
MODES = ["online", "batch"]


def with_weights(weights, topology="rectangular"):
    """An untrained map with exactly these weights."""
    weights = np.array(weights, dtype=float)
    som = SOM(weights.shape[:2], topology=topology, init=weights)
    return som.adopt(next(som.steps(weights[0])))


def after_rows(cells, grid, X, sigma, rate):
    weights = cells.T.copy()
    learn_online(weights, grid, np.array(X), np.full(len(X), sigma), np.full(len(X), rate))
    return weights.T


def test_online_steps_equal_minisom_updates():
    rng = np.random.default_rng(0)
    peer = MiniSom(5, 7, 13, sigma=1.5, learning_rate=0.4, random_seed=0)
    start, rows = peer.get_weights().reshape(35, 13).copy(), rng.integers(len(WINE), size=60)
    for row in rows:
        peer.update(WINE[row], peer.winner(WINE[row]), 0, 1)
    ours = after_rows(start, Grid.of(5, 7, "rectangular"), WINE[rows], 1.5, 0.4)
    np.testing.assert_allclose(ours, peer.get_weights().reshape(35, 13), atol=1e-12)


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (6, 1), (4, 5), (17, 12)])
@pytest.mark.parametrize("sigma", [0.7, 3.0])
def test_both_rules_follow_their_formulas(topology, shape, sigma):
    grid, X = Grid.of(*shape, topology), numeric_matrix(WINE)
    xy = grid.positions().reshape(-1, 2)
    cells = np.random.default_rng(0).random((len(xy), 13))
    influence = np.exp(-cdist(xy, xy, "sqeuclidean") / (2 * sigma**2))[cdist(X, cells).argmin(1)]
    np.testing.assert_allclose(
        learn_batch(cells, grid, Rows(X, np.ones(len(X))), sigma),
        influence.T @ X / influence.sum(axis=0)[:, None],
    )
    for row in range(0, len(X), 20):
        moved = after_rows(cells, grid, X[[row]], sigma, 0.5)
        expected = cells + 0.5 * influence[row, :, None] * (X[row] - cells)
        np.testing.assert_allclose(moved, expected, atol=1e-6)


def test_readings_equal_minisom():
    som, peer = SOM((6, 8), sigma=0.6, init="sample").fit(WINE), MiniSom(6, 8, 13)
    peer._weights = som.weights_
    assert som.quantization_error(WINE) == pytest.approx(peer.quantization_error(WINE))
    assert som.topographic_error(WINE) == peer.topographic_error(WINE) > 0
    assert (som.hit_counts() == peer.activation_response(WINE)).all()
    np.testing.assert_allclose(som.u_matrix() / som.u_matrix().max(), peer.distance_map("mean"))


@pytest.mark.parametrize("seed", range(5))
def test_default_map_of_the_classic_credit_file(shared, seed):
    X = minmax_scale(pd.read_csv(shared("reference/Credit_Card_Applications.csv")).iloc[:, 1:-1])
    som = SOM((10, 10), random_state=seed).fit(X)
    assert som.quantization_error(X) <= 0.47
    assert som.topographic_error(X) <= 0.02


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("init", ["pca", "sample", "random", "small"])
def test_stepping_equals_fit_and_training_orders_the_map(mode, init):
    stepped, fitted = SOM(mode=mode, init=init), SOM(mode=mode, init=init).fit(WINE)
    states = list(stepped.steps(WINE, n_frames=7))
    assert (states[-1].weights == fitted.weights_).all()
    assert (stepped.labels_ == fitted.predict(WINE)).all()
    assert (np.diff([(s.sigma, s.learning_rate) for s in states], axis=0) < 0).all()
    assert fitted.weights_.shape == (8, 8, 13)
    assert fitted.topographic_error(WINE) < 0.05
    assert fitted.quantization_error(WINE) < 0.6 * cdist(WINE, [WINE.mean(axis=0)]).mean()


@pytest.mark.parametrize("mode", MODES)
def test_shifting_scaling_and_reordering_change_nothing(mode):
    labels = SOM((5, 4), mode=mode).fit_predict(WINE)
    for changed in (WINE + 1e5, WINE[:, ::-1], WINE * 1e140, WINE * 1e-140):
        assert (SOM((5, 4), mode=mode).fit_predict(changed) == labels).all()


@pytest.mark.parametrize("init", ["pca", "random", "small"])
def test_fewer_steps_than_rows_still_draw_on_all_rows(init):
    som = SOM((1, 2), n_epochs=0.5, init=init).fit(np.repeat([[0], [10]], 100, axis=0))
    assert sorted(som.weights_.ravel()) == pytest.approx([0, 10], abs=1)


def test_u_matrix_is_a_mean_even_at_the_edges():
    assert with_weights([[[0], [1], [2], [3]]]).u_matrix().tolist() == [[1, 1, 1, 1]]
    assert not with_weights(np.ones((3, 3, 2))).u_matrix().any()
    assert with_weights([[[5]]]).u_matrix().tolist() == [[0]]


@pytest.mark.parametrize("shape", [(3, 5), (5, 3)])
def test_a_flat_hexagonal_map_has_no_topographic_error(shape):
    positions = Grid.of(*shape, "hexagonal").positions()
    som = with_weights(positions, "hexagonal")
    points = positions.reshape(-1, 2).repeat(20, axis=0)
    assert som.topographic_error(points + np.random.default_rng(0).normal(0, 0.05, (300, 2))) == 0
    np.testing.assert_allclose(som.u_matrix(), 1)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("side", "n_colors"), [(10, 4), (40, 8)])
def test_few_rows_train_every_cell_within_their_range(mode, side, n_colors):
    colors = np.indices((2, 2, 2)).reshape(3, -1).T[-n_colors:]
    first, *_, last = SOM((side, side), mode=mode).steps(colors)
    assert (first.weights != last.weights).any(axis=2).all()
    assert 0 <= last.weights.min() <= last.weights.max() <= 1
    assert cdist(colors, last.weights.reshape(-1, 3)).min(axis=1).max() < 0.05


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("X", [[[1, 2]], [[3], [3], [3]], [[1, 7], [2, 7], [4, 7]]])
def test_one_row_and_constant_columns(mode, X):
    som = SOM(mode=mode).fit(X)
    np.testing.assert_allclose(som.weights_[..., -1], X[0][-1])


def test_component_planes_carry_the_column_names():
    som = SOM((2, 3)).fit(pd.DataFrame(WINE[:, :2], columns=["alcohol", "acid"]))
    assert (som.component_planes()["acid"] == som.weights_[..., 1]).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"shape": 10}, "shape must be"),
        ({"shape": (0, 3)}, "shape must be"),
        ({"shape": (100_000, 100_000)}, "past the limit"),
        ({"topology": "round"}, "topology must be"),
        ({"mode": "fast"}, "mode must be"),
        ({"n_epochs": 0}, "n_epochs must be"),
        ({"sigma": -1}, "sigma must be"),
        ({"learning_rate": 2}, "learning_rate must be"),
        ({"init": np.zeros((2, 2, 2))}, "init has shape"),
    ],
)
def test_impossible_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        SOM(**settings).fit(WINE)


@parametrize_with_checks(
    [SOM((1, 3))],
    expected_failed_checks=lambda _: {
        "check_dtype_object": "a cell that is no number raises ValueError, not TypeError",
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
