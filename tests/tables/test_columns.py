from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from seglab.tables.columns import is_free_text, is_id

random = np.random.default_rng(0)
N = 300
COUNTER = np.arange(1, N + 1)
SCATTERED = random.choice(np.arange(20_000, 99_000), N, replace=False)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("CustomerID", 15_500_000 + SCATTERED, True),
        ("x", 15_500_000 + SCATTERED, True),
        ("Account No", SCATTERED, True),
        ("customer", SCATTERED, True),
        ("user_id", COUNTER // 3, True),
        (0, COUNTER, True),
        ("x", random.permutation(COUNTER).astype(float), True),
        ("x", pd.array([*COUNTER, None], dtype="Int64"), True),
        ("x", [f"C-{n:04}" for n in COUNTER], True),
        ("contact", [f"person{n}@example.com" for n in COUNTER], True),
        ("Postal code", SCATTERED[COUNTER % 40], True),
        ("x", pd.array(COUNTER, dtype="int64[pyarrow]"), True),
        ("x", pd.array(COUNTER / 7, dtype="double[pyarrow]"), False),
        ("x", pd.Series(SCATTERED, dtype=object), False),
        ("x", [Decimal(int(n)) / 100 for n in SCATTERED], False),
        ("x", pd.Categorical(COUNTER), True),
        ("income", SCATTERED, False),
        ("x", SCATTERED, False),
        ("revenue", 15_500_000 + SCATTERED, False),
        ("age", np.arange(18, 70), False),
        ("paid", SCATTERED, False),
        ("x", random.random(N), False),
        ("Region code", COUNTER % 5, False),
        ("has_id", COUNTER % 2, False),
        ("x", pd.date_range("2024-01-01", periods=N), False),
        ("x", [1, 2, 3], False),
        ("x", [np.nan] * N, False),
        ("x", [np.inf, *SCATTERED], False),
    ],
)
def test_is_id(name, values, expected):
    assert is_id(pd.Series(values, name=name)) is expected


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("x", [f"Rang about parcel {n}" for n in COUNTER], True),
        (
            "x",
            pd.Series(COUNTER).map("Parcel {}".format).convert_dtypes(dtype_backend="pyarrow"),
            True,
        ),
        ("Name", ["Ann", "Bo", "Cy"], True),
        ("Customer Name", [f"Person {n // 3}" for n in COUNTER], True),
        ("Plan name", ["Basic", "Plus", "Family of four"] * 100, False),
        ("x", [f"State {n % 50}" for n in COUNTER], False),
        ("x", pd.Series(SCATTERED, dtype=object), False),
        ("x", pd.Categorical(["a", "b"] * 100), False),
        ("x", [None] * N, False),
    ],
)
def test_is_free_text(name, values, expected):
    assert is_free_text(pd.Series(values, name=name)) is expected


def test_long_columns_are_judged_rightly_from_a_sample():
    n_rows = 200_000
    assert is_id(pd.Series(np.arange(n_rows)))
    assert not is_id(pd.Series(random.integers(1_000_000, size=n_rows)))
    assert not is_id(pd.Series(random.integers(150_000, size=n_rows)))
