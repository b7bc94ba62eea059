"""Bad and odd input, through each entry point that takes plain numbers."""

import numpy as np
import pandas as pd
import pytest

from seglab import SOM, Agglomerative, Divisive, KMeans, LatentClass, elbow

FITS = {
    "KMeans": lambda X: KMeans(2).fit(X).labels_,
    "SOM": lambda X: SOM((2, 2)).fit(X).labels_,
    "Agglomerative": lambda X: Agglomerative(2).fit(X).labels_,
    "Divisive": lambda X: Divisive(2).fit(X).labels_,
    "elbow": lambda X: elbow(X, [1, 2]).table["inertia"].to_numpy(),
}
ROWS = np.array([[0, 1], [1, 1], [3, 0], [10, 0], [14, 1]], dtype=float)
TABLE = pd.DataFrame(ROWS, columns=["age", "owner"], index=list("vwxyz"))


@pytest.fixture(params=FITS)
def fit(request):
    return FITS[request.param]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[0, 0], [1, 1], [np.nan, 1], [2, 2]], "Row 2, column 0 is missing"),
        (np.ma.masked_equal(ROWS, 3), "Row 2, column 0 is missing"),
        (TABLE.replace(3, np.nan).astype("Int64"), "Row 'x', column 'age' is missing"),
        (TABLE.assign(owner=None), "Row 'v', column 'owner' is missing"),
        (TABLE.replace(10, -np.inf), "Row 'y', column 'age' is infinite"),
        (TABLE.replace(10, 1e200), "Row 'y', column 'age' is 1e\\+200, too large"),
        (TABLE * 1e-200, "too small"),
        (TABLE.assign(age=[1, 2, "n/a", 4, 5]), "'age' must be numeric, but row 'x' holds 'n/a'"),
        (TABLE.assign(age=pd.Timestamp("2020")), "Column 'age' holds datetime"),
        (TABLE.set_axis(["a", "a"], axis=1), "More than one column is named 'a'"),
        (TABLE.iloc[:0], "empty"),
        (TABLE[[]], "empty"),
        (np.empty((0, 2)), "empty"),
        ([], "empty"),
        (TABLE.to_dict("list"), "is a dict"),
        (np.arange(5.0), "Reshape your data"),
    ],
)
def test_bad_input_is_named(fit, X, message):
    with pytest.raises(ValueError, match=message):
        fit(X)


@pytest.mark.parametrize(
    "X",
    [
        ROWS.tolist(),
        ROWS.astype(np.float32),
        ROWS.astype(np.uint8),
        np.asfortranarray(ROWS),
        ROWS.repeat(2, axis=1)[:, ::2],
        np.broadcast_to(ROWS, ROWS.shape),
        TABLE.astype({"age": "Int64", "owner": "boolean"}),
        TABLE.astype({"age": "int64[pyarrow]", "owner": bool}),
        TABLE.astype({"age": "category", "owner": object}),
        TABLE.set_axis([7, (1, 2)], axis=1),
        TABLE.set_axis([0] * 5),
        TABLE.set_axis(pd.MultiIndex.from_product([["a"], range(5)])),
    ],
)
def test_any_container_of_the_same_numbers_gives_the_same_result(fit, X):
    assert (fit(X) == fit(ROWS)).all()


def test_input_is_never_changed(fit):
    X = ROWS.copy()
    fit(X)
    assert (X == ROWS).all()
    assert X.flags.writeable


@pytest.mark.parametrize("model", [KMeans(2), SOM((2, 2))])
def test_new_data_must_have_the_fitted_columns(model):
    with pytest.raises(ValueError, match="not fitted"):
        model.predict(TABLE)
    with pytest.raises(ValueError, match=r"lacks \['owner'\]"):
        model.fit(TABLE).predict(TABLE[["age"]])


@pytest.mark.parametrize("model", [KMeans(2), SOM((2, 2))])
def test_a_tiny_row_is_scored_alone_as_in_a_batch(model):
    batch = np.vstack([[1e-200, 0], ROWS])
    assert model.fit(ROWS).predict(batch[:1]) == model.predict(batch)[0]


@pytest.mark.parametrize("seed", ["a", -1])
@pytest.mark.parametrize("method", [KMeans, SOM, LatentClass])
def test_bad_random_state(method, seed):
    with pytest.raises(ValueError, match="random_state must be"):
        method(random_state=seed).fit(np.random.default_rng(0).integers(3, size=(50, 5)))


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, 1], "shape"), ([1, 1, -1, 1, 1], "row 2"), ([np.nan] * 5, "row 0"), ([0] * 5, "zero")],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        KMeans(2).fit(ROWS, sample_weight=weights)
